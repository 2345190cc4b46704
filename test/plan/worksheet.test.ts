import { readFileSync } from "node:fs";
import { sum } from "d3-array";
import { expect, test } from "vitest";
import { backlogOf } from "../../analysis/capacity/backlog.js";
import { demandOf } from "../../analysis/capacity/demand.js";
import { metricsOf, scenarioOf } from "../support/scenarios.js";
import { planned } from "./support.js";

const shipped = (name) => readFileSync(new URL(`../../scenarios/${name}.yaml`, import.meta.url), "utf8");
/** Without objectives there is nothing to search for, and only the worksheet is made. */
const worksheetOf = async (written, values, options) =>
  (await planned(written, { slo: [], ...values }, options)).summary;

test("6,000/s times 1.4 is 8,400/s, and with one of three zones lost 4,200/s a zone and 12,600/s in all", async () => {
  const { shop } = (await worksheetOf(shipped("campaign-peak"), {}, { retryFactor: 1.4 })).services;
  // 4,200/s at 2.4 ms is 10.08 cores, so 11 in each zone.
  expect(shop).toMatchObject({
    peak_per_s: 6000,
    planned_per_s: 8400,
    per_zone_per_s: 4200,
    total_per_s: 12_600,
    instances_by_formula: 33,
    instances_by_simulation: null,
  });
  const spare = expect.closeTo(33 / 0.0024 - 12_600);
  expect(shop.headroom_per_s).toEqual({
    baseline: 2000,
    traffic: 4000,
    retry: 2400,
    failure: 4200,
    operational: spare,
  });
  expect(sum(Object.values(shop.headroom))).toBeCloseTo(33);
});

test.each([
  [0, 2000, 6000],
  [2, 6000, 18_000],
])("with %i of three zones lost, each must carry %i/s", async (loseZones, perZone, total) => {
  const { shop } = (await worksheetOf(shipped("campaign-peak"), {}, { retryFactor: 1, loseZones })).services;
  expect([shop.per_zone_per_s, shop.total_per_s]).toEqual([perZone, total]);
});

test("unequal zones are planned for the loss of the fullest", async () => {
  const values = {
    "services.shop.autoscale": null,
    "services.shop.instances": [
      { zone: "a", count: 1 },
      { zone: "b", count: 3 },
    ],
  };
  const { shop } = (await worksheetOf(shipped("campaign-peak"), values, { retryFactor: 1 })).services;
  expect(shop).toMatchObject({ surviving_share: 0.25, total_per_s: 24_000 });
});

test("50 pods with pools of 20 want 1,000 connections from a database that allows 500", async () => {
  const scaled = await worksheetOf(shipped("pool-exhaustion"));
  expect(scaled.connections.db).toMatchObject({ demand: 1000, limit: 500 });
  const values = { events: [], "services.api.autoscale": { min: 20, max: 50 } };
  const autoscaled = await worksheetOf(shipped("pool-exhaustion"), values);
  expect(autoscaled.connections.db).toMatchObject({ demand: 400, demand_at_max: 1000, limit: 500 });
});

test("3,000/s too many for 10 minutes leave 1,800,000 messages, which drain in 257 s or expire by 840,000", () => {
  const scenario = scenarioOf(shipped("backlog-drain"), { "queues.jobs.ttl": "2m" });
  const { messages, drainS, waitS, expired } = backlogOf(scenario, demandOf(scenario), "jobs");
  expect(messages).toBeCloseTo(1_800_000);
  expect(drainS).toBeCloseTo(1_800_000 / 7000);
  // The fluid moves in 2,000 slices of the 15 minutes, so times are right to two slices of 0.45 s.
  expect(Math.abs(waitS - 225)).toBeLessThan(0.9);
  expect(Math.abs(expired - 3000 * (600 - 320))).toBeLessThan(3000 * 0.9);
});

test("a queue's simulated figures come from a run, and stand beside the formula's", async () => {
  const hundredth = { load: 0.01, "services.worker.time": "2s", "queues.jobs.ttl": "2m" };
  const { jobs } = (await worksheetOf(shipped("backlog-drain"), hundredth)).queues;
  const run = metricsOf(shipped("backlog-drain"), hundredth);
  expect(jobs).toMatchObject({ backlog: 18_000, ttl_s: 120 });
  expect(jobs.simulated).toMatchObject({ backlog: run["jobs.depth_max"], expired: run["jobs.expired"] });
  // A fluid differs by the 100 messages that the workers hold.
  expect(Math.abs(jobs.simulated.expired - 8400)).toBeLessThanOrEqual(100);
});

test("the rates that the formula follows through a call graph are those that a run delivers", () => {
  const graph = `
duration: 3m
warmup: 1m
clients:
  readers: { call: web/read, rate: 150/s, keys: { count: 1000, zipf: 1 } }
  editors: { call: web/write, users: 30, think: { exponential: 1s }, idempotent: false }
queues:
  mail: { consumer: mailer }
services:
  web:
    endpoints:
      read: { steps: [{ call: pages, cache: { valid: 10s } }, { call: ads, chance: 30% }] }
      write: { steps: [{ parallel: [{ call: db, repeat: 3 }, { call: mail }] }, { wait: 400ms }] }
  pages: { time: 1ms }
  ads: { time: 1ms }
  db: { time: 30ms }
  mailer: { workers: 10, time: 10ms }
`;
  const metrics = metricsOf(graph);
  const { services } = demandOf(scenarioOf(graph));
  expect(services.size).toBe(5);
  for (const [name, { peak }] of services) {
    // The fewest are 2,400 requests, which chance moves by 2%.
    expect(Math.abs(metrics[`${name}.received`] / 120 / peak.perS - 1), name).toBeLessThan(0.06);
  }
});

test.each([
  ["cores", { cores: 2, steps: [{ cpu: "20ms" }], workers: 10 }, 100],
  ["workers", { workers: 4, steps: [{ cpu: "1ms" }, { call: "db" }] }, 4 / 0.051],
  ["pool", { workers: 10, pools: { p: { to: "db", size: 3 } }, steps: [{ call: "db", pool: "p" }] }, 60],
])("an instance limited by its %s carries what a saturated one does in a run", (kind, api, perS) => {
  const written = {
    duration: "30s",
    clients: { users: { call: "api", rate: "200/s", timeout: "1s" } },
    services: { api, db: { time: "50ms" } },
  };
  const { peak } = demandOf(scenarioOf(written)).services.get("api");
  expect(peak.groups[0].limits[0].kind).toBe(kind);
  expect(peak.capacityPerS).toBeCloseTo(perS);
  expect(Math.abs(metricsOf(written)["api.completed"] / 30 / perS - 1)).toBeLessThan(0.01);
});
