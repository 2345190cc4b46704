import { describe, expect, test } from "vitest";
import { expectBetween } from "../support/expect.js";
import { changesOf, perInstance, SEEDS, steady, timesOf, trace } from "../support/trace.js";

/** The time at which a level that goes from 0 to 1 once did so, from its mean in each bucket. */
function roseAtS({ timeline }, name, durationS = 100) {
  return durationS - timeline.series[name].reduce((sum, level) => sum + level, 0) * timeline.time_s[1];
}

describe("restarts", () => {
  const fatal = { memory: { limit: "1Mi", per_request: "2Mi" }, kubernetes: {} };
  const restartsAfter = (killsS) =>
    timesOf(
      trace(
        fatal,
        killsS.map((s) => 1000 * s),
        { duration: "2000s", interval: "10s" },
      ),
      "api.restarts",
    );

  test("a container that dies 30 s after each start is started at 30, 70, 120, 190, 300, 490, 820 and 1,150 s", () => {
    expect(restartsAfter([30, 60, 100, 150, 220, 330, 520, 850])).toEqual([30, 70, 120, 190, 300, 490, 820, 1150]);
  });

  test("the back-off begins again after more than 600 s without an exit", () => {
    expect(restartsAfter([10, 20, 630])).toEqual([10, 30, 650]);
    expect(restartsAfter([10, 20, 640, 650])).toEqual([10, 30, 640, 660]);
  });

  test("meanwhile the pod gets no traffic and is not replaced", () => {
    const api = { ...fatal, instances: [{}, { values: { memory: null } }], startup: "20s" };
    const run = steady({ rate: "1/s" }, api, { duration: "40s" });
    expect(run.metrics).toMatchObject({ "web.failed.reset": 2, "web.failed": 2, "api.instances_max": 2 });
  });

  test("without a readiness probe a pod gets traffic as soon as it has started, and not before", () => {
    const run = trace({ kubernetes: {}, startup: "5s" }, [24_999, 25_001], {
      events: [{ do: "crash", at: "10s", for: "10s" }],
    });
    expect(run.outcomes).toEqual(["no_upstream 0", "ok 0"]);
  });

  test("outside Kubernetes there is no back-off, and a dead instance keeps its traffic", () => {
    const run = steady({ rate: "1/s" }, { ...fatal, kubernetes: undefined, startup: "4500ms" });
    expect(run.metrics).toMatchObject({ "api.ooms": 20, "web.failed.refused": 80 });
  });
});

describe.each(SEEDS)("probes (seed %i)", (seed) => {
  const pods = (kubernetes, events, keys) => trace({ kubernetes, ...keys }, [0], { events, seed });
  const hang = { do: "hang", at: "12s" };

  test("by default a hung pod is unready when the third probe, 10 s apart, has waited 1 s", () => {
    const run = pods({ readiness: {} }, [hang]);
    expectBetween(roseAtS(run, "api.ejected"), 12 + 21, 12 + 31);
    expect(run.metrics).toMatchObject({ "api.ejections": 1, "api.restarts": 0 });
  });

  test("the ticker is fixed: a hang is found exactly `timeout` later than an unhealthy answer", () => {
    const readiness = { period: "5s", timeout: "3s", fails: 4 };
    const [hung, unhealthy] = ["hang", "unhealthy"].map((kind) =>
      roseAtS(pods({ readiness }, [{ ...hang, do: kind }]), "api.ejected"),
    );
    expectBetween(unhealthy, 12 + 15, 12 + 20);
    expect(hung - unhealthy).toBeCloseTo(3, 6);
  });

  test("`fails` and `passes` count results in a row", () => {
    const readiness = { period: "2s", fails: 3, passes: 5 };
    const outS = (events) => 100 - roseAtS(pods({ readiness }, events), "api.ejected");
    const unhealthy = (at, length) => ({ do: "unhealthy", at, for: length });
    expect(outS([unhealthy("10s", "4s"), unhealthy("16s", "4s")])).toBe(0);
    expect(outS([unhealthy("10s", "20s")])).toBeCloseTo(20 - 2 * 2 + 4 * 2, 6);
  });

  test("readiness acts without a proxy, and with no pod ready there is no upstream", () => {
    const api = { instances: 2, kubernetes: { readiness: { period: "1s", fails: 1 } } };
    const rest = (instance) => ({ events: [{ do: "unhealthy", instance, at: 0 }], warmup: "10s", seed });
    expect(perInstance(steady({ rate: "1/s" }, api, rest(0)), "received")).toEqual([0, 90]);
    expect(steady({ rate: "1/s" }, api, rest([0, 1])).metrics["web.failed.no_upstream"]).toBe(90);
  });

  test("after a restart a pod is unready until it has started and passed", () => {
    const run = pods({ readiness: { period: "4s", passes: 2 } }, [{ do: "crash", at: "10s", for: "10s" }], {
      startup: "30s",
    });
    expectBetween(100 - roseAtS(run, "api.ejected"), 40 + 4, 40 + 8);
  });

  test("failed liveness kills at once, and the restart cures a hang", () => {
    const run = trace({ kubernetes: { liveness: {} } }, [20_000, 44_000], { events: [hang], seed });
    expect(run.metrics).toMatchObject({ "r0.failed.reset": 1, "r1.ok": 1, "api.restarts": 1 });
    expectBetween(20 + run.metrics["r0.failed_p50_ms"] / 1000, 12 + 21, 12 + 31);
  });

  test("probes wait for `startup`, unless `initial_delay` is given: too short a one kills every start", () => {
    const upAtEnd = (initial_delay) => {
      const run = pods({ liveness: { period: "2s", initial_delay } }, [{ do: "crash", at: 0, for: "1s" }], {
        startup: "30s",
      });
      return run.timeline.series["api.up"].at(-1);
    };
    // The third failure comes 4 to 6 s after the delay.
    expect([undefined, "26s", "23s"].map(upAtEnd)).toEqual([1, 1, 0]);
  });

  test("a liveness probe that waits behind users' requests kills a busy pod", () => {
    const api = { workers: 1, time: "50s", kubernetes: { liveness: {} } };
    const outcomeWith = (health) => trace({ ...api, health }, [0], { seed }).outcomes[0].split(" ")[0];
    expect([undefined, { steps: [] }].map(outcomeWith)).toEqual(["ok", "reset"]);
  });
});

describe("a lost zone", () => {
  const lost = (kubernetes, event) =>
    steady(
      { rate: "3/s", timeout: "1s" },
      { instances: 3, startup: "30s", kubernetes },
      {
        duration: "500s",
        zones: ["a", "b", "c"],
        events: [{ do: "blackhole", zone: "b", at: "10s", ...event }],
      },
    );

  test("its pods keep their traffic for 50 s whatever the probes, and are replaced elsewhere 300 s later", () => {
    const run = lost({ readiness: { period: "1s", initial_delay: "29s" }, liveness: { period: "1s" } });
    expect(run.metrics).toMatchObject({ "web.failed": 50, "web.failed.timeout": 50, "api.instances_max": 3 });
    expect(changesOf(run, "api.up")).toEqual([
      [0, 3],
      [10, 2],
      [390, 3],
    ]);
    expect(run.timeline.instances.api[3].zone).toBe("a");
  });

  test("`node_grace` and `evict_after` set those times", () => {
    const run = lost({ node_grace: "20s", evict_after: "60s" });
    expect(run.metrics["web.failed"]).toBe(20);
    expect(changesOf(run, "api.up").at(-1)).toEqual([120, 3]);
  });

  test("a pod whose node comes back in time starts again, and is not replaced", () => {
    const run = lost({}, { for: "200s" });
    expect(changesOf(run, "api[1].up")).toEqual([
      [0, 1],
      [10, 0],
      [240, 1],
    ]);
    expect(run.timeline.instances.api).toHaveLength(3);
    expect(run.metrics["web.failed"]).toBe(50);
  });

  test("all the pods of a zone are evicted together", () => {
    const rest = { duration: "400s", zones: ["a", "b"], events: [{ do: "blackhole", zone: "b", at: "10s" }] };
    expect(changesOf(trace({ instances: 8, kubernetes: {} }, [0], rest), "api@a.up")).toEqual([
      [0, 4],
      [360, 8],
    ]);
  });

  test("a crashed container, unlike a lost node, leaves the endpoints at once and is never replaced", () => {
    const run = lost({}, { do: "crash" });
    expect(run.metrics["web.failed"]).toBe(0);
    expect(changesOf(run, "api.up").at(-1)).toEqual([10, 2]);
  });
});

test.each([
  [undefined, "ok 60000"],
  [{}, "reset 31000"],
  [{ termination_grace: "5s" }, "reset 6000"],
  [{ termination_grace: "2500ms" }, "reset 3500"],
])(
  "an instance that is removed finishes its requests, with `kubernetes: %j` within the grace",
  (kubernetes, outcome) => {
    expect(
      trace({ time: "60s", kubernetes }, [9000], { events: [{ do: "scale", at: "10s", to: 0 }] }).outcomes,
    ).toEqual([outcome]);
  },
);
