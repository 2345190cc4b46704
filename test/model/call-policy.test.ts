import { describe, expect, test } from "vitest";
import { expectBetween, expectBinomial } from "../support/expect.js";
import { changesOf, steady, timesOf, trace } from "../support/trace.js";

const failing = { time: "100ms", error_rate: 1 };
const stuck = { time: "1h" };
const one = (api, policy, rest) => trace(api, [{ atMs: 0, ...policy }], rest);

test("nothing is on unless the file says so", () => {
  expect(one({ time: "10m" }).outcomes).toEqual(["ok 600000"]);
  expect(one(failing).metrics).toMatchObject({ "r0.attempts": 1, "api.received": 1 });
  expect(steady({ rate: "100/s" }, { time: "50s" }).metrics).toMatchObject({ "web.ok": 10_000, "web.max_ms": 50_000 });
});

describe("timeouts", () => {
  test("`timeout` is for one attempt, from either side of it", () => {
    expect(one({ time: "999ms" }, { timeout: "1s" }).outcomes).toEqual(["ok 999"]);
    expect(one({ time: "1001ms" }, { timeout: "1s", retry: { attempts: 3 } }).outcomes).toEqual(["timeout 3000"]);
  });

  test("`deadline` cuts an attempt short, and is not retried", () => {
    const { outcomes, metrics } = one(stuck, { timeout: "1s", deadline: "2500ms", retry: { attempts: 9 } });
    expect([outcomes[0], metrics["r0.attempts"]]).toEqual(["timeout 2500", 3]);
  });

  test("`deadline` cuts a back-off short", () => {
    const { outcomes, metrics } = one(failing, { deadline: "2s", retry: { attempts: 9, backoff: "5s" } });
    expect([outcomes[0], metrics["api.received"]]).toEqual(["timeout 2000", 1]);
  });

  test("with both and no retry, the shorter ends the call", () => {
    expect(one(stuck, { timeout: "1s", deadline: "2s" }).outcomes).toEqual(["timeout 1000"]);
    expect(one(stuck, { timeout: "2s", deadline: "1s" }).outcomes).toEqual(["timeout 1000"]);
  });
});

describe("retries", () => {
  test.each([
    [{}, [0, 1, 3, 7, 15]],
    [{ multiplier: 3 }, [0, 1, 4, 13, 40]],
    [{ multiplier: 1 }, [0, 1, 2, 3, 4]],
    [{ max_backoff: "3s" }, [0, 1, 3, 6, 9]],
  ])("with a back-off of 1s and %o, attempts begin at %j s", (keys, seconds) => {
    expect(timesOf(one({ error_rate: 1 }, { retry: { attempts: 5, backoff: "1s", ...keys } }), "api.received")).toEqual(
      seconds,
    );
  });

  test.each([
    ["none", 1000, 1000],
    ["full", 0, 1000],
    ["equal", 500, 1000],
    ["decorrelated", 1000, 3000],
  ])("with jitter `%s` the first wait is even from %i to %i ms", (jitter, lowMs, highMs) => {
    const { metrics } = steady({ rate: "40/s", retry: { attempts: 2, backoff: "1s", jitter } }, { error_rate: 1 });
    for (const [name, share] of [
      ["web.failed_p50_ms", 0.5],
      ["web.failed_p99_ms", 0.99],
    ]) {
      const expectedMs = lowMs + share * (highMs - lowMs);
      const slackMs = 4 * (highMs - lowMs) * Math.sqrt((share * (1 - share)) / 4000) + 0.01 * expectedMs;
      expectBetween(metrics[name], expectedMs - slackMs, expectedMs + slackMs);
    }
  });

  test("latency runs from the first attempt's start, and a success ends the retries", () => {
    const api = { time: "100ms", instances: [{ values: { error_rate: 1 } }, {}] };
    const { outcomes, metrics } = one(api, { retry: { attempts: 5, backoff: "1s" } });
    expect(outcomes).toEqual(["ok 1200"]);
    expect(metrics).toMatchObject({ "r0.attempts": 2, "r0.retry_factor": 2, "r0.failed": 0 });
  });

  test("a failure has its last attempt's cause", () => {
    const api = { instances: [{ values: stuck }, { values: failing }] };
    expect(one(api, { timeout: "1s", retry: { attempts: 2 } }).outcomes).toEqual(["error 1100"]);
    expect(one(api, { timeout: "1s", retry: { attempts: 3 } }).outcomes).toEqual(["timeout 2100"]);
  });

  test.each([
    [["error"], 3],
    [[503], 3],
    [[500, "timeout"], 1],
  ])("`on: %j` gives an error with status 503 %i attempts", (on, attempts) => {
    expect(one({ ...failing, status: 503 }, { retry: { attempts: 3, on } }).metrics["r0.attempts"]).toBe(attempts);
  });

  test("a policy sees only its own hop, and the report sees the root cause", () => {
    const api = { status: 502, steps: [{ call: "db", timeout: "1s" }] };
    const outcomeOn = (on) => one(api, { retry: { attempts: 2, on } }, { services: { db: stuck } }).outcomes[0];
    expect([["timeout"], ["error"], [502]].map(outcomeOn)).toEqual(["timeout 1000", "timeout 2000", "timeout 2000"]);
  });

  test("a budget starts full, and then earns its ratio", () => {
    const { metrics } = steady({ rate: "1/s", retry: { attempts: 2, budget: { ratio: "25%", burst: 5 } } }, failing);
    // The first call finds the budget full, so 99 calls earn.
    expect(metrics["web.attempts"]).toBe(100 + Math.floor(5 + 99 * 0.25));
  });
});

describe("breakers", () => {
  const breaker = { type: "consecutive", failures: 2, open_for: "10s" };

  test("it sees every attempt, a refusal is an attempt, and `breaker_open` is not retried", () => {
    const { outcomes, metrics } = one(failing, { breaker, retry: { attempts: 9 } });
    expect(outcomes).toEqual(["breaker_open 200"]);
    expect(metrics).toMatchObject({ "r0.attempts": 3, "api.received": 2 });
  });

  test("`breaker_open` is retried if `on` says so", () => {
    const retry = { attempts: 4, backoff: "6s", multiplier: 1, on: ["error", "breaker_open"] };
    expect(timesOf(one(failing, { breaker, retry }), "api.received")).toEqual([0, 6, 18]);
  });

  test("it counts timeouts, and covers the whole target", () => {
    const api = { time: "10ms", instances: [{ count: 2, values: stuck }, {}] };
    const { metrics } = steady({ rate: "1/s", timeout: "100ms", breaker: { ...breaker, open_for: "1h" } }, api);
    expect(metrics).toMatchObject({ "web.failed.timeout": 2, "web.failed.breaker_open": 98, "api[2].received": 0 });
  });

  test("an attempt that the deadline cuts short is not recorded", () => {
    expect(steady({ rate: "1/s", deadline: "100ms", breaker }, stuck).metrics).toMatchObject({
      "web.failed.timeout": 100,
      "web.breaker_opens": 0,
    });
  });

  test("it is open from the failure that trips it until a trial has succeeded", () => {
    // It opens at 1.6 s. The first request from 11.6 s on is at 12.5 s, and ends at 12.6 s.
    const { metrics } = steady(
      { rate: "1/s", breaker },
      { time: "100ms" },
      { events: [{ do: "errors", at: 0, for: "5s" }] },
    );
    expect(metrics).toMatchObject({ "web.failed.error": 2, "web.failed.breaker_open": 10, "web.breaker_opens": 1 });
    expect(metrics["web.breaker_open_s"]).toBeCloseTo(11);
  });

  test("on a step each instance has its own, and `breaker_open_s` is their average", () => {
    const api = { instances: 2, steps: [{ call: "db", breaker: { ...breaker, open_for: "1h" } }] };
    const { metrics } = steady({ rate: "1/s" }, api, { services: { db: failing } });
    // They open at 2.6 s and 3.6 s.
    expect(metrics).toMatchObject({ "db.received": 4, "api.db.breaker_opens": 2, "web.failed.breaker_open": 96 });
    expect(metrics["api.db.breaker_open_s"]).toBeCloseTo(100 - 3.1);
  });

  test("a restart forgets it", () => {
    const api = { steps: [{ call: "db", breaker: { ...breaker, open_for: "1h" } }] };
    const events = [{ do: "crash", service: "api", at: "50s", for: "1s" }];
    expect(timesOf(steady({ rate: "1/s" }, api, { services: { db: failing }, events }), "db.received")).toEqual([
      0, 1, 51, 52,
    ]);
  });

  test("a rate breaker opens on slow successes", () => {
    const rate = { type: "rate", window: 4, slow_after: "200ms", slow_threshold: "50%", open_for: "1h" };
    const okAt = (time) => steady({ rate: "1/s", breaker: rate }, { time }).metrics["web.ok"];
    expect(["199ms", "201ms"].map(okAt)).toEqual([100, 4]);
  });

  test("the adaptive breaker counts a call when it ends, so it does not throttle a slow, healthy service", () => {
    expect(steady({ rate: "20/s", breaker: { type: "adaptive", k: 1.1 } }, { time: "30s" }).metrics["web.failed"]).toBe(
      0,
    );
  });
});

describe("fallbacks", () => {
  const services = { spare: { time: "30ms" } };

  test("`default` answers when all else has failed, and counts as degraded", () => {
    const { outcomes, metrics } = one(failing, { retry: { attempts: 3 }, fallback: "default" });
    expect(outcomes).toEqual(["fallback 300"]);
    expect(metrics).toMatchObject({ "r0.ok": 1, "r0.degraded": 1, "r0.degraded_rate": 1, "r0.success_rate": 1 });
  });

  test("a success never reaches it", () => {
    const { outcomes, metrics } = one({ time: "5ms" }, { fallback: { call: "spare" } }, { services });
    expect([outcomes[0], metrics["spare.received"]]).toEqual(["ok 5", 0]);
  });

  test("a fallback call comes after the deadline, and has no policy of its own", () => {
    const policy = { deadline: "10ms", timeout: "20ms", retry: { attempts: 2 }, fallback: { call: "spare" } };
    expect(one(stuck, policy, { services }).outcomes).toEqual(["fallback 40"]);
    expect(one(stuck, policy, { services: { spare: failing } }).outcomes).toEqual(["error 110"]);
  });

  test("a degraded step makes the whole answer degraded", () => {
    const api = { steps: [{ call: "db", fallback: "default" }, { call: "spare" }] };
    const { outcomes, metrics } = one(api, {}, { services: { db: failing, ...services } });
    expect(outcomes).toEqual(["fallback 130"]);
    expect(metrics).toMatchObject({ "api.db.degraded": 1, "api.spare.degraded": 0 });
  });
});

describe("a caller's cache", () => {
  const cached = (cache, keys) => ({ rate: "1/s", keys: { count: 1 }, cache, ...keys });
  const api = { time: "100ms" };

  test("an entry is fresh for `valid` from its answer, and a hit makes no attempt", () => {
    const run = steady(cached({ valid: "9500ms" }), api);
    expect(timesOf(run, "api.received")).toEqual([0, 10, 20, 30, 40, 50, 60, 70, 80, 90]);
    expect(run.metrics).toMatchObject({
      "web.attempts": 10,
      "web.cache_hit_rate": 0.9,
      "api.cache_hit_rate": 0.9,
      "web.degraded": 0,
    });
    expect(run.metrics["web.data_age_p99_s"]).toBeCloseTo(8.9);
  });

  test("each process has its own", () => {
    expect(steady(cached({ valid: "1h" }, { count: 3 }), api).metrics["api.received"]).toBe(3);
  });

  test("`inactive` drops a fresh entry that nobody asks for", () => {
    const missesWith = (inactive) => steady(cached({ valid: "1h", inactive }), api).metrics["api.received"];
    expect(["800ms", "1200ms"].map(missesWith)).toEqual([100, 1]);
  });

  test("with room for 2 of 8 equally common keys, a quarter of look-ups hit", () => {
    const { metrics } = steady(cached({ valid: "1h", max_entries: 2 }, { rate: "40/s", keys: { count: 8 } }), {});
    expectBinomial(4000 - metrics["api.received"], 4000, 0.25);
    expect(metrics["web.cache_evictions"]).toBe(metrics["api.received"] - 2);
  });

  test("`use_stale` serves the expired entry after the failures that it lists, once retries are spent", () => {
    const events = [{ do: "crash", at: "50s" }];
    const cacheWith = (use_stale) => cached({ valid: "500ms", use_stale }, { retry: { attempts: 2 } });
    expect(steady(cacheWith(["error"]), api, { events }).metrics).toMatchObject({
      "web.degraded.stale": 50,
      "web.attempts": 150,
    });
    expect(steady(cacheWith(["timeout"]), api, { events }).metrics["web.failed.refused"]).toBe(50);
  });

  test("`lock` lets one miss through, and wakes the others with its answer", () => {
    const runWith = (lock) => steady(cached({ valid: "1h", lock }), { time: "3500ms" }).metrics;
    expect(runWith(false)["api.received"]).toBe(4);
    expect(runWith(true)["api.received"]).toBe(1);
    expect(runWith(true)["web.mean_ms"]).toBeCloseTo((3500 + 2500 + 1500 + 500) / 100);
  });

  test("a background update makes only the first caller wait", () => {
    const { metrics } = steady(cached({ valid: "9500ms", use_stale: ["updating"], background_update: true }), api);
    expect(metrics).toMatchObject({
      "web.mean_ms": 1,
      "web.degraded.stale": 9,
      "api.received": 10,
      "web.attempts": 10,
    });
  });

  test("`warm` starts it full, and `flush` empties it", () => {
    const web = cached({ valid: "300d", warm: true }, { rate: "50/s", keys: { count: 3 } });
    const run = steady(web, {}, { events: [{ do: "flush", at: "40s" }], interval: "10s" });
    expect(changesOf(run, "api.received")).toEqual([
      [0, 0],
      [40, 3],
      [50, 0],
    ]);
  });

  test("`flush` with a `service` leaves other services' entries alone", () => {
    const steps = ["db", "search"].map((call) => ({ call, cache: { valid: "1h" } }));
    const missesAfter = (service) => {
      const rest = { services: { db: api, search: api }, events: [{ do: "flush", service, at: "40s" }] };
      const { metrics } = steady({ rate: "1/s", keys: { count: 1 } }, { steps }, rest);
      return [metrics["db.received"], metrics["search.received"]];
    };
    expect(["db", "api"].map(missesAfter)).toEqual([
      [2, 1],
      [2, 2],
    ]);
  });
});
