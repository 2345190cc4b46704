import type { Figures, Formula, Percentile } from "./figures.js";
import { rankOf } from "./sketch.js";
import type { Slices } from "./slices.js";

/** The series of the named metrics, but for those that never have a value and the causes that never occur. */
export function seriesOf(figures: Figures, slices: Slices, names: string[]): Map<string, Float64Array> {
  const all = { from: 0, to: slices.count };
  const nothing = new Float64Array(figures.width);
  const whole = new Float64Array(figures.width);
  figures.read(all, whole);
  const series = new Map<string, Float64Array>();
  const formulas: Formula[] = [];
  const columns: Float64Array[] = [];
  for (const name of names) {
    const formula = figures.formulas.get(name);
    const total = formula?.(whole, slices.lengthMs(all)) ?? Number.NaN;
    if (formula === undefined || Number.isNaN(total) || (total === 0 && name.includes("."))) continue;
    const values = new Float64Array(slices.buckets.length);
    series.set(name, values);
    // Most counts and levels stay at 0 throughout. A share that is 0 in all may still have no value in some buckets.
    if (total === 0 && figures.addsUp && formula(nothing, 1) === 0) continue;
    formulas.push(formula);
    columns.push(values);
  }
  fillIn(columns, formulas, figures, slices);
  for (const [name, percentile] of figures.percentiles) {
    if (percentile.measure.hasSeries && names.includes(name)) series.set(name, percentilesOf(percentile, slices));
  }
  for (const [name, values] of series) if (values.every(Number.isNaN)) series.delete(name);
  return series;
}

function fillIn(columns: Float64Array[], formulas: Formula[], figures: Figures, slices: Slices): void {
  const { buckets } = slices;
  const row = new Float64Array(figures.width);
  for (let bucket = 0; bucket < buckets.length; bucket++) {
    figures.read(buckets[bucket], row);
    const lengthMs = slices.lengthMs(buckets[bucket]);
    for (let index = 0; index < formulas.length; index++) columns[index][bucket] = formulas[index](row, lengthMs);
  }
}

function percentilesOf({ measure, share, unitMs }: Percentile, { buckets }: Slices): Float64Array {
  return Float64Array.from(buckets, (bucket) => {
    const sketch = measure.sketchIn(bucket);
    return sketch.valueAt(rankOf(share, sketch.count)) / unitMs;
  });
}
