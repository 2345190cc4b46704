import type { Exploration } from "../family.js";
import type { Breach } from "../holds.js";

/** What `limit --json` prints and its `summary.json` holds. Every value of the path is an amount of `unit`. */
export interface LimitSummary extends Exploration {
  path: string;
  /** As the range was written, such as `s`, `/s` or `%`; empty for plain numbers. */
  unit: string;
  low: number;
  high: number;
  /** The search's finest step; null if any value may be tried. */
  step: number | null;
  results: LimitResult[];
}

export interface LimitResult {
  variant: string;
  /** If it holds throughout, the top of the range. Null if it never holds. */
  last_holds: number | null;
  /** Below `last_holds` when more is better, as with instances. If it fails throughout, the bottom of the range. */
  first_fails: number | null;
  status: "bracketed" | "holds_throughout" | "fails_throughout" | "not_monotonic";
  /** The case that broke at `first_fails`. */
  worst_case: string | null;
  /** Every change between holding and failing, from low to high. `last_holds` and `first_fails` are one of these. */
  edges: Edge[];
  /** Every value tried, from low to high. */
  probes: Probe[];
}

export interface Edge {
  last_holds: number;
  first_fails: number;
}

export interface Probe {
  value: number;
  /** In every run of every case. */
  holds: boolean;
  /** The first run that broke an objective; the runs and cases after it were not needed. */
  breach: (Breach & { case: string }) | null;
}
