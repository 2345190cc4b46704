import type { Unit } from "../../sim/metrics/catalog.js";
import type { Values } from "../../sim/scenario/paths.js";
import type { Exploration } from "../family.js";
import type { Estimate, Interval, ObjectiveResult } from "../summary.js";

/** What `sweep --json` prints and its `summary.json` holds. */
export interface SweepSummary extends Exploration {
  axes: Axis[];
  goal: Goal | null;
  /** Null without a goal, and when no setting meets the objectives. */
  best: Pick | null;
  /** Settings that looked better than `best`, and failed on fresh seeds. */
  rejected: Pick[];
  /** Variant by variant, then point by point with the last axis changing fastest, then case by case. */
  results: SweepResult[];
}

export interface Axis {
  path: string;
  values: unknown[];
}

export interface Goal {
  direction: "minimize" | "maximize";
  /** A full metric name, or `cost` for the total over all services. */
  metric: string;
  unit: Unit;
}

/** One variant in one case at one point of the grid. */
export interface SweepResult {
  variant: string;
  case: string;
  /** By path. */
  values: Values;
  /** Whether every objective holds in every run; null if there are none. */
  holds: boolean | null;
  /** Of all clients' requests together. */
  success_rate: Interval;
  /** Of whichever client's is highest. */
  p99_ms: Interval;
  /** Those of single instances are kept only if an objective or the goal names them. */
  metrics: Record<string, Estimate>;
  collapsed_runs: number[];
  slo: ObjectiveResult[];
}

/** A variant at a point of the grid, judged over all cases. */
export interface Setting {
  variant: string;
  values: Values;
  holds: boolean | null;
  /** One for each case. */
  results: SweepResult[];
  /** The case that breaks the most, and among those has the lowest success rate. */
  worst: SweepResult;
}

export interface Pick {
  variant: string;
  values: Values;
  /** The goal's metric in the case where it is worst. */
  value: Interval;
  /** The same setting on as many seeds again, none of which the grid used. */
  confirmation: { first_seed: number; runs: number; holds: boolean; value: Interval; broken: string[] };
  /** Other settings that hold, and that the runs cannot tell from this one by the goal. */
  ties: { variant: string; values: Values }[];
}
