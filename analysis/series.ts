import type { RunTimeline } from "../sim/metrics/run-result.js";
import { metricNamed } from "./statistics.js";
import type { Result, Series } from "./summary.js";

const BANDED = ["success_rate", "goodput", "p50_ms", "p99_ms"];

interface Total {
  sums: Float64Array;
  /** By bucket, the runs that had the series but no value there. Most series never need it. */
  gaps: Uint32Array | null;
  runs: number;
}

/** Folds the timelines of one scenario's runs into means and bands, and keeps none of them. */
export class SeriesFold {
  private runs = 0;
  private timesS: number[] = [];
  private readonly totals = new Map<string, Total>();
  private readonly extremes = new Map<string, { low: Float64Array; high: Float64Array }>();
  private readonly banded: string[];

  constructor(clients: string[]) {
    this.banded = clients.flatMap((client) => BANDED.map((metric) => `${client}.${metric}`));
  }

  addToMeans({ time_s, series }: RunTimeline): void {
    this.runs++;
    this.timesS = time_s;
    for (const name in series) {
      const total = this.totals.get(name) ?? { sums: new Float64Array(time_s.length), gaps: null, runs: 0 };
      if (total.runs++ === 0) this.totals.set(name, total);
      accumulate(total, series[name]);
    }
  }

  addToBands({ series }: RunTimeline): void {
    for (const name of this.banded) if (name in series) this.widen(name, series[name]);
  }

  means(): Series {
    const means: Series = { time_s: this.timesS };
    for (const [name, { sums, gaps, runs }] of this.totals) {
      // A run leaves out a count that stayed at 0, and it must still weigh on the mean.
      const counted = metricNamed(name)?.unit === "count" ? this.runs : runs;
      for (let bucket = 0; bucket < sums.length; bucket++) sums[bucket] /= counted - (gaps?.[bucket] ?? 0);
      means[name] = rounded(sums);
    }
    this.totals.clear();
    return means;
  }

  bands(): Result["bands"] {
    return Object.fromEntries(
      [...this.extremes].map(([name, { low, high }]) => [name, { low: rounded(low), high: rounded(high) }]),
    );
  }

  private widen(name: string, values: Float64Array): void {
    const { low, high } = this.extremes.getOrInsertComputed(name, () => ({
      low: values.slice(),
      high: values.slice(),
    }));
    for (let bucket = 0; bucket < values.length; bucket++) {
      const value = values[bucket];
      if (value < low[bucket] || Number.isNaN(low[bucket])) low[bucket] = value;
      if (value > high[bucket] || Number.isNaN(high[bucket])) high[bucket] = value;
    }
  }
}

function accumulate(total: Total, values: Float64Array): void {
  const { sums } = total;
  for (let bucket = 0; bucket < sums.length; bucket++) {
    if (Number.isNaN(values[bucket])) {
      total.gaps ??= new Uint32Array(sums.length);
      total.gaps[bucket]++;
    } else sums[bucket] += values[bucket];
  }
}

/** One run's timeline as a summary holds it. */
export function seriesOf({ time_s, series }: RunTimeline): Series {
  const all: Series = { time_s };
  for (const name in series) all[name] = rounded(series[name]);
  return all;
}

/**
 * Puts a summary's series at the start of `target`, with NaN for null. Code that reads series with and without nulls
 * directly makes V8 box every number in them.
 */
export function copySeries(values: Series[string], target: Float64Array): Float64Array {
  target.set(values as number[]);
  for (let at = values.indexOf(null); at >= 0; at = values.indexOf(null, at + 1)) target[at] = Number.NaN;
  return target;
}

/** NaN becomes null. */
function rounded(values: Float64Array): (number | null)[] {
  // V8 stores numbers unboxed, and prints them twice as fast, only if no array made in the same place ever held a null.
  const numbers: number[] = blankOf(values.length).slice();
  let hasGaps = false;
  for (let bucket = 0; bucket < values.length; bucket++) {
    const value = values[bucket];
    if (value === 0) continue;
    if (Number.isFinite(value)) numbers[bucket] = shortened(value);
    else hasGaps = true;
  }
  return hasGaps ? numbers.map((value, bucket) => (Number.isFinite(values[bucket]) ? value : null)) : numbers;
}

let blank: number[] = [];

function blankOf(length: number): number[] {
  if (blank.length !== length) blank = Array.from({ length }, () => 0);
  return blank;
}

/** Five significant digits, or the nearest whole number if that keeps more. */
function shortened(value: number): number {
  if (value === (value | 0)) return value;
  // `toPrecision` would take seconds over a comparison's millions of values. Dividing by an exact power of ten gives the
  // same short decimal, and what is below 1e-12 is the noise of sums.
  const size = Math.abs(value);
  let scale = 1;
  while (size * scale < 1e4 && scale < 1e12) scale *= 10;
  // A success rate must not round up to 100%.
  while (value < 1 && Math.round(value * scale) === scale && scale < 1e12) scale *= 10;
  return Math.round(value * scale) / scale + 0;
}
