import { describe, expect, test } from "vitest";
import { resolveCell, resolveCells } from "../../sim/scenario/cells.js";
import { metricsOf, scenarioOf } from "../support/scenarios.js";
import { problemsInCells, problemsWith, SHOP } from "./support.js";

test("the top level's defaults", () => {
  expect(scenarioOf(SHOP, { zones: null, events: null })).toMatchObject({
    warmup: 0,
    drain: 600_000,
    seed: 1,
    runs: 10,
    load: 1,
    interval: 1000,
    zones: ["default"],
  });
});

test("inside a feature that is named, missing keys take the real product's defaults", () => {
  const { clients, services } = scenarioOf(SHOP, {
    "clients.web.breaker": { type: "rate" },
    "services.api.proxy": { preset: "nginx", health_check: {}, outlier: {} },
    "services.api.kubernetes": { readiness: {} },
    "services.api.pools": { main: { to: "db" } },
  });
  const resilience4j = {
    threshold: 0.5,
    window: { calls: 100 },
    min_calls: 100,
    open_for: 60_000,
    trials: 10,
    slow_after: 60_000,
    slow_threshold: 1,
  };
  expect(clients.web.breaker).toMatchObject(resilience4j);
  expect(services.api).toMatchObject({
    proxy: {
      timeout: 60_000,
      max_fails: 1,
      fail_timeout: 10_000,
      next_upstream: { on: ["error", "timeout"] },
      health_check: { interval: 5000, fails: 1, passes: 1 },
      outlier: { interval: 10_000, base_ejection_time: 30_000, max_ejection_percent: 10, consecutive_5xx: 5 },
    },
    kubernetes: {
      readiness: { period: 10_000, timeout: 1000, fails: 3, passes: 1 },
      node_grace: 50_000,
      evict_after: 300_000,
    },
    pools: { main: { size: 10, timeout: 30_000 } },
  });
});

describe("paths", () => {
  const apiWith = (values) => scenarioOf(SHOP, values).services.api;

  test("a value replaces what is there, whole, and a longer path keeps its siblings", () => {
    const first = { "services.api.memory": { limit: "1k", base: "10B" } };
    expect(apiWith({ ...first, "services.api.memory.base": "20B" }).memory).toMatchObject({ limit: 1000, base: 20 });
    const written = resolveCell(SHOP, "base", "base", first).document;
    expect(scenarioOf(written, { "services.api.memory": { base: "20B" } }).services.api.memory.limit).toBeUndefined();
  });

  test("a list entry goes by its name, its target or its index", () => {
    for (const path of ["steps.db", "steps.1", "steps[1]"])
      expect(apiWith({ [`services.api.${path}.timeout`]: "2s" }).steps[1].timeout).toBe(2000);
    expect(scenarioOf(SHOP, { "events.outage.zone": "b" }).events[0].zone).toEqual(["b"]);
  });

  test("null removes a key or a list entry", () => {
    expect(apiWith({ "services.api.instances": null, "services.api.steps.work": null })).toMatchObject({
      instances: 1,
      steps: [{ call: "db" }],
    });
  });

  test("names may be in any script, and may hold dots", () => {
    const written = {
      duration: "10s",
      clients: { 업로드: { call: "v1.β", rate: "1/s", arrivals: "even" } },
      services: { "v1.β": { time: "1ms" } },
    };
    expect(metricsOf(written, { "services.v1.β.time": "7ms" })).toMatchObject({
      "업로드.max_ms": 7,
      "v1.β.received": 10,
    });
  });

  test("the document that they are applied to is left as it was", () => {
    const before = structuredClone(SHOP);
    scenarioOf(SHOP, { "services.api.steps.work.cpu": "1s", "events.outage": null });
    expect(SHOP).toEqual(before);
  });

  test.each([
    ["services.apj.workers", 1, '"apj" is not among the services. Did you mean "api"?'],
    ["services.api.wokers", 1, 'Unknown key "wokers". Did you mean "workers"?'],
    ["services.api.wokers", null, 'there is no key "wokers". Did you mean "workers"?'],
    ["events.outgae.at", "1s", 'the list has no entry "outgae". Did you mean "outage"?'],
    ["services.api.steps.2.cpu", "1s", 'the list has no entry "2"'],
    ["duration.x", 1, '"duration" is a single value'],
    ["services.__proto__.x", 1, "is not a path"],
  ])("%s = %j is an error", (path, value, message) => {
    expect(problemsWith({ [path]: value })).toEqual([expect.stringContaining(message)]);
  });
});

describe("variants and cases", () => {
  const written = {
    ...SHOP,
    variants: { bigger: { "services.api.instances": 5 } },
    cases: { busy: { load: 2, "services.api.instances": 3 }, calm: { events: [] } },
    slo: ["web.p99 < 1s", "web.success_rate > 40% during outage"],
  };

  test("they are crossed, the scenario itself is `base` in `base`, and the variant has the last word", () => {
    const cells = resolveCells(written).map(
      ({ scenario, ...cell }) => `${cell.variant}/${cell.case} ${scenario.services.api.instances} ${scenario.load}`,
    );
    expect(cells).toEqual([
      "base/base 2 1",
      "bigger/base 5 1",
      "base/busy 3 2",
      "bigger/busy 5 2",
      "base/calm 2 1",
      "bigger/calm 5 1",
    ]);
  });

  test("a case that removes an event drops the objectives that hold during it", () => {
    expect(["busy", "calm"].map((name) => resolveCell(written, "base", name).scenario.slo.length)).toEqual([2, 1]);
  });

  test.each([
    [{ variants: { base: { load: 2 } } }, 'variants.base: "base" is the scenario as written'],
    [{ variants: { lucky: { seed: 2 } } }, "variants.lucky.seed: All variants and cases share one `seed`"],
    [
      { variants: { v: { "services.api.cores": "x" } }, cases: { one: {}, two: {} } },
      "variants.v.services.api.cores: Expected a number",
    ],
    [
      { variants: { v: { "events.outage.for": "1s" } }, cases: { calm: { events: [] } } },
      'variants.v.events.outage.for: In case "calm": Unknown path',
    ],
  ])("%j is one error, at the place where it was written", (keys, message) => {
    expect(problemsInCells(keys)).toEqual([expect.stringContaining(message)]);
  });
});
