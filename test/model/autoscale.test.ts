import { describe, expect, test } from "vitest";
import { expectBetween } from "../support/expect.js";
import { changesOf, SEEDS, steady, trace } from "../support/trace.js";

const RUN = { duration: "600s", interval: "5s" };
const counts = (run) => changesOf(run, "api.instances_max").map(([, count]) => count);
const changeS = (run, nth) => changesOf(run, "api.instances_max")[nth][0];

/** A service whose load comes to this many cores. The requests are short, so that a scrape meets many of them. */
function onCpu(cores, instances, autoscale, keys, rest) {
  const api = { instances, steps: [{ cpu: "100ms" }], autoscale: { max: 50, ...autoscale }, ...keys };
  const rate = Array.isArray(cores) ? cores : `${10 * cores}/s`;
  return steady({ rate }, api, { ...RUN, ...rest });
}

describe("targets", () => {
  test("on CPU it settles at the load over the target, which is 80% unless named", () => {
    expect(counts(onCpu(1.8, 2, { cpu: "50%" }))).toEqual([2, 4]);
    expect(counts(onCpu(1.9, 2, {}))).toEqual([2, 3]);
  });

  test("it divides by `cpu_request`, not by `cores`", () => {
    expect(counts(onCpu(0.9, 2, { cpu: "100%" }, { cores: 4, cpu_request: 0.25 }))).toEqual([2, 4]);
  });

  test("nothing changes within the tolerance", () => {
    expect(counts(onCpu(2.14, 4, { cpu: "50%" }))).toEqual([4]);
    expect(counts(onCpu(2.14, 4, { cpu: "50%", tolerance: "2%" }))).toEqual([4, 5]);
    expect(counts(onCpu(2.14, 4, { cpu: "50%", behavior: { scale_up: { tolerance: "2%" } } }))).toEqual([4, 5]);
    expect(counts(onCpu(0.9, 4, { cpu: "50%", behavior: { scale_down: { tolerance: "60%" } } }))).toEqual([4]);
  });

  test("a service that waits does not scale on CPU, and does on `busy`", () => {
    const waiting = { workers: 10, steps: [{ wait: "1800ms" }] };
    expect(counts(onCpu(1, 2, { min: 2, cpu: "50%" }, waiting))).toEqual([2]);
    expect(counts(onCpu(1, 2, { min: 2, cpu: "50%", busy: "50%" }, waiting))).toEqual([2, 4]);
  });

  test("memory is a share of `request`, or else of `limit`, and memory that load does not cause scales it to `max`", () => {
    const idle = (memory) => counts(trace({ instances: 4, memory, autoscale: { max: 6, memory: "50%" } }, [0], RUN));
    expect(idle({ base: "500Mi", limit: "1000Mi" })).toEqual([4]);
    expect(idle({ base: "500Mi", limit: "1000Mi", request: "800Mi" })).toEqual([4, 5, 6]);
  });

  test("`backlog` asks for the waiting messages over the target", () => {
    const api = { instances: 4, workers: 1, time: "1h", autoscale: { max: 50, backlog: 20 } };
    const run = steady({ call: "jobs", rate: "1300/s", for: "100ms" }, api, {
      ...RUN,
      queues: { jobs: { consumer: "api" } },
    });
    // 130 messages, less one for each worker.
    expect(counts(run)).toEqual([4, 7]);
  });
});

describe("bounds", () => {
  test("it stays from `min` to `max`, and goes straight to one that it is outside of", () => {
    expect(counts(onCpu(2.7, 3, { max: 5, cpu: "30%" }))).toEqual([3, 5]);
    expect(counts(onCpu(0.1, 6, { min: 3 }))).toEqual([6, 3]);
    const raised = onCpu(0.1, 1, { min: 20 });
    expect(counts(raised).at(-1)).toBe(20);
    expect(changesOf(raised, "api.instances_max").at(-1)[0]).toBeLessThan(15);
  });

  test("without `instances` the run begins with `min`", () => {
    expect(changesOf(onCpu(0.1, undefined, { min: 12 }, { startup: "1m" }), "api.up")).toEqual([[0, 12]]);
  });

  test("it undoes a `scale` event after the down window, unless that was to 0", () => {
    const scaled = (to) => counts(onCpu(0.9, 2, { cpu: "50%" }, {}, { events: [{ do: "scale", at: "52s", to }] }));
    expect([scaled(10), scaled(0)]).toEqual([
      [2, 10, 2],
      [2, 0],
    ]);
  });

  test("a `set` of `autoscale.min` holds it up", () => {
    const events = [{ do: "set", at: "50s", for: "400s", values: { "services.api.autoscale.min": 9 } }];
    const run = onCpu(0.9, 2, { cpu: "50%" }, {}, { events });
    expect(counts(run)).toEqual([2, 9, 2]);
    expectBetween(changeS(run, 1), 50, 65);
    expectBetween(changeS(run, 2), 450, 470);
  });
});

describe.each(SEEDS.slice(0, 3))("timing (seed %i)", (seed) => {
  const step = (before, after) => [{ rate: `${10 * before}/s`, for: "100s" }, { rate: `${10 * after}/s` }];

  test.each([
    [{}, 15, 15],
    [{ metric_resolution: "60s", sync_period: "5s" }, 60, 5],
    [{ metric_resolution: "2s", sync_period: "1s" }, 2, 1],
  ])(
    "with %o a step in load is met within two scrapes and a sync, and served after the start-up",
    (keys, scrapeS, syncS) => {
      const run = onCpu(
        step(1, 1.4),
        2,
        { cpu: "50%", ...keys },
        { startup: "40s" },
        { seed, duration: "300s", interval: "1s" },
      );
      expect(counts(run)).toEqual([2, 3]);
      // A scrape passes the tolerance once 30% of its window has the new load.
      expectBetween(changeS(run, 1), 100 + Math.floor(0.3 * scrapeS), 100 + 2 * scrapeS + syncS);
      expect(changesOf(run, "api.up")[1][0]).toBe(changeS(run, 1) + 40);
    },
  );

  test("it scales down 300 s after the last high reading, or after `stabilization_window`", () => {
    const downS = (behavior) => changeS(onCpu(step(1, 0.4), 2, { cpu: "50%", behavior }, {}, { seed }), 1);
    expectBetween(downS(undefined), 400, 450);
    expectBetween(downS({ scale_down: { stabilization_window: "1m" } }), 145, 210);
    expectBetween(downS({ scale_down: { stabilization_window_seconds: 0 } }), 110, 150);
  });

  test("pods that are starting count as idle, so it waits for them before it asks again", () => {
    // Saturated pods read 100%, twice the target, however great the load.
    const run = onCpu(3.8, 2, { cpu: "50%" }, { workers: 1, queue: { limit: 5 }, startup: "2m" }, { seed });
    expect(counts(run)).toEqual([2, 4, 8]);
    expect(changeS(run, 2) - changeS(run, 1)).toBeGreaterThanOrEqual(120);
  });

  test("a lost zone's pods count as idle too: 8 of 12 at 95% bring no scale-up, and 8 at 150% bring 20", () => {
    const rest = { seed, duration: "120s", zones: ["a", "b", "c"], events: [{ do: "blackhole", zone: "b", at: 0 }] };
    const keys = { cpu_request: 0.1, steps: [{ cpu: "10ms" }], kubernetes: { node_grace: 0 }, startup: "10m" };
    expect([7.6, 11.9].map((cores) => counts(onCpu(cores, 12, { cpu: "60%" }, keys, rest)))).toEqual([[12], [12, 20]]);
  });

  test("the CPU of a young pod counts only once a whole sample is from after it was ready", () => {
    // The pod that is added at 50 s burns a whole core until 110 s, which is ten times its request.
    const keys = { cpu_request: 0.1, steps: [{ cpu: "10ms" }], startup: [{ cpu: "60s" }] };
    const run = onCpu(1, 2, { cpu: "50%" }, keys, {
      seed,
      duration: "200s",
      events: [{ do: "scale", at: "50s", to: 3 }],
    });
    expect(counts(run)).toEqual([2, 3]);
  });
});

test("`behavior` limits each step", () => {
  const climb = (behavior) =>
    counts(
      trace({ memory: { base: "1Gi", request: "1Mi" }, autoscale: { max: 20, memory: "100%", behavior } }, [0], RUN),
    );
  expect(climb(undefined)).toEqual([1, 4, 8, 16, 20]);
  expect(climb({})).toEqual([1, 5, 10, 20]);
  expect(climb({ scale_up: { policies: [{ type: "pods", value: 7, period: "1m" }] } })).toEqual([1, 8, 15, 20]);
  expect(climb({ scale_up: { select_policy: "disabled" } })).toEqual([1]);
});
