/** What one run of one scenario gives. Plain data: it crosses threads and machines. */
export interface RunResult {
  seed: number;
  /** By full name. An instance that only some runs had is missing from the others. */
  metrics: Record<string, number | null>;
  /** In the order of the scenario's `slo`. A latency objective's `value` is over all requests: null if too many failed. */
  objectives: { value: number | null; holds: boolean }[];
  /** The events that began, in order of time. A runbook step's time differs from run to run. */
  events: EventSpan[];
  /** Null if the run was asked for figures alone. */
  timeline: RunTimeline | null;
}

export interface EventSpan {
  name: string;
  do: string;
  /** Whether it breaks something, as opposed to an operator's action. */
  fault: boolean;
  from_s: number;
  /** Null if it lasts; equal to `from_s` if it is over at once. */
  to_s: number | null;
}

export interface RunTimeline {
  /** The start of each bucket, from 0 to `duration`; the last may be short. */
  time_s: number[];
  /**
   * By full metric name; NaN where a bucket has no value. Counts are per bucket, not per second. A series that would
   * have no value anywhere is left out, and so is a `failed.CAUSE` or `degraded.KIND` that is 0 throughout.
   */
  series: Record<string, Float64Array>;
  /** By service, in order of number. `zone` is null for one outside every zone. */
  instances: Record<string, { zone: string | null; group: string | null }[]>;
}
