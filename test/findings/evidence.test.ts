import { expect, test } from "vitest";
import { findingsOf } from "../../analysis/findings/index.js";
import { scenarioOf } from "../support/scenarios.js";
import { findingsIn, resultsOf } from "./support.js";

const HEALTHY = `
duration: 3m
zones: [a, b, c]
clients:
  users: { call: api, rate: 60/s, timeout: 2s, retry: { attempts: 3 }, breaker: { type: rate } }
queues:
  mail: { consumer: mailer, ttl: 1m }
services:
  api:
    instances: 3
    workers: 20
    error_rate: 0.5%
    memory: { limit: 1Gi, base: 200Mi, per_request: 10Mi }
    pools: { main: { to: db, size: 5 } }
    steps: [{ cpu: { exponential: 25ms } }, { call: db, pool: main }, { call: mail, chance: 20% }]
    autoscale: { min: 3, max: 9, cpu: 60% }
    proxy: { preset: nginx, health_check: {} }
  db: { workers: 4, max_connections: 100, time: { exponential: 40ms } }
  mailer: { workers: 2, time: { exponential: 100ms } }
`;

test("a healthy system gets no finding, whatever the seed", async () => {
  for (let seed = 1; seed <= 5; seed++) expect(await findingsIn(HEALTHY, { seed })).toEqual({});
});

test("the long busy spells of a single worker at 85% are not saturation", async () => {
  const queue =
    "{ duration: 1h, clients: { users: { call: api, rate: 8.5/s } }, services: { api: { workers: 1, time: { exponential: 100ms } } } }";
  expect(await findingsIn(queue)).toEqual({});
});

test("a run with no requests, or with one bucket, gets no finding", async () => {
  expect(await findingsIn(HEALTHY, { load: 0 })).toEqual({});
  expect(await findingsIn(HEALTHY, { duration: "1s" })).toEqual({});
});

test("trouble that is over within the warm-up is not reported", async () => {
  const events = [{ at: "10s", for: "20s", do: "errors", service: "db" }];
  const values = { events, load: 0.3, "clients.users.breaker": null };
  expect(await findingsIn(HEALTHY, values)).toHaveProperty("retry-storm");
  expect(await findingsIn(HEALTHY, { ...values, warmup: "1m" })).toEqual({});
});

test.each(["200ms", "1s", "7s"])("an overload is found at an interval of %s", async (interval) => {
  const values = { interval, duration: "1m", load: 2.5, "clients.users.breaker": null };
  expect(await findingsIn(HEALTHY, values)).toHaveProperty("saturation");
});

test("with any one kind of series or metric missing or null, no finding has a hole in it", async () => {
  const values = {
    duration: "4m",
    "clients.users.breaker": null,
    "services.api.startup": "40s",
    "queues.mail.ttl": "1s",
    events: [{ at: "1m", for: "40s", do: "slow", factor: 6 }],
    "services.api.memory.per_request": "45Mi",
  };
  const { base } = await resultsOf(HEALTHY, ["base"], "base", values);
  const cell = { variant: "base", case: "base", document: {}, scenario: scenarioOf(HEALTHY, values) };
  expect(base.findings.length).toBeGreaterThan(2);
  const kinds = new Set(
    Object.keys({ ...base.metrics, ...base.worst_run.series }).map((name) => name.split(".").at(-1)),
  );
  for (const kind of kinds) {
    const without = (all, blank) =>
      Object.fromEntries(
        Object.entries(all).flatMap(([name, value]) =>
          !name.endsWith(kind) ? [[name, value]] : blank ? [[name, blank(value)]] : [],
        ),
      );
    for (const keepsName of [false, true]) {
      const series = without(base.worst_run.series, keepsName && ((all) => all.map(() => null)));
      const metrics = without(base.metrics, keepsName && (() => ({ mean: null, n: 0, values: [null] })));
      const result = { ...base, metrics, worst_run: { ...base.worst_run, series } };
      for (const { message } of findingsOf(cell, result, [result]))
        expect(message, kind).not.toMatch(/NaN|undefined|Infinity|–/);
    }
  }
});
