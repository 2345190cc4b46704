import { describe, expect, test } from "vitest";
import { expectBetween } from "../support/expect.js";
import { changesOf, SEEDS, steady, timesOf, trace } from "../support/trace.js";

const restart = { do: "crash", service: "api", at: "1s", for: "9s" };

describe("memory", () => {
  const memory = { limit: "100Mi", base: "20Mi", per_request: "40Mi" };

  test("a request holds its share while it has a worker, and exactly the limit is allowed", () => {
    const run = trace({ time: "1500ms", workers: 2, memory }, [0, 0, 0]);
    expect(run.metrics).toMatchObject({ "api.ooms": 0, "api.memory_max": 1, "api.memory_max_bytes": 100 * 2 ** 20 });
    expect(changesOf(run, "api.memory_max").map(([, share]) => share)).toEqual([1, 0.6, 0.2]);
  });

  test("past the limit all that the process holds is reset, and it refuses until it has started again", () => {
    const { outcomes, metrics } = trace({ time: "1s", memory, startup: "5s" }, [0, 100, 200, 5100, 5300]);
    expect(outcomes).toEqual(["reset 200", "reset 100", "reset 0", "refused 0", "ok 1000"]);
    expect(metrics).toMatchObject({
      "api.ooms": 1,
      "api.restarts": 1,
      "api.lost": 3,
      "api.received": 4,
      "api.failed.reset": 3,
      "api.failed.refused": 1,
    });
  });

  test("requests that wait for a worker die with the process", () => {
    expect(trace({ time: "1s", workers: 1, memory }, [0, { atMs: 10, size: 3 }, 20]).outcomes).toEqual([
      "ok 1000",
      "reset 990",
      "reset 980",
    ]);
  });

  test("work whose caller has left still holds memory", () => {
    const web = { rate: "1/s", timeout: "500ms" };
    const oomsWith = (on_disconnect) =>
      steady(web, { time: "10s", memory, on_disconnect }, { duration: "9s" }).metrics["api.ooms"];
    expect(["continue", "cancel"].map(oomsWith)).toEqual([3, 0]);
  });

  test("a leak stays until the restart", () => {
    const run = steady({ rate: "1/s" }, { memory: { limit: "100Mi", base: "20Mi", leak: "2Mi" } });
    // There is room for 40, so each 41st request kills it.
    expect(timesOf(run, "api.ooms")).toEqual([40, 81]);
  });

  test("pressure slows the work under way for as long as it lasts", () => {
    const api = { time: "1s", memory: { ...memory, pressure: { above: "60%", slowdown: 4 } } };
    // Together from 0.5 s: the first needs 2 s for its second half, and the other then has half left.
    expect(trace(api, [0, 500, 9000]).outcomes).toEqual(["ok 2500", "ok 2500", "ok 1000"]);
  });

  test("without a limit there is no share, and without `memory` no figure at all", () => {
    expect(trace({ memory: { base: "1kB" } }, [0]).metrics).toMatchObject({
      "api.memory_max": null,
      "api.memory_max_bytes": 1000,
    });
    expect(trace({}, [0]).metrics).toMatchObject({
      "api.memory_max": null,
      "api.memory_max_bytes": null,
      "api.busy": null,
    });
  });
});

describe("start-up", () => {
  test("at time 0 all instances are up and warm", () => {
    expect(trace({ time: "10ms", startup: "1m", cold: { for: "1m", slowdown: 9 } }, [0]).outcomes).toEqual(["ok 10"]);
  });

  test("an instance refuses while it is down and while it starts", () => {
    const run = trace({ startup: "5s" }, [9999, 14_999, 15_001], { events: [restart] });
    expect(run.outcomes).toEqual(["refused 0", "refused 0", "ok 0"]);
    expect(changesOf(run, "api.down")).toEqual([
      [0, 0],
      [1, 1],
      [10, 0],
    ]);
    expect(changesOf(run, "api.starting")).toEqual([
      [0, 0],
      [10, 1],
      [15, 0],
    ]);
  });

  test("each instance draws its own time", () => {
    const run = trace({ instances: 400, startup: { uniform: [0, "20s"] } }, [0], {
      events: [restart],
      interval: "10s",
    });
    // In the first 10 s an instance is up for max(0, 10 - start-up): a mean share of 1/4, with a variance of 5/48.
    const slack = 4 * Math.sqrt((400 * 5) / 48);
    expectBetween(run.timeline.series["api.up"][1], 100 - slack, 100 + slack);
  });

  test.each([(steps) => steps, (steps) => ({ steps })])(
    "steps that fail are tried again until they succeed",
    (form) => {
      const api = { startup: form([{ wait: "3s" }, { call: "config" }, { wait: "1s" }]) };
      const events = [restart, { do: "crash", service: "config", at: 0, for: "20s" }];
      const run = trace(api, [0], { events, services: { config: {} } });
      expect(timesOf(run, "api.restarts")).toEqual([10, 13, 16, 19]);
      expect(changesOf(run, "api.up")).toEqual([
        [0, 1],
        [1, 0],
        [23, 1],
      ]);
    },
  );

  test("one that fails at once is tried once a second", () => {
    const run = trace({ startup: [{ call: "config" }] }, [0], {
      events: [restart],
      services: { config: { instances: 0 } },
    });
    expect(run.metrics["api.restarts"]).toBe(90);
  });

  test("the CPU that a start-up uses is a share of that instance's cores", () => {
    const run = trace({ instances: 2, startup: [{ cpu: "10s" }] }, [0], { events: [{ ...restart, instance: 0 }] });
    expect(changesOf(run, "api.cpu")).toEqual([
      [0, 0],
      [10, 0.5],
      [20, 0],
    ]);
  });

  test("`busy` and `cpu` are shares of the capacity that is up", () => {
    const api = { instances: 2, workers: 4, cores: 2, steps: [{ cpu: "500ms" }] };
    const { metrics } = steady({ rate: "2/s" }, api, { events: [{ do: "crash", instance: 0, at: 0 }], warmup: "10s" });
    expect(metrics["api.cpu"]).toBeCloseTo(0.5 / 2, 6);
    expect(metrics["api.busy"]).toBeCloseTo(0.5 / 4, 6);
    expect(metrics["api[0].cpu"]).toBeNull();
  });
});

describe("slow-downs", () => {
  const cold = { for: "40s", slowdown: 5 };

  test("a cold start fades in a straight line, from when the instance serves", () => {
    const { metrics } = trace({ time: "10ms", startup: "10s", cold }, [20_001, 30_001, 50_001, 60_001], {
      events: [restart],
    });
    // The fade goes in 100 steps, so it may be half of one off.
    for (const [index, ms] of [50, 40, 20, 10].entries())
      expectBetween(metrics[`r${index}.mean_ms`], ms - 0.21, ms + 0.21);
  });

  test("work under way speeds up as it fades", () => {
    // The work done while it fades is the integral of 1 / (5 - t/10), which is 10 ln 5 seconds.
    const { metrics } = trace({ time: "30s", cold }, [10_000], { events: [restart] });
    expect(metrics["r0.mean_ms"] / 1000).toBeCloseTo(40 + 30 - 10 * Math.log(5), 2);
  });

  test.each([
    [{ alpha: 0.5 }, 200],
    [{ beta: 0.5 }, 400],
    [{ alpha: 0.1, beta: 0.01 }, 126],
  ])("contention of %o makes 3 requests of 100 ms take %i ms, and leaves one alone", (contention, ms) => {
    expect(trace({ time: "100ms", contention }, [0, 0, 0, 5000]).outcomes).toEqual([
      ...Array(3).fill(`ok ${ms}`),
      "ok 100",
    ]);
  });

  test("requests that wait for a worker do not contend", () => {
    expect(trace({ time: "100ms", workers: 1, contention: { alpha: 1 } }, [0, 0]).outcomes).toEqual([
      "ok 100",
      "ok 200",
    ]);
  });

  test("they all multiply, on `cpu` and `wait` steps, and leave calls alone", () => {
    const api = {
      cores: 2,
      steps: [{ cpu: "1ms" }, { wait: "1ms" }, { call: "db" }],
      cold: { for: "300d", slowdown: 2 },
      contention: { alpha: 2 },
      memory: { limit: "10Mi", base: "9Mi", pressure: { above: "50%", slowdown: 5 } },
    };
    const events = [restart, { do: "slow", service: "api", at: 0, factor: 7 }];
    const { metrics } = trace(api, [20_000, 20_000], { events, services: { db: { time: "100ms" } } });
    const workMs = 2 * (2 * 3 * 5 * 7);
    expectBetween(metrics["r0.mean_ms"], 100 + 0.995 * workMs, 100 + workMs);
  });
});

describe.each(SEEDS.slice(0, 3))("health, as a probe every second sees it (seed %i)", (seed) => {
  const proxy = { health_check: { interval: "1s", timeout: "500ms" } };
  const burst = (count) => Array(count).fill(10_000);
  const ejections = (api, requests, rest) =>
    trace({ proxy, ...api }, requests, { seed, ...rest }).metrics["api.ejections"];

  test("`memory_above` takes it out until the memory is given back", () => {
    const api = { time: "10s", memory: { limit: "100Mi", per_request: "40Mi" }, health: { memory_above: "40%" } };
    expect(ejections(api, burst(1))).toBe(0);
    expect(trace({ proxy, ...api }, [...burst(2), 11_001, 19_999, 21_001], { seed }).outcomes.slice(2)).toEqual([
      "no_upstream 0",
      "no_upstream 0",
      "ok 10000",
    ]);
  });

  test("`queue_above` counts those that wait", () => {
    const api = { time: "5s", workers: 1, health: { queue_above: 2 } };
    expect([3, 4].map((count) => ejections(api, burst(count)))).toEqual([0, 1]);
  });

  test("`cpu_above` is a share of its cores", () => {
    const api = { cores: 4, steps: [{ cpu: "5s" }], health: { cpu_above: "60%" } };
    expect([2, 3].map((count) => ejections(api, burst(count)))).toEqual([0, 1]);
  });

  test("a probe with steps waits for a worker, and one without is answered at once", () => {
    const api = { time: "5s", workers: 1 };
    expect([undefined, { steps: [] }].map((health) => ejections({ ...api, health }, burst(1)))).toEqual([0, 1]);
  });

  test("a probe that calls a dependency takes every instance out with it", () => {
    const rest = { services: { db: {} }, events: [{ do: "errors", service: "db", at: "10s", for: "5s" }] };
    expect(ejections({ instances: 3, health: { steps: [{ call: "db" }] } }, [0], rest)).toBe(3);
  });

  test("probes are not requests, and `error_rate` does not fail them", () => {
    const { metrics } = trace({ proxy, error_rate: 1, health: { steps: [{ wait: "1ms" }] } }, [0], { seed });
    expect(metrics).toMatchObject({ "api.received": 1, "api.completed": 1, "api.ejections": 0 });
  });
});
