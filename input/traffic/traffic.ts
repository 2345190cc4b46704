import { type Diagnostic, InputError, type Position } from "../source.js";

/** The keys beside `file` in a client's `rate`. */
export interface TrafficOptions {
  /** A header, a label selector for Prometheus, a number counted from 1, or `*` for the sum of all. */
  column?: string | number;
  dates?: "day_first" | "month_first";
  decimal?: "point" | "comma";
  counter?: boolean;
}

/** As a scenario writes it. Only the last has no `for`. */
export interface TrafficStage {
  rate: string;
  for?: string;
}

/** As a scenario writes it: one time, or percentiles such as `{ p50: "12ms", p99: "340ms" }`. */
export type Latency = string | Record<string, string>;

export interface Traffic {
  stages: TrafficStage[];
  /** From the first row to the end of the last one's interval. */
  spanMs: number;
  /** Of the successful requests, as the log saw them: it includes queueing, so it overstates the service time. */
  latency?: Latency;
  warnings: Diagnostic[];
}

/** A rate that is `perS[i]` from `atMs[i]` until the next time, and keeps its last value. Times rise. */
export interface Steps {
  atMs: number[];
  perS: number[];
}

/** What the reader of one format gives. */
export interface Recording extends Steps {
  endMs: number;
  latency?: Latency;
}

export type Place = Omit<Position, "file">;

export function lineStart(line: number): Place {
  return { line, column: 1 };
}

/** One file being read: its options, and where its errors and warnings go. */
export class Reading {
  readonly warnings: Diagnostic[] = [];
  constructor(
    readonly file: string,
    readonly options: TrafficOptions,
  ) {}

  refuse(message: string, place: Place = lineStart(1)): never {
    throw new InputError([{ file: this.file, ...place, message }]);
  }

  warn(message: string, place: Place = lineStart(1)): void {
    this.warnings.push({ file: this.file, ...place, message });
  }
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

const LISTED_MAX = 8;

export function listed(items: string[]): string {
  const more = items.length > LISTED_MAX ? ` and ${items.length - LISTED_MAX} more` : "";
  return items.slice(0, LISTED_MAX).join(", ") + more;
}
