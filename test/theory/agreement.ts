import { mean, sampleStandardDeviation } from "simple-statistics";
import { expect } from "vitest";

export const RUNS = 16;
/** Percentiles are kept in sketches that are this exact. */
export const SKETCH_ERROR = 0.01;

export function estimateOf(sample) {
  return { mean: mean(sample), error: sampleStandardDeviation(sample) / Math.sqrt(sample.length) };
}

/**
 * A right model misses by four standard errors about once in 1,000 seeds. `expected` is a number, or a second model's
 * estimate. `bias` is the share by which `expected` itself is known to be inexact. A noisy estimate would agree with
 * anything, so its error is bounded too. `AGREEMENT=1 npx vitest run test/theory` prints every comparison.
 */
export function expectAgreement(what, simulated, expected, bias = 0) {
  const { mean: target, error: targetError } = typeof expected === "number" ? { mean: expected, error: 0 } : expected;
  const error = Math.hypot(simulated.error, targetError);
  const percent = (value) => `${((100 * value) / target).toFixed(2)}%`;
  const figures = [target, simulated.mean].map((value) => Number(value.toPrecision(5)));
  const line = `${what}: expected ${figures[0]}, simulated ${figures[1]}, off by ${percent(simulated.mean - target)}, standard error ${percent(error)}`;
  if (process.env.AGREEMENT) process.stdout.write(`${line}\n`);
  expect.soft(Math.abs(simulated.mean - target), line).toBeLessThanOrEqual(4 * error + (bias + 1e-9) * target);
  expect.soft(error, line).toBeLessThanOrEqual(0.03 * target);
}

/** The estimate of one count as a share of another that hardly varies. */
export function per({ mean, error }, total) {
  return { mean: mean / total, error: error / total };
}

/** One client, `web`, that calls one service, `api`. */
export function oneService(duration, client, service, rest = {}) {
  const clients = { web: { call: "api", ...client } };
  return { duration: `${duration + 10}s`, warmup: "10s", clients, services: { api: service }, ...rest };
}

export const exponential = (ms) => ({ exponential: `${ms}ms` });
