import type { EventSpan, RunTimeline } from "../sim/metrics/run-result.js";
import type { Cell } from "../sim/scenario/cells.js";

/** What the JSON of every command that does runs has. */
export interface Head {
  format: 1;
  /** Brownout's version. */
  version: string;
  scenario: string;
  seed: number;
  runs: number;
  /** Paths whose values are still guesses. Every view of the result must say so. */
  placeholders: string[];
  /** The answer in a sentence or two, which every view leads with. */
  verdict: string;
}

/** What `--json` prints and `summary.json` holds. Stored files must keep opening: add fields, and change none. */
export interface Summary extends Head {
  /** The variant that `versus_base` is measured from: `base`, or the first if there is none of that name. */
  baseline: string;
  results: Result[];
  /** The variants, best first, each judged by its worst case. */
  ranking: Rank[];
}

/** A mean with its 95% interval. The ends are null for one run, and all three if no run had a value. */
export interface Interval {
  mean: number | null;
  low: number | null;
  high: number | null;
}

export interface Estimate extends Interval {
  min: number | null;
  max: number | null;
  /** Runs that had a value. */
  n: number;
  /** One for each run, in order. */
  values: (number | null)[];
}

/** By full metric name, and `time_s` for the start of each bucket. Counts are per bucket. */
export type Series = Record<string, (number | null)[]>;

/** One variant in one case. */
export interface Result {
  variant: string;
  case: string;
  metrics: Record<string, Estimate>;
  /** Paired differences from `base` in the same case. Empty for `base` itself. */
  versus_base: Record<string, Interval>;
  /** The mean over runs. */
  series: Series;
  /** The least and the most of any run, for clients' `success_rate`, `goodput`, `p50_ms` and `p99_ms`. */
  bands: Record<string, { low: (number | null)[]; high: (number | null)[] }>;
  /** The run that broke the most objectives, and among those had the lowest success rate. */
  worst_run: { run: number; seed: number; series: Series; events: EventSpan[]; instances: RunTimeline["instances"] };
  /** Runs that ended far worse than the rest, which a mean would hide. Empty when the runs are alike. */
  collapsed_runs: number[];
  slo: ObjectiveResult[];
  findings: Finding[];
}

export interface ObjectiveResult {
  rule: string;
  /** In every run. */
  holds: boolean;
  runs_held: number;
  /** The share of runs that could still fail, at 95% confidence: 0.26 for 10 of 10. */
  failing_share_max: number;
  /** The value in the run that did worst, in the metric's unit; null if that run had none. */
  worst: number | null;
}

export interface Finding {
  rule: string;
  /** What happened, with its figures and times, and what to try next. */
  message: string;
}

export interface Rank {
  variant: string;
  /** The cases in which every objective holds. Empty for a variant that has no objectives. */
  cases_held: string[];
  worst_case: string;
  /** Of all clients' requests together, in the worst case. */
  success_rate: Interval;
}

/** A summary with what produced it: all that a report needs. */
export interface Comparison {
  summary: Summary;
  /** In the order of `summary.results`. */
  cells: Cell[];
}
