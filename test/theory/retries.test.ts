import { range } from "d3-array";
import seedrandom from "seedrandom";
import { describe, expect, test } from "vitest";
import { estimatesOf, metricsOf, runOf } from "../support/scenarios.js";
import { estimateOf, expectAgreement, exponential, oneService, RUNS, SKETCH_ERROR } from "./agreement.js";

const simulated = (...parts) => estimatesOf(oneService(...parts), RUNS);

test.each([
  [0.2, 2],
  [0.5, 4],
])("if an attempt fails with chance %f, %i attempts succeed with 1 - p^n", (p, attempts) => {
  const metric = simulated(20, { rate: "200/s", retry: { attempts } }, { time: "1ms", error_rate: p });
  expectAgreement(`${attempts} attempts at p = ${p}, success`, metric("web.success_rate"), 1 - p ** attempts);
  expectAgreement(`${attempts} attempts at p = ${p}, load`, metric("web.retry_factor"), (1 - p ** attempts) / (1 - p));
});

test("each attempt that times out draws its own time", () => {
  const metric = simulated(20, { rate: "200/s", timeout: "10ms", retry: { attempts: 3 } }, { time: exponential(10) });
  expectAgreement("3 attempts against a timeout, success", metric("web.success_rate"), 1 - Math.exp(-3));
  // With no memory, giving up and starting again changes nothing: it is one exponential time, cut at 30 ms.
  expectAgreement("3 attempts against a timeout, mean", metric("web.mean_ms"), 10 - 30 / Math.expm1(3));
});

test.each([0.1, 0.5])("in a total outage a budget of ratio %f gives a retry factor of 1 + r", (ratio) => {
  const retry = { attempts: 5, backoff: "10ms", budget: { ratio, burst: 10 } };
  const metric = simulated(20, { rate: "200/s", retry }, { time: "1ms", error_rate: 1 });
  expectAgreement(`budget of ${ratio} in an outage`, metric("web.retry_factor"), 1 + ratio);
});

// The model of Marc Brooker's "Fixing retries with token buckets and circuit breakers", as a second program gives it.
test.each([
  [0.2, 0.907, 1.135],
  [0.5, 0.573, 1.142],
])("100 clients with a bucket of 5 each, at p = %f, succeed with %f at a load of %f", (p, success, load) => {
  const client = { rate: "1000/s", count: 100, retry: { attempts: 100, budget: { ratio: 0.1, burst: 5 } } };
  const metric = simulated(0, client, { time: exponential(20), error_rate: p }, { warmup: 0 });
  // That program needs more than one token to retry, and we need one: a tenth of a token in 100 calls. It also rounds.
  const bias = 0.001 + 0.0005;
  expectAgreement(`token buckets at p = ${p}, success`, metric("web.success_rate"), success, bias / success);
  expectAgreement(`token buckets at p = ${p}, load`, metric("web.retry_factor"), load, bias / load);
});

test.each([1.1, 2, 4])("adaptive throttling with k = %f sends k times what is accepted", (k) => {
  const client = { rate: "300/s", breaker: { type: "adaptive", k, window: "10s" } };
  const api = { time: "1ms", rate_limit: { rate: "50/s", burst: 20, nodelay: true } };
  const ratios = range(RUNS).map((seed) => {
    const metrics = metricsOf(oneService(50, client, api), { warmup: "30s" }, seed);
    return metrics["api.received"] / metrics["web.ok"];
  });
  // The formula's `+ 1` adds one request to each window's 500 accepted.
  expectAgreement(`adaptive throttling, k = ${k}`, estimateOf(ratios), k + 1 / 500);
});

test("a hedged call is slow only if both copies are", () => {
  const metric = simulated(50, { rate: "200/s", hedge: { after: "20ms" } }, { time: exponential(10) });
  const hedged = Math.exp(-2);
  expectAgreement("hedging, load", metric("web.retry_factor"), 1 + hedged);
  expectAgreement("hedging, mean", metric("web.mean_ms"), 10 - 5 * hedged);
  expectAgreement("hedging, p99", metric("web.p99_ms"), (20 + 10 * Math.log(100)) / 2, SKETCH_ERROR);
});

// The thought experiment of Bronson and others, "Metastable Failures in Distributed Systems" (HotOS 2021).
describe("after a 10 s outage of a database that serves 300/s, with a timeout of 1 s", () => {
  const storm = (perS, attempts, seconds) => ({
    duration: `${seconds}s`,
    interval: "1s",
    clients: { web: { call: "db", rate: `${perS}/s`, timeout: "1s", retry: { attempts } } },
    services: { db: { workers: 1, time: exponential(1000 / 300) } },
    events: [{ at: "5s", for: "10s", do: "pause" }],
  });

  /** A second model: in one FIFO queue, an attempt's end is known when it arrives. */
  function failuresByRecurrence(perS, attempts, seconds, seed) {
    const random = seedrandom.xor4096(`storm ${seed}`);
    const gap = (rate) => -Math.log(1 - random()) / rate;
    const retries = [];
    let [arrival, free, failed] = [gap(perS), 0, 0];
    while (arrival < seconds + 1) {
      const isRetry = retries[0] < arrival;
      const at = isRetry ? retries.shift() : arrival;
      if (!isRetry) arrival += gap(perS);
      const start = Math.max(at >= 5 && at < 15 ? 15 : at, free);
      free = start + gap(300);
      if (start < 5 && free >= 5) free += 10;
      if (free <= at + 1) continue;
      if (isRetry || attempts === 1) failed++;
      else retries.push(at + 1);
    }
    return failed;
  }

  test.each([280, 160])("%i/s with one retry never recovers, and the load stays doubled", (perS) => {
    const { timeline, metrics } = runOf(storm(perS, 2, 120));
    const later = (name) => [...timeline.series[name].slice(20)];
    expect(Math.max(...later("web.goodput"))).toBe(0);
    expect(metrics["web.recovered"]).toBe(0);
    expectAgreement(`retry storm at ${perS}/s, attempts`, estimateOf(later("web.attempts")), 2 * perS);
  });

  test.each([
    [140, 2, 220, 36],
    [100, 2, 80, RUNS],
    [280, 1, 230, RUNS],
  ])(
    "%i/s with `attempts: %i` recovers, with as many failures as in a second model",
    (perS, attempts, seconds, runs) => {
      const metric = estimatesOf(storm(perS, attempts, seconds), runs);
      const expected = estimateOf(range(200).map((seed) => failuresByRecurrence(perS, attempts, seconds, seed)));
      expect(metric("web.recovered").mean).toBeGreaterThan(0.9);
      expectAgreement(`retry storm at ${perS}/s, ${attempts} attempts, failures`, metric("web.failed"), expected);
    },
  );
});
