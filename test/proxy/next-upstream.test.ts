import { describe, expect, test } from "vitest";
import { metricsOf } from "../support/scenarios.js";
import { fault, SEEDS, story } from "./story.js";

const pool = (instances, proxy, time = "10ms") => ({ instances, time, proxy: { preset: "nginx", ...proxy } });
const ON_503 = { on: ["error", "timeout", 503] };

describe("retries", () => {
  const all503 = { events: [fault("errors", [0, 1], { status: 503 })] };

  test("a status counts as a failure only when another attempt follows", () => {
    const { outcomes, received } = story(pool(2, { next_upstream: ON_503 }), [0, 100, 200], all503);
    expect([outcomes, received]).toEqual([
      ["error 20", "no_upstream 10", "no_upstream 0"],
      [1, 2],
    ]);
  });

  test.each([
    ["one try", { ...ON_503, tries: 1 }, true],
    ["a POST", ON_503, false],
    ["the status not listed", {}, true],
  ])("with %s, 503s pass through and lock nothing out", (_, next_upstream, idempotent) => {
    const requests = [0, 100, 200, 300].map((atMs) => ({ atMs, idempotent }));
    const { outcomes, received } = story(pool(2, { next_upstream }), requests, all503);
    expect([outcomes, received]).toEqual([Array(4).fill("error 10"), [2, 2]]);
  });

  test.each([
    ["crash", ["error", "timeout"], "ok 10"],
    ["blackhole", ["error", "timeout"], "ok 310"],
    ["hang", ["error", "timeout"], "timeout 300"],
    ["hang", ["timeout", "non_idempotent"], "ok 310"],
    ["crash", ["timeout"], "refused 0"],
  ])("a POST is sent again only if it never left, or that is allowed (%s, %j)", (kind, on, outcome) => {
    const service = pool(2, { timeout: "300ms", connect_timeout: "300ms", next_upstream: { on } });
    expect(story(service, [{ atMs: 1, idempotent: false }], { events: [fault(kind, 0)] }).outcomes).toEqual([outcome]);
  });

  test("`within` is consulted between attempts, and cuts none short", () => {
    const service = pool(3, { timeout: "400ms", next_upstream: { within: "600ms" } });
    expect(story(service, [1], { events: [fault("hang", [0, 1, 2])] }).outcomes).toEqual(["timeout 800"]);
  });

  test("a single server gets one attempt, whatever `tries` says, and is never locked out", () => {
    const service = pool(1, { timeout: "300ms", next_upstream: { tries: 3 } });
    const { outcomes } = story(service, [1, 1000], { events: [fault("hang", 0)] });
    expect(outcomes).toEqual(["timeout 300", "timeout 300"]);
  });

  test("a backup serves a single retried request, and its answer is degraded", () => {
    const service = pool([{}, { backup: true }], { max_fails: 0, next_upstream: ON_503 });
    const events = [fault("errors", 0, { status: 503, for: "50ms" })];
    expect(story(service, [0, 100], { events }).outcomes).toEqual(["backup 20", "ok 10"]);
  });

  test.each([
    [404, [2, 2]],
    [429, [1, 2]],
  ])("a retried 404 is no failure, but a retried 429 is (%i)", (status, expected) => {
    const service = pool([{}, { backup: true }], { next_upstream: { on: [status] } });
    expect(story(service, [0, 100], { events: [fault("errors", 0, { status })] }).received).toEqual(expected);
  });
});

describe("timeouts", () => {
  test("each attempt has its own, and two hung peers are then both locked out", () => {
    const { outcomes } = story(pool(2, { timeout: "300ms" }), [1, 700], { events: [fault("hang", [0, 1])] });
    expect(outcomes).toEqual(["timeout 600", "no_upstream 0"]);
  });

  test("a timeout is a failure even with retries off", () => {
    const service = pool(2, { timeout: "300ms", next_upstream: false });
    const { outcomes } = story(service, [1, 400, 500], { events: [fault("hang", 0)] });
    expect(outcomes).toEqual(["timeout 300", "ok 10", "ok 10"]);
  });

  test("time in the instance's queue counts", () => {
    const service = { ...pool(1, { timeout: "300ms" }, "200ms"), workers: 1 };
    expect(story(service, [0, 0]).outcomes).toEqual(["ok 200", "timeout 300"]);
  });

  test("clients that leave before the proxy's timeout keep a hung peer from being locked out", () => {
    const requests = [1, 2000, 4000].map((atMs) => ({ atMs, timeout: "200ms" }));
    const { outcomes } = story(pool(2, { timeout: "1s" }), requests, { events: [fault("hang", 0)] });
    expect(outcomes).toEqual(["timeout 200", "ok 10", "timeout 200"]);
  });
});

describe("max_conns and queue", () => {
  const full = (queue) => pool(1, { max_conns: 1, queue }, "1s");

  test("without a queue, a request that finds every peer full fails at once", () => {
    expect(story(full(undefined), [0, 500, 1500]).outcomes).toEqual(["ok 1000", "no_upstream 0", "ok 1000"]);
  });

  test("a queue holds its limit and refuses the rest", () => {
    expect(story(full({ limit: 1, timeout: "2s" }), [0, 0, 0]).outcomes).toEqual([
      "ok 1000",
      "ok 2000",
      "queue_full 0",
    ]);
  });

  test("waiting is first in, first out, ends at the queue's timeout and is outside the proxy's", () => {
    const service = pool(1, { max_conns: 1, timeout: "1100ms", queue: { limit: 5, timeout: "1500ms" } }, "1s");
    expect(story(service, [0, 10, 20]).outcomes).toEqual(["ok 1000", "ok 1990", "queue_timeout 1500"]);
  });

  test("a client that leaves frees its place", () => {
    const { outcomes } = story(full({ limit: 1 }), [0, { atMs: 10, timeout: "100ms" }, 200]);
    expect(outcomes).toEqual(["ok 1000", "timeout 100", "ok 1800"]);
  });

  test("backups are used before the queue", () => {
    const service = pool([{}, { backup: true }], { max_conns: 1, queue: { limit: 1 } }, "1s");
    expect(story(service, [0, 10, 20]).outcomes).toEqual(["ok 1000", "backup 1000", "ok 1980"]);
  });

  test.each(SEEDS)("a request waits out a lockout in the queue (seed %i)", (seed) => {
    const service = pool(2, { fail_timeout: "2s", queue: { limit: 1 } });
    const { metrics } = story(service, [1, 100], { events: [fault("crash", [0, 1], { for: "1s" })], seed });
    expect(metrics["r1.mean_ms"] + 100 - 10).toBeGreaterThan(2000);
    expect(metrics["r1.mean_ms"] + 100 - 10).toBeLessThan(3002);
  });
});

describe("several proxies", () => {
  const scenario = (proxy, service = {}) => ({
    name: "proxies",
    duration: "5s",
    clients: { users: { call: "pool", rate: "100/s", arrivals: "even", count: 4 } },
    services: { pool: { ...pool(2, proxy), ...service } },
  });

  test.each([
    [1, 1],
    [4, 4],
    ["per_caller", 4],
  ])("each has to learn of a dead peer for itself (count %s)", (count, failures) => {
    const metrics = metricsOf({ ...scenario({ count, next_upstream: false }), events: [fault("crash", 0)] });
    expect(metrics["users.failed"]).toBe(failures);
  });

  test("each has its own max_conns", () => {
    expect(metricsOf(scenario({ count: 4, max_conns: 3 }, { time: "10s" }))["users.ok"]).toBe(4 * 3 * 2);
  });
});
