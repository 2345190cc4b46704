import { describe, expect, test } from "vitest";
import { expectBetween, expectBinomial } from "../support/expect.js";
import { metricsOf } from "../support/scenarios.js";
import { changesOf, steady, timesOf, trace } from "../support/trace.js";

const quick = { time: "10ms" };
const users = (count, keys) => ({ arrivals: undefined, users: count, ...keys });

describe("open load", () => {
  test("even arrivals bring exactly the rate, and `load` multiplies it", () => {
    expect(changesOf(steady({ rate: "20/s" }, quick), "web.requests")).toEqual([[0, 20]]);
    expect(changesOf(steady({ rate: "20/s" }, quick, { load: 1.5 }), "web.requests")).toEqual([[0, 30]]);
  });

  test("stages follow one another, a ramp starts from the rate before, and the last rate holds", () => {
    const rate = [
      { rate: "20/s", for: "10s" },
      { ramp_to: "60/s", for: "20s" },
      { rate: 0, for: "10s" },
      { rate: "5/s", for: "10s" },
    ];
    expect(changesOf(steady({ rate }, quick, { interval: "10s" }), "web.requests")).toEqual([
      [0, 200],
      [10, 300],
      [20, 500],
      [30, 0],
      [40, 50],
    ]);
  });

  test("a first ramp starts from 0, and where it ends the rate stays", () => {
    const run = steady({ rate: [{ ramp_to: "40/s", for: "20s" }] }, quick, { interval: "10s", load: 2 });
    expect(changesOf(run, "web.requests")).toEqual([
      [0, 200],
      [10, 600],
      [20, 800],
    ]);
  });

  test("`at` delays the stages, and `for` cuts them off, in mid-ramp too", () => {
    const run = steady({ rate: [{ ramp_to: "40/s", for: "20s" }], at: "30s", for: "10s" }, quick, { interval: "10s" });
    expect(changesOf(run, "web.requests")).toEqual([
      [0, 0],
      [30, 100],
      [40, 0],
    ]);
  });

  test("it does not slow down when the service does", () => {
    expect(steady({ rate: "10/s", timeout: "1s" }, { time: "1h" }).metrics["web.requests"]).toBe(1000);
  });

  test("arrivals are Poisson by default: a second is empty with chance e^-rate", () => {
    const run = steady({ rate: "1/s", arrivals: undefined }, quick, { duration: "3000s", interval: "1s" });
    expectBinomial(3000 - timesOf(run, "web.requests").length, 3000, Math.exp(-1));
  });
});

describe("closed load", () => {
  test("each user thinks first, then waits for the outcome", () => {
    // The first thinks are 100%, 38% and 76% of 4 s.
    const run = steady(users(3, { think: "4s" }), { time: "1s" }, { duration: "20s" });
    expect(timesOf(run, "web.requests")).toEqual(
      [0, 5, 10, 15].flatMap((roundS) => [1, 3, 4].map((firstS) => roundS + firstS)),
    );
    expect(run.metrics["web.requests"]).toBe(12);
  });

  test("a light `load` leaves one user, and none leaves none", () => {
    const requestsAt = (load) => steady(users(3), { time: "1s" }, { duration: "10s", load }).metrics["web.requests"];
    expect([0.1, 0].map(requestsAt)).toEqual([10, 0]);
  });

  test("`load` multiplies the users, and `at` and `for` bound them", () => {
    const run = steady(users(2, { at: "10s", for: "3s" }), { time: "1s" }, { load: 2.5 });
    expect(changesOf(run, "web.requests")).toEqual([
      [0, 0],
      [10, 5],
      [13, 0],
    ]);
  });

  test("a user goes on after a failure, and waits through its retries", () => {
    const web = users(1, { timeout: "1s", retry: { attempts: 2 } });
    expect(steady(web, { time: "1h" }).metrics).toMatchObject({ "web.requests": 50, "web.failed.timeout": 50 });
  });

  test("a user whose requests take no time sends one a millisecond", () => {
    expect(steady(users(1), {}, { duration: "2s" }).metrics["web.requests"]).toBe(2000);
  });
});

describe("`count`", () => {
  const broken = { time: "1ms", error_rate: 1 };

  test.each([1, 4])("%i processes share the load, and each must find out for itself with its own breaker", (count) => {
    const web = { rate: "10/s", count, breaker: { type: "consecutive", failures: 5, open_for: "1h" } };
    expect(steady(web, broken).metrics).toMatchObject({
      "web.requests": 1000,
      "web.breaker_opens": count,
      "api.received": 5 * count,
    });
  });

  test.each([{ arrivals: "poisson", rate: "10/s" }, users(6, { think: "1s" })])(
    "each has its own retry budget (%o)",
    (load) => {
      const { metrics } = steady({ ...load, count: 3, retry: { attempts: 2, budget: { ratio: 0, burst: 4 } } }, broken);
      expect(metrics["web.attempts"] - metrics["web.requests"]).toBe(12);
    },
  );
});

describe("what a request carries", () => {
  test("`size` multiplies `cpu` steps and `per_request` memory, and not waits or leaks", () => {
    const api = { steps: [{ cpu: "100ms" }, { wait: "10ms" }], memory: { per_request: "100B", leak: "7B" } };
    const { outcomes, metrics } = trace(api, [{ atMs: 0, size: 3 }]);
    expect(outcomes).toEqual(["ok 310"]);
    expect(metrics["api.memory_max_bytes"]).toBe(307);
  });

  test("a big request is as big on every retry", () => {
    const size = {
      mix: [
        { share: 0.7, value: 1 },
        { share: 0.3, value: 10 },
      ],
    };
    const web = { rate: "20/s", size, timeout: "50ms", retry: { attempts: 3 } };
    const { metrics } = steady(web, { cores: 100, steps: [{ cpu: "10ms" }] });
    expectBinomial(metrics["web.failed.timeout"], 2000, 0.3);
    expect(metrics["web.attempts"]).toBe(2000 + 2 * metrics["web.failed"]);
  });

  test("downstream calls inherit size and priority", () => {
    const db = { workers: 1, queue: { order: "priority" }, steps: [{ cpu: "100ms" }] };
    const requests = [{ atMs: 0, size: 2 }, 10, { atMs: 20, priority: 1 }];
    expect(trace({ steps: [{ call: "db" }] }, requests, { services: { db } }).outcomes).toEqual([
      "ok 200",
      "ok 390",
      "ok 280",
    ]);
  });

  test("downstream calls inherit the key: a cache two hops down misses once for each", () => {
    const services = { db: { time: "1ms", proxy: { cache: { valid: "1h" } } } };
    const { metrics } = steady({ rate: "20/s", keys: { count: 7 } }, { steps: [{ call: "db" }] }, { services });
    expect(metrics["db.received"]).toBe(7);
  });

  test.each([
    [0, 1 / 4],
    [1, 1 / (1 + 1 / 2 + 1 / 3 + 1 / 4)],
    [2, 1 / (1 + 1 / 4 + 1 / 9 + 1 / 16)],
  ])("with `zipf` of %i, the commonest of 4 keys has the share %f", (zipf, share) => {
    // The cache holds that key alone, and nothing else can get in, since every miss fails.
    const web = {
      rate: "50/s",
      keys: { count: 4, zipf },
      cache: { valid: "300d", inactive: "1h", max_entries: 1, warm: true },
    };
    expectBinomial(steady(web, { error_rate: 1 }).metrics["web.ok"], 5000, share);
  });

  test("a request that is not idempotent bypasses a cache further down", () => {
    const api = { steps: [{ call: "db", cache: { valid: "1h" } }] };
    const { metrics } = steady({ rate: "1/s", keys: { count: 1 }, idempotent: false }, api, {
      services: { db: quick },
    });
    expect(metrics).toMatchObject({ "db.received": 100, "api.db.cache_hit_rate": null });
  });
});

describe("variants of a run meet the same requests", () => {
  const web = { rate: "30/s", arrivals: "poisson", size: { p50: 1, p99: 4 } };
  const api = { cores: 1000, steps: [{ cpu: { exponential: "50ms" } }], error_rate: 0.2 };

  test("at the same times, whatever becomes of them and whoever else calls", () => {
    const other = { clients: { batch: { call: "api", rate: "9/s" } } };
    const crowded = steady({ ...web, timeout: "80ms", retry: { attempts: 3 } }, { ...api, workers: 1 }, other);
    expect(crowded.timeline.series["web.requests"]).toEqual(steady(web, api).timeline.series["web.requests"]);
  });

  test("with the same sizes, times and errors, however many were dropped before", () => {
    const outage = { events: [{ do: "crash", at: "10s", for: "20s" }] };
    const [calm, hit] = [{}, outage].map((rest) => steady(web, api, { warmup: "40s", ...rest }).metrics);
    expect(hit["web.failed.error"]).toBe(calm["web.failed.error"]);
    expect(hit["web.mean_ms"]).toBeCloseTo(calm["web.mean_ms"], 5);
  });

  test("and another seed meets other requests", () => {
    const counts = [1, 2].map((seed) => steady(web, api, { seed }).timeline.series["web.requests"]);
    // Two independent Poisson counts with mean 30 agree with chance 0.05.
    expectBetween(counts[0].filter((count, second) => count === counts[1][second]).length, 0, 15);
  });
});

test("users with one fixed think do not all send at once", () => {
  // 1,000 users in a minute come about 60 ms apart, so four workers of 100 ms keep none waiting.
  const metrics = metricsOf({
    duration: "3m",
    clients: { web: { call: "api", users: 1000, think: "60s" } },
    services: { api: { time: "100ms", workers: 4 } },
  });
  expect(metrics["web.p99_ms"]).toBeCloseTo(100, 0);
});
