import { type Distribution, meanOf } from "../../sim/kernel/distribution.js";

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** The first of `items` with the greatest score. */
export function greatest<T>(items: T[], scoreOf: (item: T) => number): T {
  return items.reduce((best, item) => (exceeds(scoreOf(item), scoreOf(best)) ? item : best));
}

/** `a > b`, by more than the noise of a few products: 6,000 * 1.4 must not pass 8,400. */
export function exceeds(a: number, b: number): boolean {
  return a > b + 1e-7 * Math.abs(b);
}

/** Rounds up, but not for that noise. */
export function roundUp(value: number): number {
  return Math.ceil(value * (1 - 1e-7));
}

const means = new WeakMap<Distribution, number>();

/** The mean of a curve through percentiles is an integral, and the same steps are walked at many moments. */
export function mean(distribution: Distribution): number {
  return means.getOrInsertComputed(distribution, meanOf);
}
