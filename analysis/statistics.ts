import { createRequire } from "node:module";
import type JStat from "jstat";
import { max, mean, min, sampleStandardDeviation } from "simple-statistics";
import { describeMetric, type Metric } from "../sim/metrics/catalog.js";
import type { Estimate, Interval } from "./summary.js";

/** One value for each run, in order; null where a run had none. */
export type Sample = (number | null)[];

/** Loaded when first needed, which one run never does: it takes as long as all of our own code. */
const jStat = (): typeof JStat => createRequire(import.meta.url)("jstat");

const Z_95 = 1.959963984540054;
const tQuantiles = new Map<number, number>();
const metrics = new Map<string, Metric | undefined>();
const METRICS_REMEMBERED_MAX = 100_000;

/** `describeMetric`, remembered: a grid asks about the same names in every cell. */
export function metricNamed(fullName: string): Metric | undefined {
  if (!metrics.has(fullName)) {
    if (metrics.size >= METRICS_REMEMBERED_MAX) metrics.clear();
    // The dot lets a total such as `cost`, which has no subject, be found too.
    metrics.set(fullName, describeMetric(`.${fullName}`));
  }
  return metrics.get(fullName);
}

function tQuantile(degreesOfFreedom: number): number {
  return tQuantiles.getOrInsertComputed(degreesOfFreedom, () => jStat().studentt.inv(0.975, degreesOfFreedom));
}

/** Student's t, with its ends kept between `floor` and `ceiling`. */
export function tInterval(values: number[], floor: number = -Infinity, ceiling: number = Infinity): Interval {
  if (values.length < 2) return { mean: values[0] ?? null, low: null, high: null };
  // Summing equal values can move the last digit, and would put the mean outside them.
  if (values.every((value) => value === values[0])) return { mean: values[0], low: values[0], high: values[0] };
  const middle = mean(values);
  const margin = (tQuantile(values.length - 1) * sampleStandardDeviation(values)) / Math.sqrt(values.length);
  return { mean: middle, low: Math.max(floor, middle - margin), high: Math.min(ceiling, middle + margin) };
}

/** Wilson's score interval for a share, which stays honest at 0 of 10 and at 10 of 10. */
function wilsonInterval(hits: number, trials: number): Interval {
  if (trials < 2) return { mean: trials === 0 ? null : hits, low: null, high: null };
  const weight = trials + Z_95 ** 2;
  const middle = (hits + Z_95 ** 2 / 2) / weight;
  const margin = (Z_95 * Math.sqrt((hits * (trials - hits)) / trials + Z_95 ** 2 / 4)) / weight;
  return { mean: hits / trials, low: hits === 0 ? 0 : middle - margin, high: hits === trials ? 1 : middle + margin };
}

/** The most that the true share of failing runs can be, at 95% confidence: the one-sided Clopper-Pearson bound. */
export function failingShareMax(failed: number, runs: number): number {
  if (failed === 0) return 1 - 0.05 ** (1 / runs);
  return failed === runs ? 1 : jStat().beta.inv(0.95, failed + 1, runs - failed);
}

function rangeOf(metric: Metric | undefined): [floor: number, ceiling: number] {
  if (!metric || metric.name === "lead_s") return [-Infinity, Infinity];
  if (metric.unit === "share" || metric.unit === "flag") return [0, 1];
  return [metric.name === "retry_factor" ? 1 : 0, Infinity];
}

/** A metric across runs. `fullName`, such as `uploads.success_rate`, decides the kind of interval and its range. */
export function estimate(values: Sample, fullName: string = ""): Estimate {
  const known = values.filter((value) => value !== null);
  if (known.length === 0) return { mean: null, low: null, high: null, min: null, max: null, n: 0, values };
  const metric = metricNamed(fullName);
  const [least, most] = [min(known), max(known)];
  const [floor, ceiling] = rangeOf(metric);
  // What a run really gave is in range: memory passes 100% of its limit in the moment before a kill.
  const interval =
    metric?.unit === "flag"
      ? wilsonInterval(known.filter((value) => value === 1).length, known.length)
      : tInterval(known, Math.min(floor, least), Math.max(ceiling, most));
  return {
    mean: interval.mean,
    low: interval.low,
    high: interval.high,
    min: least,
    max: most,
    n: known.length,
    values,
  };
}

/** An estimate without its runs. */
export function intervalOf(values: Sample, fullName: string = ""): Interval {
  const { mean, low, high } = estimate(values, fullName);
  return { mean, low, high };
}

/** `values` minus `base`, run by run, over the runs in which both had a value. */
export function pairedDifference(values: Sample, base: Sample, fullName: string = ""): Interval {
  const differences: number[] = [];
  for (const [run, value] of values.entries()) {
    const other = base[run] ?? null;
    if (value !== null && other !== null) differences.push(value - other);
  }
  const [floor, ceiling] = rangeOf(metricNamed(fullName));
  const span = differences.reduce((most, difference) => Math.max(most, Math.abs(difference)), ceiling - floor);
  return tInterval(differences, -span, span);
}

/** Whether a difference is more than noise. One run gives no interval, and so shows nothing. */
export function excludesZero({ low, high }: Interval): boolean {
  return low !== null && high !== null && (low > 0 || high < 0);
}
