import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { simulate } from "../../sim/model/simulate.js";
import { metricsOf, runOf, scenarioOf } from "../support/scenarios.js";
import { changesOf, steady, trace } from "../support/trace.js";

const set = (fromS, values, lengthS) => ({ do: "set", at: `${fromS}s`, for: lengthS && `${lengthS}s`, values });

/** Every setting matters here. Some names are also the names of settings. */
const SYSTEM = parse(`
duration: 20s
clients:
  web: { call: api, rate: 40/s, timeout: 150ms, deadline: 400ms, retry: { attempts: 3, backoff: 20ms } }
  staff: { call: api/users, users: 3, think: 200ms, priority: 1, hedge: { after: 30ms } }
  batch: { call: jobs, rate: 8/s }
services:
  api:
    instances: [{ count: 2 }, { name: small, values: { cores: 0.5, error_rate: 0.2 } }]
    workers: 2
    queue: { limit: 3 }
    memory: { limit: 100Mi, per_request: 30Mi }
    error_rate: 0.3
    rate_limit: { rate: 30/s, burst: 3 }
    pools: { rate: { to: db, size: 1, timeout: 50ms } }
    steps:
      - { name: work, cpu: { exponential: 20ms } }
      - { name: twice, steps: [{ wait: 5ms }] }
      - { call: db, pool: rate, timeout: 40ms, retry: { attempts: 2 } }
    endpoints:
      users: { workers: 1, steps: [{ name: extra, wait: { exponential: 80ms }, chance: 0.5 }] }
    proxy: { max_conns: 2, queue: { limit: 5 }, rate_limit: { rate: 100/s, burst: 5 } }
  db: { time: { exponential: 15ms }, max_connections: 1 }
  mailer: { workers: 1, time: 200ms, startup: { steps: [{ wait: 1s }] } }
queues:
  jobs: { consumer: mailer, limit: 20 }
`);

const counts = (metrics) =>
  Object.entries(metrics).filter(([name]) => /\.(ok|attempts|received|published|dropped|p50_ms)$/.test(name));
const unchanged = counts(metricsOf(SYSTEM));

// A change at time 0 comes before any request, so it must give just what writing it in the file gives.
test.each([
  ["load", 2],
  ["clients.web.rate", "10/s"],
  ["clients.web.timeout", "50ms"],
  ["clients.web.deadline", "100ms"],
  ["clients.web.retry.attempts", 1],
  ["clients.web.retry", { attempts: 5, backoff: "1ms" }],
  ["clients.web.retry.backoff", "100ms"],
  ["clients.web.retry.multiplier", 5],
  ["clients.web.retry.max_backoff", "5ms"],
  ["clients.web.retry.jitter", "full"],
  ["clients.staff.users", 6],
  ["clients.staff.hedge.after", "5ms"],
  ["clients.staff.hedge.attempts", 1],
  ["services.api.workers", 1],
  ["services.api.error_rate", 0],
  ["services.api.queue.limit", 0],
  ["services.api.memory.limit", "50Mi"],
  ["services.api.shed", [{ priority_below: 1, when_busy_above: "10%" }]],
  ["services.api.rate_limit.rate", "10/s"],
  ["services.api.rate_limit.burst", 0],
  ["services.api.rate_limit.delay", 2],
  ["services.api.rate_limit.nodelay", true],
  ["services.api.steps.work.chance", 0.5],
  ["services.api.steps.work.repeat", 2],
  ["services.api.steps.twice.repeat", 2],
  ["services.api.steps.db.timeout", "10ms"],
  ["services.api.steps.db.retry.attempts", 1],
  ["services.api.endpoints.users.workers", 2],
  ["services.api.endpoints.users.steps.extra.chance", 0],
  ["services.api.proxy.queue.limit", 1],
  ["services.api.proxy.rate_limit.rate", "20/s"],
  ["queues.jobs.limit", 5],
  ["queues.jobs.limit", null],
])("a `set` of %s at the start is the same as writing %j in the file", (path, value) => {
  const written = counts(metricsOf(SYSTEM, { [path]: value }));
  expect(written).not.toEqual(unchanged);
  expect(counts(metricsOf(SYSTEM, { events: [set(0, { [path]: value })] }))).toEqual(written);
});

test.each([
  ["duration", "30s"],
  ["services.api.cores", 2],
  ["services.api.steps.work.cpu", "1ms"],
  ["services.api.endpoints.users.steps.extra.wait", "1ms"],
  ["services.api.pools.rate.size", 5],
  ["services.api.pools.rate.timeout", "1s"],
  ["services.api.proxy.max_conns", 5],
  ["services.api.instances.small.values.error_rate", 1],
  ["services.api.instances.small.values", { workers: 1 }],
  ["services.mailer.startup.steps.0.wait", "2s"],
  ["services.db.rate_limit", { rate: "1/s" }],
  ["clients.batch.timeout", "1s"],
  ["clients.web.retry", null],
  ["events.blip.error_rate", 0.5],
  ["cases.busy", { load: 3 }],
])("a `set` of %s, which a running system cannot change, is refused", (path, value) => {
  const events = [{ name: "blip", do: "errors", at: "5s" }, set(1, { [path]: value })];
  expect(() => scenarioOf(SYSTEM, { events })).toThrow("This cannot change during a run");
});

describe("during a run", () => {
  const requestsUnder = (web, events) => changesOf(steady(web, {}, { events, interval: "10s" }), "web.requests");
  const rate = (value) => ({ "clients.web.rate": value });

  test("with `for` it changes back, and overlapping events may end in any order", () => {
    const events = [set(10, rate("2/s"), 20), set(20, rate("3/s"), 20), set(60, { load: 4 })];
    expect(requestsUnder({ rate: "1/s" }, events)).toEqual([
      [0, 10],
      [10, 20],
      [20, 30],
      [40, 10],
      [60, 40],
    ]);
  });

  test("stages that are set count from that moment, and the written ones go on where they would have been", () => {
    const written = [{ rate: "1/s", for: "70s" }, { rate: "9/s" }];
    const events = [set(20, rate([{ rate: "2/s", for: "10s" }, { rate: "3/s" }]), 30)];
    expect(requestsUnder({ rate: written }, events)).toEqual([
      [0, 10],
      [20, 20],
      [30, 30],
      [50, 10],
      [70, 90],
    ]);
  });

  test("users come and go, and think for the new time", () => {
    const events = [set(20, { "clients.web.users": 3 }, 20), set(59.5, { "clients.web.think": "500ms" })];
    const web = { arrivals: undefined, users: 1, think: "1s" };
    expect(requestsUnder(web, events)).toEqual([
      [0, 9],
      [10, 10],
      [20, 30],
      [40, 10],
      [60, 20],
    ]);
  });

  test("more workers serve the queue at once, and fewer interrupt nobody", () => {
    const outcomesOf = (workers, to) =>
      trace({ workers, time: "10s" }, [0, 0, 2000], { events: [set(1, { "services.api.workers": to })] }).outcomes;
    expect(outcomesOf(1, 3)).toEqual(["ok 10000", "ok 11000", "ok 10000"]);
    expect(outcomesOf(3, 1)).toEqual(["ok 10000", "ok 10000", "ok 18000"]);
  });

  test("a memory limit below what is in use kills the process", () => {
    const api = { time: "10s", memory: { limit: "100Mi", per_request: "60Mi" } };
    expect(trace(api, [0], { events: [set(1, { "services.api.memory.limit": "50Mi" })] }).outcomes).toEqual([
      "reset 1000",
    ]);
  });

  test("a higher `max_connections` lets the pools fill", () => {
    const run = runOf(SYSTEM, { events: [set(10, { "services.db.max_connections": 9 })] });
    expect(changesOf(run, "db.connections_max").map(([, count]) => count)).toEqual([1, 3]);
  });

  test("it holds for instances that are restarted, added or deployed later", () => {
    const events = [
      set(5, { "services.api.error_rate": 1 }),
      { do: "crash", at: "10s", for: "1s" },
      { do: "scale", at: "20s", to: 3 },
      { do: "deploy", at: "30s", values: { cores: 2 } },
    ];
    expect(steady({ rate: "1/s" }, {}, { events }).metrics["web.ok"]).toBe(5);
  });

  test("one run's changes do not reach the next", () => {
    const scenario = scenarioOf(SYSTEM, { events: [set(10, { load: 3 })] });
    expect(simulate(scenario, 1)).toEqual(simulate(scenario, 1));
  });
});
