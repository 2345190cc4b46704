import { expect, test } from "vitest";
import { estimatesOf, metricsOf, runOf } from "../support/scenarios.js";
import { estimateOf, expectAgreement, exponential, oneService, RUNS } from "./agreement.js";
import { rootOf } from "./formulas.js";

const STEADY = { rate: "100/s", arrivals: "even" };
const fromStart = (seconds, ...parts) => ({ ...oneService(0, ...parts), warmup: 0, duration: `${seconds}s` });

test("a total outage breaks a latency objective, however fast the failures are", () => {
  const rest = { events: [{ at: 0, do: "crash" }], slo: ["web.p99 < 5s", "web.p50 < 5s", "web.mean < 5s"] };
  const { metrics, objectives } = runOf(fromStart(10, STEADY, { time: "1ms" }, rest));
  expect(metrics).toMatchObject({ "web.success_rate": 0, "web.p99_ms": null, "web.mean_ms": null });
  expect(objectives.map(({ holds }) => holds)).toEqual([false, false, false]);
});

test("2% of failures break an objective on the 99th percentile, and not one on the 95th", () => {
  const rest = { events: [{ at: "50s", for: "2s", do: "errors" }], slo: ["web.p99 < 5s", "web.p95 < 5s"] };
  const { metrics, objectives } = runOf(fromStart(100, STEADY, { time: "1ms" }, rest));
  expect(metrics["web.failed"]).toBe(200);
  expect(objectives.map(({ holds }) => holds)).toEqual([false, true]);
});

test.each(["blackhole", "hang", "pause"])("requests sent into a %s with no timeout are unfinished", (fault) => {
  const rest = { events: [{ at: "5005ms", do: fault }], drain: "5s" };
  const metrics = metricsOf(fromStart(10, { ...STEADY, at: "1ms" }, { time: "0.001ms" }, rest));
  // Where the first of the evenly spaced requests falls decides the side of one.
  expect(Math.abs(metrics["web.failed.unfinished"] - 500)).toBeLessThanOrEqual(1);
  expect(metrics["web.ok"] + metrics["web.failed.unfinished"]).toBe(metrics["web.requests"]);
});

test("requests still queued at the end are followed until they are answered", () => {
  // At 150/s against 100/s, the request that comes at t waits t / 2.
  const metrics = metricsOf(fromStart(100, { ...STEADY, rate: "150/s" }, { workers: 1, time: "10ms" }));
  expect(metrics["web.success_rate"]).toBe(1);
  expect(Math.abs(metrics["web.mean_ms"] - 25_000)).toBeLessThan(20);
  expect(Math.abs(metrics["web.max_ms"] - 50_000)).toBeLessThan(20);
});

test("on an overloaded core the last requests still compete with those that come after the end", () => {
  // In a fluid the crowd grows by `growth` a service time, and a request that comes at t leaves at t * e^growth.
  const growth = rootOf((each) => each - 1.5 * (1 - Math.exp(-each)), 0.1, 2);
  const metric = estimatesOf(fromStart(60, { rate: "150/s" }, { steps: [{ cpu: "10ms" }] }), RUNS);
  expectAgreement("overloaded core, mean", metric("web.mean_ms"), 30_000 * Math.expm1(growth));
});

test("an overloaded LIFO queue fails as many in the run's last seconds as in its middle", () => {
  const api = { workers: 1, time: exponential(10), queue: { order: "lifo" } };
  const written = { ...fromStart(20, { rate: "200/s", timeout: "10s" }, api), interval: "5s" };
  const lastRates = Array.from(
    { length: RUNS },
    (_, seed) => runOf(written, {}, seed).timeline.series["web.success_rate"][3],
  );
  expectAgreement("overloaded LIFO queue, success at the end", estimateOf(lastRates), 0.5);
});
