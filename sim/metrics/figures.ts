import type { Bound, Measure } from "./measure.js";
import { rankOf, type Sketch } from "./sketch.js";
import type { SliceRange, Slices } from "./slices.js";

/** How a metric follows from a row of totals over `lengthMs`. NaN is no value. */
export type Formula = (row: Float64Array, lengthMs: number) => number;

/** A metric that is a percentile of a `Measure`. */
export interface Percentile {
  measure: Measure;
  share: number;
  /** 1000 for a metric in seconds. */
  unitMs: number;
  /** For a latency: all the requests or messages, with those that never succeeded. */
  attempted?: Formula;
}

/** A client, step, service, zone, instance or queue as the results see it. Metrics, series, objectives and alerts all read it. */
export interface Figures {
  readonly width: number;
  readonly formulas: ReadonlyMap<string, Formula>;
  readonly percentiles: ReadonlyMap<string, Percentile>;
  /** Whether a column that is 0 over a range is 0 over each part of it. What stands at a range's end is not. */
  readonly addsUp: boolean;
  read(range: SliceRange, row: Float64Array): void;
  /** Adds the totals so far, as monitoring would see them, to a row of zeros. */
  readLive(row: Float64Array): void;
  /** The first column of a live row that is a present level and not a total. */
  readonly levelsFrom: number;
}

export function column(index: number): Formula {
  return (row) => row[index];
}

/** NaN when there is nothing to divide by. Rounding never takes it past 1. */
export function shareOf(part: number, whole: number): number {
  return whole > 0 ? Math.min(part / whole, 1) : Number.NaN;
}

export function orNull(value: number): number | null {
  return Number.isNaN(value) ? null : value;
}

/** Every metric of `figures` over a range of whole spans. */
export function valuesIn(figures: Figures, slices: Slices, range: SliceRange): Map<string, number> {
  const row = new Float64Array(figures.width);
  figures.read(range, row);
  const values = new Map<string, number>();
  for (const [name, formula] of figures.formulas) values.set(name, formula(row, slices.lengthMs(range)));
  const sketches = new Map<Measure, Sketch>();
  for (const [name, { measure, share, unitMs }] of figures.percentiles) {
    const sketch = sketches.getOrInsertComputed(measure, () => measure.sketchIn(range));
    values.set(name, sketch.valueAt(rankOf(share, sketch.count)) / unitMs);
  }
  return values;
}

/** A latency percentile over all that was attempted, where a failure is slower than any success, and whether it is within `bound`. */
export function timelinessIn(
  figures: Figures,
  metric: string,
  bound: Bound,
  range: SliceRange,
): { value: number | null; holds: boolean } {
  const { measure, share, attempted } = figures.percentiles.get(metric) as Required<Percentile>;
  const row = new Float64Array(figures.width);
  figures.read(range, row);
  const rank = rankOf(share, attempted(row, 0));
  return {
    value: orNull(measure.sketchIn(range).valueAt(rank)),
    holds: rank > 0 && measure.countIn(range, bound) >= rank,
  };
}
