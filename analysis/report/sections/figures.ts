import { sum } from "d3-array";
import { CAUSES } from "../../../sim/metrics/outcomes.js";
import { stepSubjectsOf } from "../../../sim/scenario/graph.js";
import { CAUSE_COLORS } from "../charts/palette.js";
import { formatChange, formatNumber, formatShare, NO_VALUE, unitOf } from "../format.js";
import { type Content, type Html, html, type Section, table, withNote } from "../page.js";
import { clientsByWeight, type Entry, meanOf, namesIn, servicesByStress, type View } from "../view.js";
import { figureOf, numeric } from "./answer.js";

/** A section lists fewer subjects when it would pass this many rows over all cases. */
const ROWS_MAX = 600;

/** A column is left out if no row has a value for it, or, with `ifAny`, a value other than 0. */
type Figure = [metric: string, label: string, ifAny?: "ifAny"];

interface Topic {
  id: string;
  title: string;
  lead: string;
  noun: string;
  /** The most important first. */
  subjects: string[];
  figures: Figure[];
  /** Metrics whose paired difference from the baseline gets a column. */
  compared?: Figure[];
}

/** A table for each case. On a screen the page's script shows the chosen one; paper gets them all. */
function byCase(view: View, tableOf: (entries: Entry[], caption: string | undefined) => Html): Html[] {
  return view.cases.map(
    (name, at) =>
      html`<div data-case="${at}">${tableOf(view.inCase(name), view.cases.length > 1 ? `Case ${name}` : undefined)}</div>`,
  );
}

function figuresSection(view: View, topic: Topic): Section | false {
  const subjects = topic.subjects.slice(0, Math.max(3, Math.floor(ROWS_MAX / view.entries.length)));
  const isShown = ([metric, , ifAny]: Figure): boolean =>
    view.entries.some((entry) =>
      subjects.some((subject) => {
        const mean = meanOf(entry, `${subject}.${metric}`);
        return ifAny ? Boolean(mean) : mean !== null;
      }),
    );
  const figures = topic.figures.filter(isShown);
  if (figures.length === 0) return false;
  const several = view.variants.length > 1;
  const compared = several ? (topic.compared ?? []).filter(isShown) : [];
  const columns = [
    several ? "Variant" : topic.noun,
    ...figures.map(([, label]) => numeric(label)),
    ...compared.map(([, label]) => numeric(`${label} against ${view.summary.baseline}`)),
  ];
  const rowOf = (entry: Entry, subject: string): Content[][] => {
    const { variant, metrics, versus_base } = entry.result;
    if (!figures.some(([metric]) => `${subject}.${metric}` in metrics)) return [];
    const own = figures.map(([metric]) => figureOf(metrics[`${subject}.${metric}`], unitOf(`.${metric}`)));
    const changes = compared.map(([metric]) => {
      const { mean, low, high } = versus_base[`${subject}.${metric}`] ?? {};
      const [change, from, to] = [mean, low, high].map((value) => formatChange(value, unitOf(`.${metric}`)));
      return withNote(change, from !== to && `${from} to ${to}`);
    });
    return [[several ? variant : subject, ...own, ...changes]];
  };
  const body = byCase(view, (entries, caption) => {
    if (!several)
      return table(
        columns,
        subjects.flatMap((subject) => rowOf(entries[0], subject)),
        caption,
      );
    return html`${subjects.map((subject) => {
      const rows = entries.flatMap((entry) => rowOf(entry, subject));
      return (
        rows.length > 0 && table(columns, rows, [subject.replace(/^alerts\./, ""), caption].filter(Boolean).join(" · "))
      );
    })}`;
  });
  const cut =
    subjects.length < topic.subjects.length
      ? ` These are ${subjects.length} of ${topic.subjects.length}; summary.json has them all.`
      : "";
  return { id: topic.id, title: topic.title, lead: topic.lead + cut, body };
}

export function dropsSection(view: View): Section {
  const totalOf = (entry: Entry, metric: string): number =>
    sum(Object.keys(entry.scenario.clients), (client) => meanOf(entry, `${client}.${metric}`));
  const causes = CAUSES.filter((cause) => view.entries.some((entry) => totalOf(entry, `failed.${cause}`) > 0));
  const section = { id: "drops", title: "Drops by cause" };
  if (causes.length === 0) return { ...section, lead: "No request failed in any run.", body: null };
  const body = byCase(view, (entries, caption) => {
    const own = causes.filter((cause) => entries.some((entry) => totalOf(entry, `failed.${cause}`) > 0));
    const most = Math.max(...entries.map((entry) => totalOf(entry, "failed")));
    const rows = entries.map((entry) => {
      const requests = totalOf(entry, "requests");
      const countOf = (count: number): Html =>
        withNote(formatNumber(count), count > 0 && formatShare(count / requests));
      const counts = own.map((cause) => totalOf(entry, `failed.${cause}`));
      const mix = own.map(
        (cause, at) =>
          counts[at] > 0 &&
          html`<i style="width:${((100 * counts[at]) / most).toFixed(1)}%;background:${CAUSE_COLORS[cause]}"></i>`,
      );
      return [
        entry.result.variant,
        formatNumber(requests),
        countOf(totalOf(entry, "failed")),
        html`<div class="mix" aria-hidden="true">${mix}</div>`,
        ...counts.map(countOf),
      ];
    });
    const heads = own.map((cause) => ({
      ...numeric(cause),
      mark: html`<i class="key" style="background:${CAUSE_COLORS[cause]}"></i>`,
    }));
    return table(["Variant", numeric("Requests"), numeric("Failed"), "", ...heads], rows, caption);
  });
  return {
    ...section,
    lead: "Requests that failed in a run, over all clients, by the root cause of their last attempt.",
    body,
  };
}

const CALLER_FIGURES: Figure[] = [
  ["success_rate", "Success rate"],
  ["degraded_rate", "Degraded", "ifAny"],
  ["p50_ms", "p50"],
  ["p99_ms", "p99"],
];

/** In the order of the page. */
export function figureSections(view: View): (Section | false)[] {
  const { entries } = view;
  const steps = entries.flatMap(({ scenario }) =>
    Object.keys(scenario.services).flatMap((name) => stepSubjectsOf(scenario, name)),
  );
  const topics: Topic[] = [
    {
      id: "latency",
      title: "Latency",
      lead: `Percentiles are of the requests that succeeded, so read them with the success rate.${view.variants.length > 1 ? " Differences are paired: both variants met the same requests." : ""}`,
      noun: "Client",
      subjects: clientsByWeight(entries),
      figures: [
        ...CALLER_FIGURES,
        ["p999_ms", "p99.9"],
        ["retry_factor", "Attempts a request"],
        ["recovered", "Runs that recovered"],
        ["recovery_s", "Recovery after the fault"],
      ],
      compared: [
        ["success_rate", "Success"],
        ["p99_ms", "p99"],
      ],
    },
    {
      id: "saturation",
      title: "Saturation",
      lead: "Workers and CPU are averages over time. Memory and queue are the most on any one instance.",
      noun: "Service",
      subjects: servicesByStress(entries),
      figures: [
        ["busy", "Workers busy"],
        ["cpu", "CPU", "ifAny"],
        ["memory_max", "Peak memory"],
        ["queue_max", "Longest queue", "ifAny"],
        ["ooms", "Memory kills", "ifAny"],
        ["ejections", "Ejections", "ifAny"],
        ["wasted", "Wasted requests", "ifAny"],
        ["connections_max", "Connections", "ifAny"],
        ["cache_hit_rate", "Cache hits"],
        ["instances_max", "Most instances"],
        ["cost", "Cost"],
      ],
    },
    {
      id: "calls",
      title: "Calls between services",
      lead: "Each call as its caller saw it.",
      noun: "Step",
      subjects: [...new Set(steps)],
      figures: [
        ...CALLER_FIGURES,
        ["retry_factor", "Attempts a call"],
        ["breaker_open_s", "Breaker open", "ifAny"],
        ["pool_wait_p99_ms", "p99 wait for the pool"],
        ["cache_hit_rate", "Cache hits"],
      ],
    },
    {
      id: "queues",
      title: "Queues",
      lead: "A publish succeeds at once; what became of the message is counted here.",
      noun: "Queue",
      subjects: namesIn(entries, "queues"),
      figures: [
        ["success_rate", "Consumed"],
        ["p99_ms", "p99 until done"],
        ["depth_max", "Deepest"],
        ["oldest_age_max_s", "Oldest"],
        ["drain_s", "Drained in"],
        ["expired", "Expired", "ifAny"],
        ["dropped", "Dropped", "ifAny"],
        ["dead_lettered", "Dead letters", "ifAny"],
        ["duplicates", "Duplicates", "ifAny"],
        ["pending", "Left at the end", "ifAny"],
      ],
    },
    {
      id: "alerts",
      title: "Alerts",
      lead: `Warning is how long before users were hurt an alert fired: negative if it came after, and ${NO_VALUE} if either never happened.`,
      noun: "Alert",
      subjects: namesIn(entries, "alerts").map((alert) => `alerts.${alert}`),
      figures: [
        ["fired", "Runs in which it fired"],
        ["fired_s", "First fired at"],
        ["lead_s", "Warning"],
      ],
    },
  ];
  return topics.map((topic) => figuresSection(view, topic));
}
