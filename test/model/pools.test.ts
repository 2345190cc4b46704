import { describe, expect, test } from "vitest";
import { changesOf, perInstance, steady, timesOf, trace } from "../support/trace.js";

const pooled = (pool, step, keys) => ({
  pools: { main: { to: "db", ...pool } },
  steps: [{ call: "db", pool: "main", ...step }],
  ...keys,
});
const withDb = (db, rest) => ({ services: { db: { time: "400ms", ...db } }, ...rest });

describe("borrowing", () => {
  test("with 2 connections and a timeout of 500 ms, of five 400 ms queries two end at 400, two at 800 and one fails at 500", () => {
    const { outcomes, metrics } = trace(pooled({ size: 2, timeout: "500ms" }), [0, 0, 0, 0, 0], withDb());
    expect(outcomes).toEqual(["ok 400", "ok 400", "ok 800", "ok 800", "pool_timeout 500"]);
    expect(metrics).toMatchObject({ "api.db.pool_wait_p99_ms": 500, "api.failed.pool_timeout": 1, "db.received": 4 });
  });

  test("by default it has 10 connections, and a borrower waits 30 s", () => {
    const { outcomes } = trace(pooled({}), Array(11).fill(0), withDb({ time: "1m" }));
    expect(outcomes).toEqual([...Array(10).fill("ok 60000"), "pool_timeout 30000"]);
  });

  test("a borrower keeps its worker while it waits", () => {
    const api = pooled({ size: 1 }, {}, { workers: 2, endpoints: { ping: {} } });
    expect(trace(api, [0, 0, { atMs: 100, call: "api/ping" }], withDb()).outcomes).toEqual([
      "ok 400",
      "ok 800",
      "ok 300",
    ]);
  });

  test("`timeout` starts with the connection, and `deadline` covers the wait", () => {
    const outcomesWith = (step) => trace(pooled({ size: 1 }, step), [0, 10], withDb()).outcomes;
    expect(outcomesWith({ timeout: "500ms" })).toEqual(["ok 400", "ok 790"]);
    expect(outcomesWith({ deadline: "500ms" })).toEqual(["ok 400", "timeout 500"]);
  });

  test("a call that times out gives its connection back, though its query runs on", () => {
    const { outcomes, metrics } = trace(pooled({ size: 1 }, { timeout: "100ms" }), [0, 0], withDb());
    expect(outcomes).toEqual(["timeout 100", "timeout 200"]);
    expect(metrics["db.wasted"]).toBe(2);
  });

  test("the connection goes back during a back-off", () => {
    const api = pooled({ size: 1 }, { retry: { attempts: 2, backoff: "5s" } });
    expect(trace(api, [0, 1000], withDb({ error_rate: 1 })).outcomes).toEqual(["error 5800", "error 5800"]);
  });

  test("a group holds one connection through all its steps, as a transaction does", () => {
    const api = pooled({ size: 1 }, { call: undefined, steps: [{ call: "db" }, { wait: "100ms" }, { call: "db" }] });
    expect(trace(api, [0, 0], withDb()).outcomes).toEqual(["ok 900", "ok 1800"]);
  });

  test("each instance has its own pool, which all its steps share", () => {
    const query = { call: "db", pool: "main" };
    const api = pooled({ size: 1 }, {}, { instances: 2, steps: [{ parallel: [query, { ...query, name: "other" }] }] });
    expect(trace(api, [0, 0], withDb()).outcomes).toEqual(["ok 800", "ok 800"]);
  });

  test("a call with a pool still goes through the balancer", () => {
    const run = steady({ rate: "1/s" }, pooled({ size: 1 }), withDb({ instances: 2 }));
    expect(perInstance(run, "received", "db")).toEqual([50, 50]);
  });
});

describe("opening connections", () => {
  test("an idle pod holds its whole pool: 50 pods with pools of 20 want 1,000, and get the 500 that are allowed", () => {
    const heldWith = (db) =>
      trace(pooled({ size: 20 }, {}, { instances: 50 }), [0], withDb(db, { interval: "50s" })).metrics[
        "db.connections_max"
      ];
    expect([heldWith({}), heldWith({ max_connections: 500 })]).toEqual([1000, 500]);
  });

  test("with 497 slots and pools of 20, 24 pods take 480, the 25th gets 17 and the 26th cannot start", () => {
    const events = [25, 26].map((to, index) => ({ do: "scale", service: "api", at: `${20 + 20 * index}s`, to }));
    const run = trace(
      pooled({ size: 20 }, {}, { instances: 24, kubernetes: {} }),
      [0],
      withDb({ max_connections: 497 }, { events }),
    );
    expect(changesOf(run, "db.connections_max")).toEqual([
      [0, 480],
      [20, 497],
    ]);
    expect(changesOf(run, "api.up")).toEqual([
      [0, 24],
      [20, 25],
    ]);
    expect(timesOf(run, "api[25].restarts")).toEqual([40, 50, 70]);
  });

  test("a borrower whose pool got nothing sees its own timeout, not the refusal", () => {
    const api = pooled({ size: 5, timeout: "2s" }, {}, { instances: 2 });
    expect(trace(api, [0, 0], withDb({ max_connections: 5 })).outcomes).toEqual(["ok 400", "pool_timeout 2000"]);
  });

  test("when connections run short at the start, each service gets its share, whichever is listed first", () => {
    const pods = (instances) => pooled({ size: 10, timeout: "1ms" }, {}, { instances });
    const rest = {
      services: { db: { max_connections: 60 }, admin: pods(4) },
      clients: { staff: { call: "admin", rate: "4/s", arrivals: "even" } },
    };
    expect(steady({ rate: "8/s" }, pods(8), rest).metrics).toMatchObject({
      "web.success_rate": 0.5,
      "staff.success_rate": 0.5,
    });
  });

  test("a service that comes back at the same instant as its database finds it, though it is listed first", () => {
    const events = [{ do: "crash", at: "10s", for: "10s" }];
    const run = trace(pooled({}, {}, { startup: "20s" }), [0], withDb({ startup: "20s" }, { events }));
    expect(changesOf(run, "api.up")).toEqual([
      [0, 1],
      [10, 0],
      [40, 1],
    ]);
  });

  test("`max_connections` is for each instance of the server", () => {
    expect(
      trace(pooled({ size: 20 }), [0], withDb({ instances: 3, max_connections: 4 })).metrics["db.connections_max"],
    ).toBe(12);
  });

  test("with `min_idle` it grows by one connection every 30 ms", () => {
    expect(trace(pooled({ min_idle: 0 }), [0, 0, 0], withDb()).outcomes).toEqual(["ok 400", "ok 430", "ok 460"]);
  });

  test("it keeps `min_idle` beyond those in use, and closes the rest within 20 minutes of their last use", () => {
    const run = trace(
      pooled({ min_idle: 2 }),
      [60_000, 60_000, 60_000],
      withDb({}, { duration: "30m", interval: "1m" }),
    );
    const held = run.timeline.series["db.connections_max"];
    expect([0, 1, 9, 21].map((minute) => held[minute])).toEqual([2, 5, 5, 2]);
  });

  test.each([
    [5, 10],
    [100, 150],
    [1300, 2550],
    [5200, 10_110],
    [10_200, 15_110],
  ])(
    "refused opens back off from 10 ms to 5 s: a server that is back after %i ms is found at %i ms",
    (downMs, foundMs) => {
      const events = [{ do: "crash", service: "db", at: "10s", for: `${downMs}ms` }];
      expect(trace(pooled({ size: 1 }), [10_000], withDb({ time: 0 }, { events })).outcomes).toEqual([`ok ${foundMs}`]);
    },
  );

  test("a pod that dies gives its connections back, and one that is retiring holds them until it has finished", () => {
    const api = pooled({ size: 5 }, {}, { instances: 3 });
    const events = [
      { do: "crash", service: "api", instance: 0, at: "10500ms" },
      { do: "scale", service: "api", at: "30s", to: 1 },
    ];
    const run = trace(api, [20_000, 20_000, 20_000], withDb({ time: "30500ms" }, { events, interval: "2s" }));
    expect(changesOf(run, "db.connections_max")).toEqual([
      [0, 15],
      [12, 10],
      [52, 5],
    ]);
  });

  test("a rolling update's surge needs connections too", () => {
    const api = pooled({ size: 10 }, {}, { instances: 4, startup: "5s" });
    const events = [{ do: "deploy", service: "api", at: "10s", max_surge: 4, max_unavailable: 0 }];
    const runWith = (db) => trace(api, [0], withDb(db, { events })).metrics;
    expect(runWith({})).toMatchObject({ "db.connections_max": 80, "api.restarts": 0 });
    expect(runWith({ max_connections: 40 })["api.restarts"]).toBeGreaterThan(4 * 10);
  });
});
