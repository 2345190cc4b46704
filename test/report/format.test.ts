import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  formatAgainst,
  formatDifference,
  formatInterval,
  formatMetric,
  formatShare,
  formatValue,
} from "../../analysis/report/format.js";
import { ValuePool, valueIn } from "../../analysis/report/page-data/pool.js";

const SEEDED = { seed: 1, numRuns: 2000 };

test.each([
  [1, "100%"],
  [0.99996, "99.996%"],
  [0.9953, "99.53%"],
  [0.87654, "87.7%"],
  [0.00004, "0.004%"],
  [0, "0%"],
])("a share of %d reads %s", (share, text) => {
  expect(formatShare(share)).toBe(text);
});

test("one failure, or one success, among any number of requests still shows", async () => {
  const property = fc.property(fc.integer({ min: 2, max: 1e11 }), (requests) => {
    expect(Number.parseFloat(formatShare(1 - 1 / requests))).toBeLessThan(100);
    expect(Number.parseFloat(formatShare(1 / requests))).toBeGreaterThan(0);
  });
  await fc.assert(property, SEEDED);
});

test.each([
  ["a.failed", 0.001, "0.001"],
  ["a.requests", 1234567.8, "1,234,568"],
  ["a.p99_ms", 999.7, "1 s"],
  ["a.p99_ms", 12.345, "12.3 ms"],
  ["a.recovery_s", 900, "15 min"],
  ["a.lead_s", -30, "-30 s"],
  ["a.goodput", 26, "26/s"],
  ["a.memory_max_bytes", 1.5 * 2 ** 30, "1.5 GiB"],
  ["a.p99_ms", null, "–"],
  ["a.p99_ms", Number.NaN, "–"],
])("%s of %d reads %s", (metric, value, text) => {
  expect(formatMetric(metric, value)).toBe(text);
});

test("a value that misses its objective never reads the same as the objective", () => {
  expect(formatAgainst(0.99496, 0.995, "share")).toBe("99.496%");
  expect(formatAgainst(5001, 5000, "ms")).toBe("5.001 s");
  expect(formatAgainst(5000, 5000, "ms")).toBe("5 s");
});

test("an interval stands beside its mean, and a difference of shares is in points", () => {
  expect(formatInterval({ mean: 0.5, low: 0.4, high: 0.6 }, "share")).toBe("50% (40% to 60%)");
  expect(formatInterval({ mean: 0.5, low: null, high: null }, "share")).toBe("50%");
  expect(formatDifference({ mean: 0.02, low: -0.01, high: 0.05 }, "share")).toBe("+2 pt (-1 pt to +5 pt)");
});

test("a value packed into the page reads as it would have unpacked", async () => {
  const packed = (value, unit) => {
    const pool = new ValuePool();
    pool.add(Float64Array.of(7, 7));
    const offset = pool.add(Float64Array.of(value), unit === "share");
    return formatValue(valueIn(pool.bytes(), offset), unit);
  };
  const shares = fc.integer({ min: 0, max: 1e6 }).map((millionths) => [millionths / 1e6, "share"]);
  const rates = fc
    .tuple(fc.integer({ min: 0, max: 99_999 }), fc.integer({ min: -7, max: 2 }))
    .map(([digits, power]) => [digits * 10 ** power, "per_s"]);
  await fc.assert(
    fc.property(fc.oneof(shares, rates), ([value, unit]) => packed(value, unit) === formatValue(value, unit)),
    SEEDED,
  );
  expect(packed(Number.NaN, "ms")).toBe("–");
  expect(packed(1 - 1e-10, "share")).not.toBe("100%");
});
