import type { RunResult } from "../sim/metrics/run-result.js";
import type { Scenario } from "../sim/scenario/scenario.js";
import type { Objective } from "../sim/scenario/schema/rule.js";
import { estimate, failingShareMax, type Sample } from "./statistics.js";
import type { Estimate, ObjectiveResult } from "./summary.js";

/** The part of a run that is left without its timeline. */
export type Figures = Pick<RunResult, "metrics" | "objectives">;

/** The name under which the success rate of all clients together is estimated. */
export const OVERALL_SUCCESS = "all.success_rate";

/** The figures of one scenario's runs, gathered in run order. */
export class Tally {
  runs = 0;
  /** Of all clients' requests together, run by run. */
  readonly successRates: Sample = [];
  readonly degradedRates: Sample = [];
  /** The 99th percentile of whichever client's is highest, run by run. */
  readonly slowestP99sMs: Sample = [];
  private readonly samples = new Map<string, Sample>();
  private readonly held: number[];
  private readonly worst: (number | null | undefined)[] = [];

  constructor(readonly scenario: Scenario) {
    this.held = scenario.slo.map(() => 0);
  }

  add({ metrics, objectives }: Figures): void {
    for (const name in metrics) {
      this.pad(this.samples.getOrInsert(name, [])).push(metrics[name]);
    }
    for (const [index, { value, holds }] of objectives.entries()) {
      if (holds) this.held[index]++;
      this.worst[index] = worseOf(this.worst[index], value, this.scenario.slo[index]);
    }
    const p99sMs = Object.keys(this.scenario.clients).flatMap((client) => metrics[`${client}.p99_ms`] ?? []);
    this.slowestP99sMs.push(p99sMs.length > 0 ? Math.max(...p99sMs) : null);
    const requests = clientTotal(this.scenario, metrics, "requests");
    this.successRates.push(requests > 0 ? clientTotal(this.scenario, metrics, "ok") / requests : null);
    this.degradedRates.push(requests > 0 ? clientTotal(this.scenario, metrics, "degraded") / requests : null);
    this.runs++;
  }

  metrics(): Record<string, Estimate> {
    // A copy is exactly as long as its content, which counts when a grid keeps a million of them.
    return Object.fromEntries([...this.samples].map(([name, sample]) => [name, estimate([...this.pad(sample)], name)]));
  }

  objectives(): ObjectiveResult[] {
    return this.scenario.slo.map(({ text }, index) => ({
      rule: text,
      holds: this.held[index] === this.runs,
      runs_held: this.held[index],
      failing_share_max: failingShareMax(this.runs - this.held[index], this.runs),
      worst: this.worst[index] ?? null,
    }));
  }

  /** An instance that only some runs had has no value in the others. */
  private pad(sample: Sample): Sample {
    while (sample.length < this.runs) sample.push(null);
    return sample;
  }
}

export function clientTotal(
  scenario: Scenario,
  metrics: Figures["metrics"],
  metric: "ok" | "degraded" | "requests",
): number {
  return Object.keys(scenario.clients).reduce((sum, client) => sum + (metrics[`${client}.${metric}`] ?? 0), 0);
}

/** No value at all is worse than any. */
export function worseOf(soFar: number | null | undefined, value: number | null, rule: Objective): number | null {
  if (soFar === undefined) return value;
  if (soFar === null || value === null) return null;
  if (rule.operator === "==") return Math.abs(value - rule.value) > Math.abs(soFar - rule.value) ? value : soFar;
  return rule.operator.startsWith("<") ? Math.max(soFar, value) : Math.min(soFar, value);
}
