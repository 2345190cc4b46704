import { greatest, max, min } from "d3-array";
import type { EventSpan } from "../../sim/metrics/run-result.js";
import type { Cell } from "../../sim/scenario/cells.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { estimate } from "../statistics.js";
import type { Comparison, Estimate, Result, Summary } from "../summary.js";
import { OVERALL_SUCCESS } from "../tally.js";
import { caseLabel, plural } from "./format.js";

/** One variant in one case, with the figures over all its clients. */
export interface Entry {
  result: Result;
  cell: Cell;
  scenario: Scenario;
  success: Estimate;
  /** The p99 of the slowest client. */
  p99Ms: Estimate;
  /** Undefined without objectives. */
  holds: boolean | undefined;
}

/** A comparison arranged for reading. */
export interface View {
  summary: Summary;
  entries: Entry[];
  /** Best first. */
  variants: string[];
  cases: string[];
  /** The cases that best tell the variants apart first. Where there is room for only some, these are shown. */
  tellingCases: string[];
  /** All clients only publish, which succeeds at once. An entry's `success` and `p99Ms` are then its worst queue's. */
  isOfMessages: boolean;
  /** What an entry's `success` and `p99Ms` are called. */
  labels: { success: string; p99: string };
  /** Undefined where one of several files lacks the case. */
  at(variant: string, inCase: string): Entry | undefined;
  /** Best variant first. */
  inCase(name: string): Entry[];
  /** Repeats the whole comparison. */
  command: string;
  /** Does a result's worst run again, alone. */
  replayCommand(result: Result): string;
}

export function viewOf({ summary, cells }: Comparison, commands: Pick<View, "command" | "replayCommand">): View {
  const isOfMessages = cells.every(({ scenario: { clients, queues } }) =>
    Object.values(clients).every(({ call }) => Object.hasOwn(queues, call)),
  );
  const labels = isOfMessages
    ? { success: "Messages processed", p99: "p99 until done" }
    : { success: "Success rate", p99: "p99 of successes" };
  const entries = summary.results.map((result, index) => entryOf(result, cells[index], summary.runs, isOfMessages));
  const variants = summary.ranking.map(({ variant }) => variant);
  const cases = [...new Set(summary.results.map((result) => result.case))];
  const byName = new Map(entries.map((entry) => [JSON.stringify([entry.result.variant, entry.result.case]), entry]));
  const at: View["at"] = (variant, inCase) => byName.get(JSON.stringify([variant, inCase]));
  const inCase: View["inCase"] = (name) => variants.flatMap((variant) => at(variant, name) ?? []);
  const tellingCases = cases
    .map((name) => ({ name, interest: interestOf(inCase(name)) }))
    .sort((a, b) => b.interest - a.interest)
    .map(({ name }) => name);
  return { summary, entries, variants, cases, tellingCases, isOfMessages, labels, at, inCase, ...commands };
}

function entryOf(result: Result, cell: Cell, runs: number, isOfMessages: boolean): Entry {
  const subjects = Object.keys(cell.scenario[isOfMessages ? "queues" : "clients"]);
  const byRun = (fold: (run: number) => number | null): (number | null)[] =>
    Array.from({ length: runs }, (_, run) => fold(run));
  const of = (metric: string, run: number): (number | null)[] =>
    subjects.map((subject) => result.metrics[`${subject}.${metric}`]?.values[run] ?? null);
  const total = (metric: string, run: number): number => of(metric, run).reduce((a: number, b) => a + (b ?? 0), 0);
  const successRates = byRun((run) => {
    if (isOfMessages) return min(of("success_rate", run), (rate) => rate) ?? null;
    return total("requests", run) > 0 ? total("ok", run) / total("requests", run) : null;
  });
  return {
    result,
    cell,
    scenario: cell.scenario,
    success: estimate(successRates, OVERALL_SUCCESS),
    p99Ms: estimate(
      byRun((run) => max(of("p99_ms", run), (ms) => ms) ?? null),
      "all.p99_ms",
    ),
    holds: result.slo.length > 0 ? result.slo.every(({ holds }) => holds) : undefined,
  };
}

/** A case that some variants survive and others do not comes first, then the widest gap, then the most harm. */
function interestOf(entries: Entry[]): number {
  const rates = entries.map(({ success }) => success.mean ?? 1);
  const [best, worst] = [max(rates) ?? 1, min(rates) ?? 1];
  const verdicts = new Set(entries.map(({ holds }) => holds));
  return (verdicts.size > 1 ? 2 : 0) + (best - worst) + (1 - worst) / 100 + (verdicts.has(false) ? 1e-4 : 0);
}

export function meanOf({ result }: Entry, name: string): number | null {
  return result.metrics[name]?.mean ?? null;
}

/** `slow-start · busy`, without the part that is the same throughout. Empty for a single run's report. */
export function labelOf(view: View, { result }: Entry): string {
  return [view.variants.length > 1 && result.variant, view.cases.length > 1 && caseLabel(result.case)]
    .filter(Boolean)
    .join(" · ");
}

export function overRuns({ summary }: View): string {
  return summary.runs === 1 ? "one run" : `mean of ${plural(summary.runs, "run")}`;
}

/** The names under `kind` in any of these entries. */
export function namesIn(entries: Entry[], kind: "clients" | "services" | "queues" | "alerts"): string[] {
  return [...new Set(entries.flatMap(({ scenario }) => Object.keys(scenario[kind])))];
}

/** Whether any process of the service was killed, restarted or taken out of rotation. */
export function isTroubled(entry: Entry, service: string): boolean {
  return ["ooms", "restarts", "ejections", "lost"].some((metric) => meanOf(entry, `${service}.${metric}`));
}

/** The services that lost instances first, then those nearest to a limit. */
export function servicesByStress(entries: Entry[]): string[] {
  const stress = (entry: Entry, service: string): number =>
    (isTroubled(entry, service) ? 1 : 0) +
    (max(["busy", "cpu", "memory_max"], (metric) => meanOf(entry, `${service}.${metric}`)) ?? 0);
  return namesIn(entries, "services")
    .map((name) => ({ name, score: max(entries, (entry) => stress(entry, name)) ?? 0 }))
    .sort((a, b) => b.score - a.score)
    .map(({ name }) => name);
}

/** The clients that objectives name first, then the busiest. */
export function clientsByWeight(entries: Entry[]): string[] {
  const judged = new Set(entries.flatMap(({ scenario }) => scenario.slo.map(({ subject }) => subject)));
  const requests = (client: string): number => max(entries, (entry) => meanOf(entry, `${client}.requests`)) ?? 0;
  return namesIn(entries, "clients").sort(
    (a, b) => Number(judged.has(b)) - Number(judged.has(a)) || requests(b) - requests(a),
  );
}

/** The worst run's events, with the moments at which its alerts fired and counting began. */
export function eventsOf({ result, scenario }: Entry): EventSpan[] {
  const moments = Object.keys(scenario.alerts).map((alert) => ({
    name: `alert ${alert}`,
    atS: result.metrics[`alerts.${alert}.fired_s`]?.values[result.worst_run.run] ?? null,
  }));
  if (scenario.warmup > 0) moments.push({ name: "warm-up ends", atS: scenario.warmup / 1000 });
  const marks = moments.flatMap(({ name, atS }) =>
    atS === null ? [] : [{ name, do: "", fault: false, from_s: atS, to_s: atS }],
  );
  return [...result.worst_run.events, ...marks].sort((a, b) => a.from_s - b.from_s);
}

export function durationOfS(entries: Entry[]): number {
  return (greatest(entries, ({ scenario }) => scenario.duration)?.scenario.duration ?? 1000) / 1000;
}
