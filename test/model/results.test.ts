import { describe, expect, test } from "vitest";
import { seedOfRun } from "../../sim/kernel/random.js";
import { expectBetween } from "../support/expect.js";
import { changesOf, steady, timesOf, trace } from "../support/trace.js";

const errors = (fromS, toS, keys) => ({ do: "errors", at: `${fromS}s`, for: toS && `${toS - fromS}s`, ...keys });

describe("what is counted", () => {
  test("a client's requests by their start, each to its end; a service's work by when it happens", () => {
    const { metrics } = trace({ time: "30s" }, [19_999, 20_000, 99_999, 100_000], { warmup: "20s" });
    expect([0, 1, 2, 3].map((index) => metrics[`r${index}.ok`])).toEqual([0, 1, 1, 0]);
    expect(metrics).toMatchObject({ "api.received": 2, "api.completed": 2, "r0.goodput": 1 / 80, "r2.goodput": 0 });
  });

  test("the warm-up leaves its load and its faults behind, but not its figures", () => {
    const api = { workers: 1, time: "10s", memory: { limit: "10Mi", per_request: "1Mi" } };
    const { outcomes, metrics } = trace(api, [{ atMs: 0, size: 5 }, 0, 0, 15_000], { warmup: "15s" });
    expect(outcomes[3]).toBe("ok 25000");
    expect(metrics).toMatchObject({ "api.queue_max": 2, "api.memory_max": 0.1 });
    expect(metrics["api.busy"]).toBeCloseTo(25 / 85, 9);
  });

  test("what is still open `drain` after the end is unfinished: by default as long as the run, and at least 10 minutes", () => {
    const outcomeOf = (time, rest) => trace({ time }, [0], rest).outcomes[0].split(" ")[0];
    expect(["699s", "701s"].map((time) => outcomeOf(time))).toEqual(["ok", "unfinished"]);
    expect(["119m", "121m"].map((time) => outcomeOf(time, { duration: "1h" }))).toEqual(["ok", "unfinished"]);
    expect(["104s", "106s"].map((time) => outcomeOf(time, { drain: "5s" }))).toEqual(["ok", "unfinished"]);
  });

  test("a figure with no value is null, and a count that can apply is 0", () => {
    expect(trace({ error_rate: 1 }, [0]).metrics).toMatchObject({
      "r0.p99_ms": null,
      "r0.mean_ms": null,
      "r0.success_rate": 0,
      "r0.failed.shed": 0,
    });
    expect(steady({ rate: 0 }, {}).metrics).toMatchObject({
      "web.requests": 0,
      "web.success_rate": null,
      "web.retry_factor": null,
      "web.failed_p50_ms": null,
    });
  });

  test("percentiles are of successes, within 1%", () => {
    // Instance n takes n + 1 ms, and the last fails.
    const instances = Array.from({ length: 1001 }, (_, index) => ({
      values: { time: `${index + 1}ms`, error_rate: Number(index === 1000) },
    }));
    const { metrics } = steady({ rate: "1001/s" }, { instances }, { duration: "1s" });
    for (const [name, ms] of Object.entries({ p50: 500, p90: 900, p95: 950, p99: 990, p999: 999 }))
      expectBetween(metrics[`web.${name}_ms`], 0.99 * ms, 1.01 * ms);
    expect(metrics).toMatchObject({ "web.max_ms": 1000, "web.mean_ms": 500.5, "web.failed_p99_ms": 1001 });
  });

  test("run i has the seed plus i times 1,000,003", () => {
    expect([0, 1, 2].map((run) => seedOfRun(7, run))).toEqual([7, 1_000_010, 2_000_013]);
  });
});

describe("series", () => {
  test("a client's are by start time, except goodput", () => {
    const run = trace({ time: "30s" }, [10_000]);
    expect(["r0.ok", "r0.goodput", "api.completed"].map((name) => timesOf(run, name))).toEqual([[10], [40], [40]]);
  });

  test.each([
    ["10m", 1],
    ["601s", 2],
    ["1h", 6],
  ])("a run of %s has buckets of %i s", (duration, seconds) => {
    expect(trace({}, [0], { duration }).timeline.time_s[1]).toBe(seconds);
  });

  test("a service has them for each zone and its first 32 instances, and metrics for every instance", () => {
    const run = steady({ rate: "4/s" }, { instances: 40 }, { zones: ["a", "b"], interval: "10s" });
    expect(changesOf(run, "api@b.received")).toEqual([[0, 20]]);
    expect(["api[31].received", "api[32].received"].map((name) => name in run.timeline.series)).toEqual([true, false]);
    expect(run.metrics["api[39].received"]).toBe(10);
  });
});

describe("recovery", () => {
  function recovery(events, web = {}, api = {}, rest = {}) {
    const { metrics } = steady({ rate: "20/s", ...web }, api, { events, duration: "200s", ...rest });
    return [metrics["web.recovered"], metrics["web.recovery_s"]];
  }
  const crash = { do: "crash", at: "20s", for: "10s" };

  test("it runs from the last fault's end until the success rate is back", () => {
    expect(recovery([crash])).toEqual([1, 0]);
    expect(recovery([crash], {}, { startup: "25s" })).toEqual([1, 25]);
    expect(recovery([crash, errors(40, 45)], {}, { startup: "25s" })).toEqual([1, 10]);
  });

  test("it must hold until the end, and for 30 s", () => {
    expect(recovery([crash], {}, { startup: "140s" })).toEqual([1, 140]);
    expect(recovery([crash], {}, { startup: "141s" })).toEqual([0, null]);
    const relapse = { do: "set", at: "180s", for: "5s", values: { "services.api.error_rate": 1 } };
    expect(recovery([crash, relapse])).toEqual([0, null]);
  });

  test("a loss of 5 points is tolerated, and more is not", () => {
    const lasting = (instance) => recovery([crash, { do: "crash", at: "20s", instance }], {}, { instances: 40 })[0];
    expect(
      [
        [0, 1],
        [0, 1, 2],
      ].map(lasting),
    ).toEqual([1, 0]);
  });

  test("the level to come back to is the one between the warm-up and the first fault", () => {
    const halfBroken = { instances: [{}, { values: { error_rate: 1 } }] };
    expect(recovery([crash], {}, halfBroken)).toEqual([1, 0]);
    const early = { do: "set", at: 0, for: "15s", values: { "services.api.error_rate": 1 } };
    expect(
      recovery([early, crash, errors(20, undefined, { instance: 0 })], {}, { instances: 2 }, { warmup: "15s" }),
    ).toEqual([0, null]);
  });

  test("chance is not taken for a relapse, at a low rate or a low level", () => {
    for (const seed of [1, 2, 3]) {
      const rest = { duration: "2000s", seed };
      const events = [{ ...crash, at: "1000s" }];
      expect(recovery(events, { rate: "3/s", arrivals: "poisson" }, { error_rate: 0.3 }, rest)).toEqual([1, 0]);
    }
  });

  test("a window is widened to 200 requests, so at a low rate a few failures are not a relapse", () => {
    const blip = { do: "set", at: "250s", for: "5s", values: { "services.api.error_rate": 1 } };
    expect(recovery([crash, blip], { rate: "1/s" }, {}, { duration: "400s" })).toEqual([1, 0]);
    expect(recovery([crash, blip], { rate: "20/s" }, {}, { duration: "400s" })).toEqual([1, 225]);
  });

  test.each([
    ["a fault", []],
    ["a fault that ends", [errors(20)]],
    ["an earlier level", [errors(0, 10)]],
    ["30 s after the fault", [errors(20, 171)]],
    ["a fault, when an operator acts", [{ do: "scale", at: "20s", for: "10s", to: 0 }]],
  ])("there is no figure without %s", (_, events) => {
    expect(recovery(events)).toEqual([null, null]);
  });

  test("a flush counts as a fault", () => {
    expect(recovery([{ do: "flush", at: "20s" }], { keys: { count: 1 }, cache: { valid: "1h" } })).toEqual([1, 0]);
  });
});

describe("objectives", () => {
  // 1,000 requests of 40 ms, of which the 100 that begin from 40 s to 50 s take 240 ms and the 20 from 70 s fail.
  const events = [
    { name: "lag", do: "latency", delay: "200ms", at: "40s", for: "10s" },
    { name: "outage", do: "crash", at: "70s", for: "2s" },
  ];

  test.each([
    ["web.success_rate >= 98%", true],
    ["web.success_rate > 98%", false],
    ["web.success_rate == 0.98", true],
    ["web.failed.refused <= 20", true],
    ["web.failed < 20", false],
    ["web.p50 <= 40ms", true],
    ["web.p50 < 40ms", false],
    ["web.p95 <= 240ms", true],
    ["web.p95_ms <= 239", false],
    ["web.p99 < 1m", false],
    ["web.p99 <= 40ms during 0s..40s", true],
    ["web.p99 <= 40ms during 0s..41s", false],
    ["web.p50 >= 0.24s during lag", true],
    ["web.requests == 100 during lag", true],
    ["web.success_rate == 0 during outage", true],
    ["web.mean_ms < 1s during outage", false],
    ["web.goodput >= 590/m", false],
    ["web.goodput >= 580/m", true],
    ["web.recovery < 1m", false],
    ["api.busy < 100%", false],
    ["api.memory < 30%", true],
    ["api[0].memory < 1Gi", false],
    ["api.restarts == 0 during 0s..1m", true],
  ])("`%s` is %s", (rule, holds) => {
    const api = { time: "40ms", memory: { base: "1Gi", limit: "4Gi" } };
    expect(steady({ rate: "10/s" }, api, { events, slo: [rule] }).objectives[0].holds).toBe(holds);
  });

  test("a window leaves out the warm-up, and that of an event with no length runs to the end", () => {
    const slo = ["web.requests == 100 during 0s..30s", "web.requests == 400 during release"];
    const run = steady(
      { rate: "10/s" },
      {},
      { warmup: "20s", slo, events: [{ name: "release", do: "deploy", at: "60s" }] },
    );
    expect(run.objectives).toEqual([
      { value: 100, holds: true },
      { value: 400, holds: true },
    ]);
  });

  test("a step and a queue can have them, and a message that is never done is late", () => {
    const rest = {
      services: { mailer: { workers: 1, time: "190ms" } },
      queues: { jobs: { consumer: "mailer", limit: 1 } },
      slo: ["api.jobs.success_rate < 60%", "jobs.p50 < 1s", "jobs.p99 < 1h"],
    };
    const run = steady({ rate: "10/s" }, { steps: [{ call: "jobs" }] }, rest);
    expect(run.objectives.map(({ holds }) => holds)).toEqual([true, true, false]);
  });
});
