import type { RunResult } from "../../sim/metrics/run-result.js";
import type { Scenario } from "../../sim/scenario/scenario.js";

/** One run to be done. Plain data. */
export interface Job {
  scenario: Scenario;
  seed: number;
  series: boolean;
  /** If given, the only metrics of single instances that are wanted. A large fleet has thousands, which are slow to move. */
  instanceMetrics?: string[];
  objectivesOnly?: boolean;
}

/** Does runs somewhere: on threads, or on other machines. Where a run is done never changes its result. */
export interface Runner {
  /** How many jobs are worth having under way at once. It changes as workers join and as jobs prove short. */
  readonly width: number;
  /** Once `unwanted` is aborted the job may be dropped, and its promise rejected. */
  run(job: Job, unwanted?: AbortSignal): Promise<RunResult>;
  /** Stops whatever is still running. */
  close(): Promise<void>;
}

/** A job that a runner has taken on, and the promise that it gave for it. */
export interface Ticket {
  job: Job;
  unwanted?: AbortSignal;
  resolve(result: RunResult): void;
  reject(error: unknown): void;
}

/** `total` may change as a search narrows. */
export type OnProgress = (done: number, total: number) => void;

/** What every analysis is given to do its runs with. */
export interface Session {
  runner: Runner;
  onProgress?: OnProgress;
  signal?: AbortSignal;
}
