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
  private readonly widthsS: number[];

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
    this.widthsS = Array.from({ length: buckets }, (_, at) => Math.min(interval, duration - at * interval) / 1000);
  }

  has(name: string): boolean {
    return this.series[name]?.some((value) => value !== null) ?? false;
  }

  isEverAboveZero(name: string): boolean {
    return this.series[name]?.some((value) => value !== null && value > 0) ?? false;
  }

  /** A count that is left out was 0 throughout. A `mean` is weighted by the series `weight`, if one is named. */
  read(name: string, merge: Merge, weight?: string): Float64Array {
    return this.merged(this.series[name], merge, weight);
  }

  merged(values: (number | null)[] | undefined, merge: Merge, weight?: string): Float64Array {
    const steps = new Float64Array(this.count);
    if (!values) return merge === "rate" ? steps : steps.fill(Number.NaN);
    const { stride, widthsS } = this;
    if (stride === 1) {
      for (let at = 0; at < steps.length; at++)
        steps[at] = (values[at] ?? Number.NaN) / (merge === "rate" ? widthsS[at] : 1);
      return steps;
    }
    const weights = (weight && this.series[weight]) || widthsS;
    for (let step = 0; step < steps.length; step++) {
      const end = Math.min((step + 1) * stride, widthsS.length);
      let total = 0;
      let divisor = 0;
      for (let at = step * stride; at < end; at++) {
        const value = values[at];
        if (value === null) continue;
        if (merge === "rate" || merge === "mean") {
          const size = weights[at] ?? 0;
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
