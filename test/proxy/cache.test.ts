import { describe, expect, test } from "vitest";
import { fault, SEEDS, story } from "./story.js";

const pool = (cache, proxy = {}, time = "100ms") => ({ time, proxy: { cache: { valid: "1s", ...cache }, ...proxy } });
const [MISS, HIT] = ["ok 100", "ok 0"];

describe("freshness", () => {
  test("an entry is fresh until the end of the whole second in which its lifetime ends", () => {
    const at = (timeMs) => Array.from({ length: 30 }, (_, seed) => story(pool({}), [0, timeMs], { seed }).outcomes[1]);
    expect([new Set(at(1099)), new Set(at(1600)), new Set(at(2101))]).toEqual([
      new Set([HIT]),
      new Set([HIT, MISS]),
      new Set([MISS]),
    ]);
  });

  test.each(SEEDS)("`inactive` deletes a fresh entry, and each look-up puts that off (seed %i)", (seed) => {
    const service = pool({ valid: "30s", inactive: "15s" });
    expect(story(service, [0, 20_000], { seed }).outcomes).toEqual([MISS, MISS]);
    expect(story(service, [0, 10_000, 20_000, 29_000, 35_000], { seed }).outcomes).toEqual([MISS, HIT, HIT, HIT, MISS]);
  });

  test("a POST is neither served from the cache nor stored", () => {
    const post = (atMs) => ({ atMs, idempotent: false });
    expect(story(pool({}), [post(0), 200, post(400), 600]).outcomes).toEqual([MISS, MISS, MISS, HIT]);
  });

  test("a miss whose client has left runs on and holds its connection, but is not stored", () => {
    const { outcomes } = story(pool({}, { max_conns: 1 }), [{ atMs: 0, timeout: "20ms" }, 50, 200]);
    expect(outcomes).toEqual(["timeout 20", "no_upstream 0", MISS]);
  });

  test("a miss whose client has left counts against a hung peer, but goes to no other", () => {
    const service = { ...pool({}, { preset: "nginx", timeout: "300ms" }), instances: 2 };
    const { received, metrics } = story(service, [{ atMs: 1, timeout: "20ms" }], { events: [fault("hang", 0)] });
    expect([received, metrics["pool.ejections"]]).toEqual([[1, 0], 1]);
  });
});

describe("lock", () => {
  test("without it every miss goes upstream", () => {
    expect(story(pool({}), [0, 20, 40]).received).toEqual([3]);
  });

  test("waiters are not woken: they look again every 500 ms", () => {
    const { outcomes, received } = story(pool({ lock: true }), [0, 20, 40]);
    expect([outcomes, received]).toEqual([["ok 100", "ok 500", "ok 500"], [1]]);
  });

  test("if the answer cannot be stored they go one at a time", () => {
    const { outcomes } = story(pool({ lock: true }), [0, 20, 40], { events: [fault("errors", 0)] });
    expect(outcomes).toEqual(["error 100", "error 600", "error 1100"]);
  });

  test("a waiter goes upstream itself at lock_timeout", () => {
    expect(story(pool({ lock: true, lock_timeout: "300ms" }, {}, "2s"), [0, 20]).outcomes).toEqual([
      "ok 2000",
      "ok 2300",
    ]);
  });

  test("a lock older than lock_age passes to a waiter", () => {
    expect(story(pool({ lock: true, lock_age: "700ms" }, {}, "2s"), [0, 20]).outcomes).toEqual(["ok 2000", "ok 2680"]);
  });

  test("a waiter whose client has left still takes the lock at its next look, and stores nothing", () => {
    const requests = [0, { atMs: 20, timeout: "50ms" }, 560];
    const { outcomes, received } = story(pool({ lock: true }), requests, {
      events: [fault("errors", 0, { for: "200ms" })],
    });
    expect([outcomes, received]).toEqual([["error 100", "timeout 50", "ok 600"], [3]]);
  });

  test.each([
    ["finds the entry", {}, "100ms"],
    ["runs out of lock_timeout", { lock_timeout: "300ms" }, "2s"],
  ])("a waiter whose client has left goes nowhere if it %s", (_, keys, time) => {
    expect(story(pool({ lock: true, ...keys }, {}, time), [0, { atMs: 20, timeout: "50ms" }]).received).toEqual([1]);
  });

  test("it does not cover an expired entry", () => {
    expect(story(pool({ lock: true }), [0, 5000, 5020]).outcomes).toEqual([MISS, MISS, MISS]);
  });
});

describe("use_stale", () => {
  const requests = [0, 5000, 5020, 5200];

  test("with `updating`, one request waits for the refresh and the others get the old copy", () => {
    expect(story(pool({ use_stale: "updating" }), requests).outcomes).toEqual([MISS, MISS, "stale 0", HIT]);
  });

  test("with a background update nobody waits", () => {
    const { outcomes, received } = story(pool({ use_stale: "updating", background_update: true }), requests);
    expect([outcomes, received]).toEqual([[MISS, "stale 0", "stale 0", HIT], [2]]);
  });

  test.each([
    ["errors", { status: 503 }, "stale 100"],
    ["crash", {}, "stale 0"],
    ["errors", { status: 500 }, "error 100"],
    ["hang", {}, "timeout 300"],
  ])("`error` and 503 cover what they name, after its full time, and renew nothing (%s %j)", (kind, keys, outcome) => {
    const service = pool({ use_stale: ["error", 503] }, { timeout: "300ms" });
    const { outcomes } = story(service, [0, 5000, 5500], { events: [fault(kind, 0, { at: "3s", ...keys })] });
    expect(outcomes).toEqual([MISS, outcome, outcome]);
  });

  test.each([
    [["error"], "stale 0"],
    [[502], "no_upstream 0"],
  ])("`error` covers having no live upstream, and 502 means only an instance's own (%j)", (use_stale, outcome) => {
    const service = pool({ use_stale }, { health_check: { interval: "1s" } });
    expect(story(service, [0, 5000], { events: [fault("unhealthy", 0, { at: "1s" })] }).outcomes[1]).toBe(outcome);
  });

  test("only keys that are asked for within `inactive` ride out an outage", () => {
    const service = pool({ valid: "30s", inactive: "15s", use_stale: "error" });
    const times = [0, 12_000, 24_000, 36_000, 48_000, 70_000];
    const { outcomes } = story(service, times, { events: [fault("crash", 0, { at: "1s" })] });
    expect(outcomes).toEqual([MISS, HIT, HIT, "stale 0", "stale 0", "refused 0"]);
  });
});
