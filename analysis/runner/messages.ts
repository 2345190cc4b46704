import { LimitError, UserError } from "../../sim/kernel/errors.js";
import type { RunResult, RunTimeline } from "../../sim/metrics/run-result.js";
import type { Job } from "./runner.js";

/**
 * A result whose series are the rows of one buffer, which is far cheaper to move than hundreds of arrays. More than half
 * of them stay at 0, and those share the first row.
 */
export interface PackedResult extends Omit<RunResult, "timeline"> {
  timeline: (Omit<RunTimeline, "series"> & { names: string[]; rows: number[] }) | null;
  values: Float64Array<ArrayBuffer> | null;
}

/** An error as data. Cloning an `Error` would lose its class, and with it the exit code. */
export interface Failure {
  name: string;
  message: string;
  stack?: string;
}

export type Outcome = { result: PackedResult } | { failure: Failure };

export function packResult({ timeline, ...rest }: RunResult): PackedResult {
  if (!timeline) return { ...rest, timeline: null, values: null };
  const { series, ...shape } = timeline;
  const names = Object.keys(series);
  let rowCount = 1;
  const rows = names.map((name) => (isAllZero(series[name]) ? 0 : rowCount++));
  const values = new Float64Array(rowCount * shape.time_s.length);
  for (const [index, row] of rows.entries()) if (row > 0) values.set(series[names[index]], row * shape.time_s.length);
  return { ...rest, timeline: { ...shape, names, rows }, values };
}

function isAllZero(values: Float64Array): boolean {
  for (let index = 0; index < values.length; index++) if (values[index] !== 0) return false;
  return true;
}

export function unpackResult({ timeline, values, ...rest }: PackedResult): RunResult {
  if (!timeline || !values) return { ...rest, timeline: null };
  const { names, rows, ...shape } = timeline;
  const buckets = shape.time_s.length;
  const series = names.map((name, at) => [name, values.subarray(rows[at] * buckets, (rows[at] + 1) * buckets)]);
  return { ...rest, timeline: { ...shape, series: Object.fromEntries(series) } };
}

export function failureOf(error: unknown): Failure {
  if (error instanceof UserError) {
    return { name: error instanceof LimitError ? "LimitError" : "UserError", message: error.message };
  }
  if (error instanceof Error) return { name: error.name, message: error.message, stack: error.stack };
  return { name: "Error", message: String(error) };
}

export function errorOf({ name, message, stack }: Failure): Error {
  if (name === "LimitError") return new LimitError(message);
  if (name === "UserError") return new UserError(message);
  return Object.assign(new Error(message), { name, stack });
}

export function outOfMemory(): LimitError {
  return new LimitError(
    "A run ran out of memory. Bound its queues or give its clients a timeout, use fewer --jobs, " +
      "or allow more with NODE_OPTIONS=--max-old-space-size=8192.",
  );
}

/** What a thread is given at once. Runs of one scenario share one copy of it. */
export interface Batch {
  scenarios: Map<number, Uint8Array>;
  runs: (Omit<Job, "scenario"> & { scenario: number })[];
}

export interface BatchDone {
  /** For the first of the batch's runs, in order. A thread hands the rest back if these took long. */
  outcomes: Outcome[];
  tookMs: number;
}

/** Long enough that handing over costs little beside it, and short enough that progress stays smooth. */
export const BATCH_MS = 25;
