import { range } from "d3-array";
import { describe, expect, test } from "vitest";
import { fewestInstances } from "../../analysis/plan/search.js";
import { metricsOf } from "../support/scenarios.js";
import { erlangB } from "../theory/formulas.js";
import { planned } from "./support.js";

// Ten erlangs offered to instances that take one request each, with nowhere to wait: Erlang's loss system.
const LOSS = `
duration: 5m
drain: 5s
runs: 2
clients:
  users: { call: api, rate: 100/s }
services:
  api: { instances: 5, time: { exponential: 100ms }, proxy: { balance: least_conn, max_conns: 1 } }
slo: [users.success_rate >= 99%]
`;
const BY_ERLANG = range(1, 40).find((servers) => erlangB(servers, 10) <= 0.01);

test("the simulated count is Erlang's, where the worksheet's is the bare load", async () => {
  const { api } = (await planned(LOSS)).summary.services;
  expect(api).toMatchObject({ instances_by_formula: 10, instances_by_simulation: BY_ERLANG, instances: BY_ERLANG });
  expect(api.difference).toContain(`With ${BY_ERLANG - 1}, \`users.success_rate >= 99%\` breaks`);
});

test("with one of three zones lost, the survivors are Erlang's count, and a run of the plan's scenario shows it", async () => {
  const { summary, simulated } = await planned(LOSS, { zones: ["a", "b", "c"] });
  expect(summary.services.api).toMatchObject({ instances_by_formula: 15, instances_by_simulation: BY_ERLANG * 1.5 });
  expect(metricsOf(simulated)["users.success_rate"]).toBeGreaterThanOrEqual(0.99);
  const fewer = { "services.api.instances": BY_ERLANG * 1.5 - 1 };
  expect(metricsOf(simulated, fewer)["users.success_rate"]).toBeLessThan(0.99);
});

// An instance carries 10/s, and nothing is random.
const STEADY = `
duration: 1m
runs: 1
zones: [a, b, c]
clients:
  users: { call: api, rate: 38/s, arrivals: even, timeout: 2s }
services:
  api: { instances: 3, steps: [{ cpu: 100ms }], proxy: { health_check: { interval: 1s } } }
slo: [users.success_rate >= 95%]
`;

test("the retry factor is measured, and reaches the services beneath the caller that retries", async () => {
  const values = {
    zones: ["a"],
    runs: 5,
    "clients.users.retry": { attempts: 10 },
    "services.api": { steps: [{ call: "db" }] },
    "services.db": { workers: 4, time: "10ms", error_rate: "20%" },
  };
  const { db } = (await planned(STEADY, values)).summary.services;
  expect(db.retry_factor_source).toBe("measured");
  // 1 / (1 - 0.2), with a standard error of 0.005.
  expect(Math.abs(db.retry_factor - 1.25)).toBeLessThan(0.02);
});

test("the plan's loss replaces the scenario's own, and keeps its kind and its time", async () => {
  const values = {
    events: [{ name: "outage", at: "20s", for: "30s", do: "crash", zone: "c" }],
    slo: ["users.success_rate >= 95% during outage"],
  };
  const { faults, services } = (await planned(STEADY, values)).summary;
  expect(faults).toEqual([{ do: "crash", zones: ["a"], from_s: 20, to_s: 50 }]);
  expect(services.api.instances_by_simulation).toBe(6);
});

test("the formula's count is not recommended when its pools would use up the database", async () => {
  const values = {
    zones: ["a"],
    "services.api.pools": { main: { to: "db", size: 5, timeout: "1s" } },
    "services.api.steps": [{ cpu: "100ms" }, { call: "db", pool: "main" }],
    "services.db": { zone: "none", time: "1ms", max_connections: 20 },
    slo: ["users.success_rate >= 99%"],
  };
  const { services, verdict } = (await planned(STEADY, values, { retryFactor: 2 })).summary;
  expect(services.api).toMatchObject({ instances_by_formula: 8, instances_by_simulation: 4, instances: 4 });
  expect(verdict).toContain('With 8 of "api" and 1 of "db", ');
});

describe("an objective that no count meets is named, with its cause", () => {
  test.each([
    ["work that is too slow", { slo: ["users.p99 < 50ms"], zones: ["a"] }, "Even an idle instance does not do better"],
    [
      "lost instances that stay in rotation",
      { "services.api.proxy": null },
      'Nothing takes the lost instances of "api"',
    ],
    ["a slow failover", { "services.api.proxy.health_check.interval": "20s" }, "The failover itself breaks it"],
    ["a service in one zone", { "services.api.zone": "b" }, 'Every instance of "api" is in "b"'],
    [
      "a budget below what the others need",
      { "services.api.cost": 60, slo: ["api.cost <= 1", "users.success_rate >= 95%"] },
      'conflicts with the other objectives. They need 6 of "api"',
    ],
  ])("%s", async (_, values, cause) => {
    const { summary, cell } = await planned(STEADY, values);
    expect(summary.unreachable).toEqual([{ rule: cell.scenario.slo[0].text, message: expect.stringContaining(cause) }]);
    expect(summary.services.api.instances_by_simulation).toBeNull();
    expect(summary.verdict).toMatch(/^No fleet that was tried meets/);
  });
});

test("the search ends at a fleet that passes every check, and does not with one fewer of any service", async () => {
  const fleet = (a, b) => new Map(Object.entries({ a, b }));
  // Two tiers share one allowance, and the later checks are the harder.
  const fails = (counts, check) => 20 / counts.get("a") + 50 / counts.get("b") > 2 - check / 10;
  const { counts } = await fewestInstances({
    least: fleet(1, 1),
    guess: fleet(3, 90),
    ample: [fleet(10, 10), fleet(100, 100)],
    checks: [0, 1, 2, 3],
    firstBreach: async (tried, checks) =>
      checks.map((check) => ({ check })).find(({ check }) => fails(tried, check)) ?? null,
  });
  const [a, b] = counts.values();
  expect([fleet(a, b), fleet(a - 1, b), fleet(a, b - 1)].map((one) => fails(one, 3))).toEqual([false, true, true]);
});

test("a flush can need far more instances than the cached peak", async () => {
  // 200/s of 100 ms is 20 instances' work, less what the refilling cache answers.
  const { summary } = await planned(`
duration: 30s
runs: 1
clients: { web: { call: db, rate: 200/s, timeout: 1s, keys: { count: 5000 } } }
services: { db: { workers: 1, time: 100ms, proxy: { cache: { valid: 10m, warm: true } } } }
events: [{ at: 10s, do: flush, service: db }]
slo: [web.success_rate >= 99%]
`);
  expect(summary.services.db.instances_by_simulation).toBeGreaterThanOrEqual(15);
  expect(summary.services.db.instances_by_simulation).toBeLessThanOrEqual(21);
});

test("a worker is held through a step's retries and back-off", async () => {
  // 10 + 0.2 * (500 + 10) + 0.04 * (1000 + 10) = 152.4 ms, so 40/s keep 6.1 workers busy.
  const { summary } = await planned(`
duration: 20s
runs: 1
clients: { web: { call: api, rate: 40/s } }
services:
  api: { workers: 4, steps: [{ call: db, retry: { attempts: 3, backoff: 500ms } }] }
  db: { time: 10ms, error_rate: 20% }
`);
  expect(summary.services.api.instances_by_formula).toBe(2);
});
