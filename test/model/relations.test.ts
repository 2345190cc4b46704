import { mean, sampleVariance } from "simple-statistics";
import { expect, test } from "vitest";
import { simulate } from "../../sim/model/simulate.js";
import { sampleScenarios } from "../support/random-scenario.js";
import { metricsOf, scenarioOf } from "../support/scenarios.js";

// Relations that hold whatever the numbers. That `interval` changes nothing is in invariants.test.ts.

const SCENARIOS = Number(process.env.SCENARIOS ?? 300);
const SEED = Number(process.env.SEED ?? 1);

const NEVER = "300d";
const MANY = 1_000_000_000;
const WIDE_OPEN = { rate: "1000000/s", burst: 1_000_000, nodelay: true };

/** Turns on every feature that the scenario has left off, at a setting that cannot trigger. */
function withIdleFeatures(written) {
  const idle = structuredClone(written);
  const fill = (owner, keys) => Object.assign(owner, { ...keys, ...owner });
  const fillPolicy = (caller) => {
    fill(caller, { timeout: NEVER, deadline: NEVER, breaker: { type: "consecutive", failures: MANY } });
    if (!caller.hedge) fill(caller, { retry: { attempts: 3, on: [418] } });
  };
  const fillSteps = (steps = []) => {
    for (const step of steps) {
      if (!step.cpu && !step.wait && step.cpu !== 0 && step.wait !== 0) fillPolicy(step);
      fillSteps(step.steps ?? step.parallel);
    }
  };
  for (const client of Object.values(idle.clients)) fillPolicy(client);
  for (const queue of Object.values(idle.queues))
    fill(queue, { ttl: NEVER, limit: MANY, ack_timeout: NEVER, max_deliveries: MANY });
  for (const service of Object.values(idle.services)) {
    fillSteps(service.steps);
    service.steps.push({ name: "skipped", cpu: "1s", chance: 0 });
    fill(service, {
      rate_limit: WIDE_OPEN,
      memory: { limit: "1Ti", per_request: "1B" },
      contention: {},
      cold: { for: "5s", slowdown: 1 },
      max_connections: MANY,
      cost: 1,
    });
    if (service.workers)
      fill(service, { queue: { limit: MANY, timeout: NEVER }, shed: [{ priority_below: -5, when_busy_above: 0 }] });
    fill(service.proxy, { rate_limit: WIDE_OPEN, max_conns: MANY, fallback: { on: [418] } });
  }
  idle.services.unused = { instances: 2, autoscale: { max: 3 }, kubernetes: { liveness: {} } };
  idle.clients.silent = { call: "unused", rate: 0 };
  idle.alerts = { ...idle.alerts, quiet: "c0.ok > 1000000000" };
  idle.events.push(
    { do: "crash", at: NEVER },
    { do: "crash", when: "quiet" },
    { do: "set", at: NEVER, values: { load: 2 } },
  );
  return idle;
}

test("a feature that never triggers changes nothing", { timeout: 0 }, async () => {
  for (const written of await sampleScenarios(SCENARIOS * 0.15, SEED)) {
    const idle = metricsOf(withIdleFeatures(written));
    // `breaker_open_s` is an average over the breakers of all steps of one name, the idle ones too.
    const changed = Object.entries(metricsOf(written)).filter(
      ([name, value]) =>
        value !== null && !name.endsWith("breaker_open_s") && Math.abs(idle[name] - value) > 1e-6 * Math.abs(value),
    );
    const listed = changed.slice(0, 4).map(([name, value]) => `${name}: ${value} became ${idle[name]}`);
    expect.soft(listed, `${listed}\n${JSON.stringify(written)}`).toEqual([]);
  }
});

// Names that sort the other way, that are also keys or metrics, or that are in other scripts.
const NAMES = {
  s1: "workers",
  s2: "결제",
  s3: "api.v2",
  c0: "users",
  c1: "rate",
  e: "steps",
  p: "timeout",
  x: "ok",
  y: "p99",
  a: "z",
  b: "서울",
  c: "1",
  g0: "values",
  g1: "load",
  page: "fired",
};

function renamed(text) {
  return text.replace(/\b(s\d|c\d|g\d|page|[abcepxy])(?=q\d|\b)/g, (name) => NAMES[name]);
}

function reordered(written) {
  const reversed = (map) => Object.fromEntries(Object.entries(map).reverse());
  return {
    ...written,
    clients: reversed(written.clients),
    services: reversed(written.services),
    queues: reversed(written.queues),
  };
}

const RUNS = 12;

test("renaming and reordering components changes nothing beyond noise", { timeout: 0 }, async () => {
  for (const written of await sampleScenarios(SCENARIOS * 0.03, SEED)) {
    // Requests of two clients at one instant do go in the order of the file.
    if (written.clients.c1) written.clients.c1.at = "137us";
    const [before, after] = [written, JSON.parse(renamed(JSON.stringify(reordered(written))))].map((document) => {
      const scenario = scenarioOf(document);
      return Array.from({ length: RUNS }, (_, seed) => simulate(scenario, seed, { series: false }).metrics);
    });
    const counts = Object.keys(before[0]).filter((name) =>
      /^[^[]*\.(ok|attempts|received|published|consumed|restarts)$/.test(name),
    );
    const apart = counts.flatMap((name) => {
      const [was, is] = [before.map((run) => run[name]), after.map((run) => run[renamed(name)])];
      const error = Math.sqrt((sampleVariance(was) + sampleVariance(is)) / RUNS);
      // Student's t with 11 degrees of freedom or more passes 7 less than once in 40,000.
      return Math.abs(mean(was) - mean(is)) <= 7 * error ? [] : [`${name} ${mean(was)} ${mean(is)} ${error}`];
    });
    expect.soft(apart, `${apart}\n${JSON.stringify(written)}`).toEqual([]);
  }
});
