import { min } from "d3-array";
import { alertSubject } from "../../../sim/metrics/catalog.js";
import { BASE } from "../../../sim/scenario/cells.js";
import type { Scenario } from "../../../sim/scenario/scenario.js";
import { formatTime } from "../../../sim/scenario/units.js";
import type { Comparison } from "../../summary.js";
import { plural } from "../format.js";
import { always, DRAIN, FAILURES, FIRED, interval, LEAD, mean, RECOVERY, RETRIES, versus } from "./figures.js";
import { collapsesText, findingsText, nextText, placeholdersText, type Replay } from "./notes.js";
import { objectivesText } from "./objectives.js";
import { type Section, sectionText } from "./subjects.js";
import { paragraph } from "./text.js";

const OPTIONAL = true;
const SUCCESS = [always(mean("success", "success_rate")), interval("success_rate")];
const DEGRADED = mean("degraded", "degraded_rate");
const [P50, P99] = [always(mean("p50", "p50_ms", OPTIONAL)), always(mean("p99", "p99_ms"))];

/** What `run` and `compare` print: the answer, and then the evidence for it. */
export function comparisonText(comparison: Comparison, replay: Replay): string {
  const { summary } = comparison;
  const sections = (summary.results.length === 1 ? sectionsOfOne : sectionsOfMany)(comparison).map((section) =>
    sectionText(section, summary.results),
  );
  return [
    `${paragraph(summary.verdict, { tone: "bold" })}\n${paragraph(scopeOf(comparison), { tone: "dim" })}`,
    ...placeholdersText(summary.placeholders),
    ...sections[0],
    ...objectivesText(comparison),
    ...sections.slice(1).flat(),
    ...collapsesText(summary, namesIn(comparison, "clients"), replay),
    ...findingsText(summary),
    ...nextText(summary, replay),
  ].join("\n\n");
}

function scopeOf({ summary: { scenario, results, runs, seed }, cells }: Comparison): string {
  const parts = (["variant", "case"] as const).flatMap((kind) => {
    const names = [...new Set(results.map((result) => result[kind]))];
    return names.length > 1 ? plural(names.length, kind) : names[0] === BASE ? [] : `${kind} ${names[0]}`;
  });
  const durations = new Set(cells.map((cell) => cell.scenario.duration));
  const length = durations.size === 1 ? ` of ${formatTime(cells[0].scenario.duration)}` : "";
  const each = results.length > 1 ? " each" : "";
  return `${scenario}: ${[...parts, `${plural(runs, "run")}${length}${each}`, `seed ${seed}`].join(", ")}`;
}

/** In the order of the file. Of many, those that fare worst come first, since the last may not be shown. */
function namesIn(
  { cells, summary }: Comparison,
  kind: keyof Pick<Scenario, "clients" | "services" | "queues" | "alerts">,
): string[] {
  const names = [...new Set(cells.flatMap(({ scenario }) => Object.keys(scenario[kind])))];
  const least = (name: string): number =>
    min(summary.results, ({ metrics }) => metrics[`${name}.success_rate`]?.mean) ?? 1;
  return names.length > 4 ? names.sort((a, b) => least(a) - least(b)) : names;
}

function sharedSections(comparison: Comparison): Record<"failures" | "queues" | "alerts", Section> {
  return {
    failures: {
      title: "Failures by cause",
      remark: "as a share of all requests",
      noun: "client",
      names: namesIn(comparison, "clients"),
      figures: FAILURES,
    },
    queues: {
      title: "Queues",
      noun: "queue",
      names: namesIn(comparison, "queues"),
      figures: [
        always(mean("success", "success_rate")),
        P99,
        always(mean("deepest", "depth_max")),
        DRAIN,
        ...["expired", "dropped", "pending"].map((metric) => mean(metric, metric)),
        mean("dead", "dead_lettered"),
        mean("twice", "duplicates"),
        mean("oldest", "oldest_age_max_s", OPTIONAL),
      ],
    },
    alerts: {
      title: "Alerts",
      noun: "alert",
      names: namesIn(comparison, "alerts").map(alertSubject),
      figures: [FIRED, mean("first at", "fired_s"), LEAD],
    },
  };
}

function sectionsOfMany(comparison: Comparison): Section[] {
  const { baseline } = comparison.summary;
  const { failures, queues, alerts } = sharedSections(comparison);
  return [
    {
      title: "Requests",
      remark: "latency is of successes; differences are paired, ± their 95% margin",
      noun: "client",
      names: failures.names,
      figures: [...SUCCESS, versus(baseline, "success_rate"), DEGRADED, P50, P99, versus(baseline, "p99_ms", OPTIONAL)],
    },
    { ...failures, figures: [...FAILURES, RETRIES, RECOVERY] },
    queues,
    alerts,
    { title: "Cost", noun: "service", names: namesIn(comparison, "services"), figures: [mean("cost", "cost")] },
  ];
}

function sectionsOfOne(comparison: Comparison): Section[] {
  const { failures, queues, alerts } = sharedSections(comparison);
  const clients = failures.names;
  const callers = Object.keys(comparison.summary.results[0].metrics).flatMap(
    (name) => /^(.*)\.retry_factor$/s.exec(name)?.[1] ?? [],
  );
  const REQUESTS = always(mean("requests", "requests"));
  return [
    {
      title: "Requests",
      remark: "means over runs; latency is of successes",
      noun: "client",
      names: clients,
      figures: [
        REQUESTS,
        ...SUCCESS,
        DEGRADED,
        P50,
        mean("p90", "p90_ms", OPTIONAL),
        P99,
        interval("p99_ms", OPTIONAL),
        mean("max", "max_ms", OPTIONAL),
      ],
    },
    { ...failures, figures: [...FAILURES, RETRIES, mean("breaker open", "breaker_open_s"), RECOVERY] },
    {
      title: "Calls between services",
      noun: "call",
      names: callers.filter((name) => !clients.includes(name)),
      figures: [
        REQUESTS,
        SUCCESS[0],
        DEGRADED,
        P50,
        P99,
        RETRIES,
        mean("pool wait p99", "pool_wait_p99_ms"),
        mean("breaker open", "breaker_open_s", OPTIONAL),
      ],
    },
    { title: "Services", noun: "service", names: namesIn(comparison, "services"), figures: SERVICE_FIGURES },
    queues,
    alerts,
  ];
}

const SERVICE_FIGURES = [
  mean("instances", "instances_max"),
  always(mean("received", "received")),
  mean("busy", "busy"),
  mean("cpu", "cpu"),
  mean("memory", "memory_max"),
  mean("OOMs", "ooms"),
  mean("cache hits", "cache_hit_rate"),
  mean("cost", "cost"),
  mean("queue", "queue_max", OPTIONAL),
  mean("wasted", "wasted", OPTIONAL),
  mean("lost", "lost", OPTIONAL),
  mean("ejections", "ejections", OPTIONAL),
  mean("connections", "connections_max", OPTIONAL),
];
