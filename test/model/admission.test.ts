import { describe, expect, test } from "vitest";
import { perInstance, steady, trace } from "../support/trace.js";

describe("the queue for a worker", () => {
  const single = (queue, requests) => trace({ workers: 1, time: "100ms", queue }, requests);

  test.each([
    [undefined, ["ok 100", "ok 190", "ok 280", "ok 370"]],
    [{ order: "lifo" }, ["ok 100", "ok 390", "ok 280", "ok 170"]],
    [{ limit: 2 }, ["ok 100", "ok 190", "ok 280", "queue_full 0"]],
    [{ limit: 0 }, ["ok 100", "queue_full 0", "queue_full 0", "queue_full 0"]],
    [{ timeout: "175ms" }, ["ok 100", "ok 190", "queue_timeout 175", "ok 270"]],
  ])("with %o", (queue, outcomes) => {
    expect(single(queue, [0, 10, 20, 30]).outcomes).toEqual(outcomes);
  });

  test("`priority` serves the highest first and equals in order, and interrupts nobody", () => {
    const requests = [-1, 0, 5, 0, 5].map((priority, index) => ({ atMs: 10 * index, priority }));
    expect(single({ order: "priority" }, requests).outcomes).toEqual([
      "ok 100",
      "ok 390",
      "ok 180",
      "ok 470",
      "ok 260",
    ]);
  });

  test("`codel` follows its own `target` and `interval`", () => {
    const api = { workers: 1, time: "10s", queue: { order: "codel", target: "50ms", interval: "1s" } };
    expect(trace(api, [0, 100, 600, 1200]).outcomes.slice(1)).toEqual([
      "queue_timeout 1000",
      "queue_timeout 1000",
      "queue_timeout 50",
    ]);
  });

  test("each instance has its own, and `queue_max` is the longest of them", () => {
    const run = trace({ instances: 2, workers: 1, time: "1s", queue: { limit: 2 } }, [0, 1, 2, 3, 4]);
    expect(perInstance(run, "queue_max")).toEqual([2, 1]);
    expect(run.metrics).toMatchObject({ "api.queue_max": 2, "api.failed.queue_full": 0 });
  });
});

describe("endpoints", () => {
  const endpoints = { report: { time: "1s" }, login: { time: "10ms" } };
  const to = (endpoint, atMs, keys) => ({ atMs, call: `api/${endpoint}`, ...keys });
  const withReport = (keys, service) => ({
    ...service,
    endpoints: { ...endpoints, report: { ...endpoints.report, ...keys } },
  });

  test("each has its own steps, beside the service's", () => {
    expect(trace({ time: "5ms", endpoints }, [to("report", 0), to("login", 0), 0]).outcomes).toEqual([
      "ok 1000",
      "ok 10",
      "ok 5",
    ]);
  });

  test("they share the service's workers, unless a bulkhead holds one back", () => {
    const requests = [to("report", 0), to("report", 0), to("login", 100)];
    expect(trace({ workers: 2, endpoints }, requests).outcomes).toEqual(["ok 1000", "ok 1000", "ok 910"]);
    expect(trace(withReport({ workers: 1 }, { workers: 2 }), requests).outcomes).toEqual([
      "ok 1000",
      "ok 2000",
      "ok 10",
    ]);
  });

  test("a bulkhead's requests still need one of the service's workers", () => {
    expect(trace(withReport({ workers: 5 }, { workers: 1 }), [to("report", 0), to("report", 0)]).outcomes).toEqual([
      "ok 1000",
      "ok 2000",
    ]);
  });

  test("the service's `queue` applies to a bulkhead", () => {
    const { outcomes, metrics } = trace(withReport({ workers: 1 }, { queue: { limit: 0 } }), [
      to("report", 0),
      to("report", 1),
      to("login", 2),
    ]);
    expect(outcomes).toEqual(["ok 1000", "queue_full 0", "ok 10"]);
    expect(metrics["api.busy"]).toBeCloseTo(0.01, 9);
  });

  test("an endpoint's rate limit is its own, and the service's covers them all", () => {
    const rate_limit = { rate: "1/s" };
    const requests = [to("report", 0), to("login", 10), to("report", 20)];
    expect(trace(withReport({ rate_limit }), requests).outcomes).toEqual(["ok 1000", "ok 10", "rate_limited 0"]);
    expect(trace({ rate_limit, endpoints }, requests).outcomes).toEqual([
      "ok 1000",
      "rate_limited 0",
      "rate_limited 0",
    ]);
  });

  test("an endpoint sheds by the service's workers, or by its own if it has them", () => {
    const shed = [{ priority_below: 1, when_busy_above: "40%" }];
    const requests = [to("login", 0), to("report", 1), to("login", 2), to("report", 3)];
    expect(trace(withReport({ shed }, { workers: 2 }), requests).outcomes).toEqual([
      "ok 10",
      "shed 0",
      "ok 10",
      "shed 0",
    ]);
    expect(trace(withReport({ shed, workers: 2 }, { workers: 99 }), requests).outcomes).toEqual([
      "ok 10",
      "ok 1000",
      "ok 10",
      "shed 0",
    ]);
  });
});

describe("shedding", () => {
  const shed = [
    { priority_below: 1, when_busy_above: "50%" },
    { priority_below: 2, when_busy_above: "125%" },
  ];

  test.each([
    [0, 3],
    [1, 6],
    [2, 8],
  ])("of 8 requests of priority %i, 4 workers take in %i: those that wait count as busy", (priority, taken) => {
    const requests = Array.from({ length: 8 }, (_, atMs) => ({ atMs, priority }));
    expect(trace({ workers: 4, time: "1s", shed }, requests).metrics).toMatchObject({
      "api.completed": taken,
      "api.failed.shed": 8 - taken,
    });
  });

  test("a refusal has the status 503", () => {
    const requests = [0, { atMs: 1, retry: { attempts: 2, backoff: "1s", on: [503] } }];
    expect(trace({ workers: 1, time: "100ms", shed }, requests).outcomes[1]).toBe("ok 1100");
  });
});

describe("a service's rate limit", () => {
  test("each instance has the whole rate, where a proxy has it once", () => {
    const rate_limit = { rate: "5/s", burst: 4, nodelay: true };
    const okWith = (keys) => steady({ rate: "60/s" }, { instances: 3, ...keys }).metrics["web.ok"];
    // A burst of 4 lets 5 through at once, and just under 100 s then earn 499 more.
    expect([okWith({ rate_limit }), okWith({ proxy: { rate_limit } })]).toEqual([3 * 504, 504]);
  });

  test("a burst is held, without a worker, and what is past it gets `status`", () => {
    const retry = { attempts: 2, backoff: "10s", on: [429] };
    const api = { workers: 1, time: "10ms", rate_limit: { rate: "1/s", burst: 2, status: 429 } };
    const { outcomes, metrics } = trace(api, [0, 0, 0, { atMs: 1, retry }]);
    expect(outcomes).toEqual(["ok 10", "ok 1010", "ok 2010", "ok 10010"]);
    expect(metrics).toMatchObject({ "api.queue_max": 0, "api.failed.rate_limited": 1 });
  });

  test("`delay` lets part of the burst pass at once", () => {
    expect(trace({ rate_limit: { rate: "1/s", burst: 3, delay: 1 } }, [0, 0, 0, 0]).outcomes).toEqual([
      "ok 0",
      "ok 0",
      "ok 1000",
      "ok 2000",
    ]);
  });

  test("`per: key` gives each key the whole rate", () => {
    expect(
      steady({ rate: "10/s", keys: { count: 5 } }, { rate_limit: { rate: "6/h", per: "key" } }, { duration: "99s" })
        .metrics["web.ok"],
    ).toBe(5);
  });
});
