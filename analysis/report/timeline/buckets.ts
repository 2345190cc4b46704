import { copySeries } from "../../series.js";
import type { Series } from "../../summary.js";

/** How a series' buckets become one: `rate` turns counts into a rate per second, and `mean` averages over time. */
export type Merge = "rate" | "mean" | "max" | "min";

/** Equal steps from 0. The last may be short. */
export interface Steps {
  stepS: number;
  durationS: number;
}

/** Reads one result's series in steps of `stride` buckets. NaN is a step with no value. */
export class Buckets implements Steps {
  readonly stepS: number;
  readonly durationS: number;
  readonly count: number;
  private readonly stride: number;
  private readonly widthsS: Float64Array;
  private readonly values: Float64Array;
  private readonly weights: Float64Array;

  constructor(
    readonly series: Series,
    { interval, duration }: { interval: number; duration: number },
    stepsMax: number,
  ) {
    const buckets = series.time_s?.length ?? 0;
    this.stride = Math.max(1, Math.ceil(buckets / stepsMax));
    this.count = Math.ceil(buckets / this.stride);
    this.stepS = (this.stride * interval) / 1000;
    this.durationS = duration / 1000;
    this.widthsS = new Float64Array(buckets).map((_, at) => Math.min(interval, duration - at * interval) / 1000);
    this.values = new Float64Array(buckets);
    this.weights = new Float64Array(buckets);
  }

  has(name: string): boolean {
    return name in this.series && copySeries(this.series[name], this.values).some(Number.isFinite);
  }

  /** A count that is left out was 0 throughout. A `mean` is weighted by the series `weight`, if one is named. */
  read(name: string, merge: Merge, weight?: string): Float64Array {
    return this.merged(this.series[name], merge, weight);
  }

  merged(series: Series[string] | undefined, merge: Merge, weight?: string): Float64Array {
    const steps = new Float64Array(this.count);
    if (!series) return merge === "rate" ? steps : steps.fill(Number.NaN);
    const { stride, widthsS } = this;
    const values = copySeries(series, this.values);
    if (stride === 1 && merge !== "rate") return values.slice();
    const weights = weight && weight in this.series ? copySeries(this.series[weight], this.weights) : widthsS;
    for (let step = 0; step < steps.length; step++) {
      const end = Math.min((step + 1) * stride, widthsS.length);
      let total = 0;
      let divisor = 0;
      for (let at = step * stride; at < end; at++) {
        const value = values[at];
        if (Number.isNaN(value)) continue;
        if (merge === "rate" || merge === "mean") {
          const size = weights[at] || 0;
          total += merge === "rate" ? value : value * size;
          divisor += size;
        } else if (divisor === 0 || value > total === (merge === "max")) {
          total = value;
          divisor = 1;
        }
      }
      steps[step] = total / divisor;
    }
    return steps;
  }

  /** The rates of several counts together. */
  rateOfAll(names: string[]): Float64Array {
    const sums = new Float64Array(this.count);
    for (const name of names) {
      if (!this.series[name]) continue;
      const rates = this.read(name, "rate");
      for (let step = 0; step < sums.length; step++) sums[step] += rates[step] || 0;
    }
    return sums;
  }
}
