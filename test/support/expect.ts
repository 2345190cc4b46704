import { expect } from "vitest";

/** Both ends are allowed. */
export function expectBetween(value, low, high) {
  expect(value).toBeGreaterThanOrEqual(low);
  expect(value).toBeLessThanOrEqual(high);
}

/** A count of `trials` that each have this `chance` is within four standard errors of its mean. */
export function expectBinomial(count, trials, chance) {
  const slack = 4 * Math.sqrt(trials * chance * (1 - chance));
  expectBetween(count, trials * chance - slack, trials * chance + slack);
}
