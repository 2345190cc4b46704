import { sum } from "d3-array";
import type { Unit } from "../../../sim/metrics/catalog.js";
import { CAUSES } from "../../../sim/metrics/outcomes.js";
import { stepSubjectsOf } from "../../../sim/scenario/graph.js";
import type { Interval } from "../../summary.js";
import { CAUSE_COLORS } from "../charts/palette.js";
import { formatChange, formatNumber, formatShare, NO_VALUE, unitOf } from "../format.js";
import { type Content, type Html, html, type Section, table, withNote } from "../page.js";
import { clientsByWeight, type Entry, meanOf, namesIn, servicesByStress, type View } from "../view.js";
import { figureOf, numeric } from "./answer.js";

/** A section lists fewer subjects when it would pass this many rows over all cases. */
const ROWS_MAX = 600;

/** A column is left out if no row has a value for it, or none other than the `usual` one. */
type Figure = [metric: string, label: string, usual?: number];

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
function byCase(view: View, tableOf: (entries: Entry[], caption: string | undefined) => Content): Html[] {
  return view.cases.map(
    (name, at) =>
      html`<div data-case="${at}">${tableOf(view.inCase(name), view.cases.length > 1 ? `Case ${name}` : undefined)}</div>`,
  );
}

function figuresSection(view: View, topic: Topic): Section | false {
  const subjects = topic.subjects.slice(0, Math.max(3, Math.floor(ROWS_MAX / view.entries.length)));
  const shownFor = (figures: Figure[], own: string[]): Figure[] =>
    figures.filter(([metric, , usual]) =>
      view.entries.some((entry) =>
        own.some((subject) => {
          const mean = meanOf(entry, `${subject}.${metric}`);
          return mean !== null && mean !== usual;
        }),
      ),
    );
  if (shownFor(topic.figures, subjects).length === 0) return false;
  const several = view.variants.length > 1;
  /** A row for each variant of one subject, or for each subject of the only variant. */
  const tableOf = (entries: Entry[], own: string[], caption: string | undefined): Content => {
    const [figures, compared] = [topic.figures, (several && topic.compared) || []].map((all) => shownFor(all, own));
    const rows = entries.flatMap(({ result }) =>
      own
        .filter((subject) => figures.some(([metric]) => `${subject}.${metric}` in result.metrics))
        .map((subject) => [
          several ? result.variant : subject,
          ...figures.map(([metric]) => figureOf(result.metrics[`${subject}.${metric}`], unitOf(`.${metric}`))),
          ...compared.map(([metric]) => changeOf(result.versus_base[`${subject}.${metric}`], unitOf(`.${metric}`))),
        ]),
    );
    const columns = [
      several ? "Variant" : topic.noun,
      ...figures.map(([, label]) => numeric(label)),
      ...compared.map(([, label]) => numeric(`${label} against ${view.summary.baseline}`)),
    ];
    return rows.length > 0 && table(columns, rows, caption);
  };
  const body = byCase(view, (entries, caption) => {
    if (!several) return tableOf(entries, subjects, caption);
    return subjects.map((subject) =>
      tableOf(entries, [subject], [subject.replace(/^alerts\./, ""), caption].filter(Boolean).join(" · ")),
    );
  });
  const cut =
    subjects.length < topic.subjects.length
      ? ` These are ${subjects.length} of ${topic.subjects.length}; summary.json has them all.`
      : "";
  return { id: topic.id, title: topic.title, lead: topic.lead + cut, body };
}

function changeOf(difference: Interval | undefined, unit: Unit): Html {
  const { mean, low, high } = difference ?? {};
  const [change, from, to] = [mean, low, high].map((value) => formatChange(value, unit));
  return withNote(change, from !== to && `${from} to ${to}`);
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
  ["degraded_rate", "Degraded", 0],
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
      figures: [...CALLER_FIGURES, ["p999_ms", "p99.9"]],
      compared: [
        ["success_rate", "Success"],
        ["p99_ms", "p99"],
      ],
    },
    {
      id: "recovery",
      title: "Recovery and retries",
      lead: "A run has recovered once its success rate is back to what it was before the first fault, and stays there.",
      noun: "Client",
      subjects: clientsByWeight(entries),
      figures: [
        ["recovered", "Runs that recovered"],
        ["recovery_s", "Time after the fault, in those"],
        ["retry_factor", "Attempts a request", 1],
        ["breaker_open_s", "Breaker open", 0],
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
        ["cpu", "CPU", 0],
        ["memory_max", "Peak memory"],
        ["queue_max", "Longest queue", 0],
        ["ooms", "Memory kills", 0],
        ["ejections", "Ejections", 0],
        ["wasted", "Wasted requests", 0],
        ["connections_max", "Connections", 0],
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
        ["retry_factor", "Attempts a call", 1],
        ["breaker_open_s", "Breaker open", 0],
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
        ["expired", "Expired", 0],
        ["dropped", "Dropped", 0],
        ["dead_lettered", "Dead letters", 0],
        ["duplicates", "Duplicates", 0],
        ["pending", "Left at the end", 0],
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
