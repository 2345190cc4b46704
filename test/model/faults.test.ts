import { describe, expect, test } from "vitest";
import { expectBetween, expectBinomial } from "../support/expect.js";
import { changesOf, perInstance, steady, trace } from "../support/trace.js";

const fault = (kind, fromS, toS, keys) => ({ do: kind, at: `${fromS}s`, for: toS && `${toS - fromS}s`, ...keys });

describe("each fault", () => {
  // Work takes 2 s. One request is under way when the fault begins, one comes during it, and two come after it.
  const requests = [9000, 15_000, 21_000, 30_000];

  test.each([
    ["crash", {}, ["reset 1000", "refused 0", "refused 0", "ok 2000"]],
    ["blackhole", {}, ["unfinished", "unfinished", "refused 0", "ok 2000"]],
    ["hang", {}, ["ok 2000", "unfinished", "ok 2000", "ok 2000"]],
    ["pause", {}, ["ok 12000", "ok 7000", "ok 2000", "ok 2000"]],
    ["slow", { factor: 4 }, ["ok 5000", "ok 5750", "ok 2000", "ok 2000"]],
    ["latency", { delay: "300ms" }, ["ok 2000", "ok 2300", "ok 2000", "ok 2000"]],
    ["errors", {}, ["error 2000", "error 2000", "ok 2000", "ok 2000"]],
    ["unhealthy", {}, ["ok 2000", "ok 2000", "ok 2000", "ok 2000"]],
  ])("`%s` from 10 s to 20 s", (kind, keys, outcomes) => {
    expect(trace({ time: "2s", startup: "5s" }, requests, { events: [fault(kind, 10, 20, keys)] }).outcomes).toEqual(
      outcomes,
    );
  });

  test.each([
    ["crash", {}, 1],
    ["blackhole", {}, 1],
    ["hang", {}, 1],
    ["pause", {}, 1],
    ["unhealthy", {}, 1],
    ["latency", { delay: "600ms" }, 1],
    ["slow", { factor: 1000 }, 0],
    ["errors", {}, 0],
  ])("what a health check makes of `%s`", (kind, keys, ejections) => {
    const proxy = { health_check: { interval: "1s", timeout: "500ms" } };
    expect(trace({ proxy }, [0], { events: [fault(kind, 10, 20, keys)] }).metrics["api.ejections"]).toBe(ejections);
  });

  test("an event comes before a request of the same instant, at both of its ends", () => {
    expect(trace({}, [10_000, 20_000], { events: [fault("crash", 10, 20)] }).outcomes).toEqual(["refused 0", "ok 0"]);
  });

  test("without `for` it lasts", () => {
    expect(trace({}, [99_000], { events: [fault("crash", 10)] }).outcomes).toEqual(["refused 0"]);
  });

  test("a crash loses queued work too, and a black hole receives nothing", () => {
    const metricsUnder = (kind) =>
      trace({ workers: 1, time: "5s" }, [8000, 9000, 15_000], { events: [fault(kind, 10, 20)] }).metrics;
    expect(metricsUnder("crash")).toMatchObject({
      "api.lost": 2,
      "api.received": 2,
      "api.failed.reset": 2,
      "api.failed.refused": 1,
    });
    expect(metricsUnder("blackhole")).toMatchObject({
      "api.lost": 2,
      "api.received": 2,
      "api.failed.reset": 0,
      "api.failed.refused": 0,
    });
  });

  test("a hung request takes no worker", () => {
    const run = trace({ workers: 1, time: "1s" }, [15_000, 21_000], { events: [fault("hang", 10, 20)] });
    expect(run.outcomes).toEqual(["unfinished", "ok 1000"]);
    expect(changesOf(run, "api.impaired")).toEqual([
      [0, 0],
      [10, 1],
      [20, 0],
    ]);
  });

  test("after a pause the arrivals are served in order, behind those that were waiting", () => {
    const run = trace({ workers: 1, steps: [{ cpu: "2s" }] }, [9000, 9500, 11_000, 12_000], {
      events: [fault("pause", 10, 20)],
    });
    expect(run.outcomes).toEqual(["ok 12000", "ok 13500", "ok 14000", "ok 15000"]);
    expect(run.metrics["api.cpu"]).toBeCloseTo(0.08, 9);
  });

  test("a paused process reads an answer when it resumes", () => {
    const rest = { services: { db: { time: "2s" } }, events: [fault("pause", 10, 20, { service: "api" })] };
    expect(trace({ steps: [{ call: "db" }] }, [9000], rest).outcomes).toEqual(["ok 11000"]);
  });

  test("`errors` has a share and a status, on top of the service's own", () => {
    const events = [fault("errors", 0, undefined, { error_rate: "50%", status: 503 })];
    const api = { error_rate: "20%" };
    expectBinomial(steady({ rate: "40/s" }, api, { events }).metrics["web.ok"], 4000, 0.4);
    const { metrics } = steady({ rate: "40/s", retry: { attempts: 2, on: [503] } }, api, { events });
    expectBinomial(metrics["web.attempts"] - 4000, 4000, 0.8 * 0.5);
  });

  test("a `slow` factor is drawn once for each instance", () => {
    const factor = {
      mix: [
        { share: 0.25, value: 10 },
        { share: 0.75, value: 1 },
      ],
    };
    const events = [fault("slow", 0, undefined, { factor })];
    const run = steady({ rate: "8/s", timeout: "50ms" }, { instances: 200, time: "10ms" }, { events, interval: "50s" });
    const wasted = perInstance(run, "wasted");
    expect(new Set(wasted)).toEqual(new Set([0, 4]));
    expectBinomial(wasted.filter(Boolean).length, 200, 0.25);
  });
});

describe("targets", () => {
  // Instances 0 to 3 are in a, b, c and a; 4 and 5 are in b and c.
  const api = {
    instances: [
      { name: "old", count: 4 },
      { name: "new", count: 2 },
    ],
  };
  const services = { db: { instances: 3 }, managed: { zone: "none" } };

  function victimsOf(target) {
    const events = [fault("crash", 10, 20, target)];
    const { metrics } = trace(api, [0], { zones: ["a", "b", "c"], services, events, interval: "50s" });
    return Object.keys(metrics)
      .flatMap((name) => (metrics[name] > 0 && /^(.*\])\.restarts$/.exec(name)?.[1]) || [])
      .join(" ");
  }

  test.each([
    [{ zone: "b" }, "api[1] api[4] db[1]"],
    [{ zone: ["a", "c"], service: "db" }, "db[0] db[2]"],
    [{ service: "managed" }, "managed[0]"],
    [{ group: "new" }, "api[4] api[5]"],
    [{ group: "old", zone: "a" }, "api[0] api[3]"],
    [{ service: "api", instance: 5 }, "api[5]"],
    [{ instance: [0, 2] }, "api[0] api[2] db[0] db[2] managed[0]"],
    [{ service: "api", share: "50%" }, "api[0] api[1] api[2]"],
    [{ zone: "c", share: "10%" }, "api[2] db[2]"],
    [{}, "api[0] api[1] api[2] api[3] api[4] api[5] db[0] db[1] db[2] managed[0]"],
  ])("%j strikes %s", (target, victims) => {
    expect(victimsOf(target)).toBe(victims);
  });

  test.each([
    [{ zone: "a" }, [0, 25, 0, 25]],
    [{ service: "api" }, [0, 0, 25, 25]],
    [{ zone: "a", share: "100%" }, [0, 25, 25, 25]],
  ])("under errors on %j, of two old and two new instances these work: %j", (target, working) => {
    const events = [fault("errors", 0, undefined, target), { do: "scale", at: "100ms", to: 4 }];
    const run = steady({ rate: "1/s" }, { instances: 2 }, { zones: ["a", "b"], events });
    expect(perInstance(run, "failed.error").map((failed) => 25 - failed)).toEqual(working);
  });

  test("an instance that is added in a dead zone starts when the fault ends", () => {
    const events = [fault("blackhole", 10, 50, { zone: "b" }), { do: "scale", at: "20s", to: 4 }];
    const run = trace({ instances: 2, startup: "5s" }, [0], { zones: ["a", "b"], events });
    expect(changesOf(run, "api@a.up")).toEqual([
      [0, 1],
      [25, 2],
    ]);
    expect(changesOf(run, "api@b.up")).toEqual([
      [0, 1],
      [10, 0],
      [55, 2],
    ]);
  });
});

describe("overlaps", () => {
  test.each([
    ["crash", "crash"],
    ["crash", "blackhole"],
    ["blackhole", "crash"],
  ])("under `%s` and `%s` an instance starts when the last has ended", (first, second) => {
    const run = trace({}, [0], { events: [fault(first, 10, 30), fault(second, 20, 40)] });
    expect(changesOf(run, "api.up")).toEqual([
      [0, 1],
      [10, 0],
      [40, 1],
    ]);
    expect(run.metrics["api.restarts"]).toBe(1);
  });

  test("a vanished host refuses nothing, crashed or not", () => {
    const events = [fault("crash", 10, 40), fault("blackhole", 20, 30)];
    expect(trace({}, [15_000, 25_000, 35_000], { events }).outcomes).toEqual(["refused 0", "unfinished", "refused 0"]);
  });

  test("slow-downs multiply, delays add, and each ends on its own", () => {
    const outcomesUnder = (kind, first, second) =>
      trace({ time: "10ms" }, [15_000, 25_000, 35_000], {
        events: [fault(kind, 10, 30, first), fault(kind, 20, 40, second)],
      }).outcomes;
    expect(outcomesUnder("slow", { factor: 2 }, { factor: 3 })).toEqual(["ok 20", "ok 60", "ok 30"]);
    expect(outcomesUnder("latency", { delay: "5ms" }, { delay: "7ms" })).toEqual(["ok 15", "ok 22", "ok 17"]);
  });

  test("two pauses end with the later, and two error rates are independent", () => {
    expect(trace({}, [15_000], { events: [fault("pause", 10, 30), fault("pause", 20, 40)] }).outcomes).toEqual([
      "ok 25000",
    ]);
    const events = [0.5, 0.5].map((error_rate) => fault("errors", 0, undefined, { error_rate }));
    expectBinomial(steady({ rate: "40/s" }, {}, { events }).metrics["web.ok"], 4000, 0.25);
  });

  test.each(["crash", "blackhole"])("the restart after a `%s` cures a hang, and no other fault", (kind) => {
    const events = [fault("hang", 10), fault("slow", 10, undefined, { factor: 3 }), fault(kind, 20, 21)];
    expect(trace({ time: "10ms" }, [25_000], { events }).outcomes).toEqual(["ok 30"]);
  });

  test("a hang that strikes an instance while it is down holds for the process that follows", () => {
    const events = [fault("crash", 10, 20), fault("hang", 15, 30), fault("unhealthy", 17, 18)];
    expect(trace({}, [25_000, 35_000], { events }).outcomes).toEqual(["unfinished", "ok 0"]);
  });

  test("a crash during a start-up begins it again", () => {
    const run = trace({ startup: "10s" }, [0], { events: [fault("crash", 10, 20), fault("crash", 25, 26)] });
    expect(changesOf(run, "api.up")).toEqual([
      [0, 1],
      [10, 0],
      [36, 1],
    ]);
  });
});

describe("the network", () => {
  const zones = ["a", "b", "c"];
  const network = { same_zone: "1ms", cross_zone: "10ms" };
  const from = (zone, atMs = 0, keys = {}) => ({ atMs, zone, ...keys });

  test("a delay is paid each way, with a proxy or without, and a client without a zone is outside them all", () => {
    for (const proxy of [{}, { preset: "nginx" }]) {
      const { outcomes } = trace({ zone: "a", time: "100ms", proxy }, [from("a"), from("b"), 0], { zones, network });
      expect(outcomes).toEqual(["ok 102", "ok 120", "ok 120"]);
    }
  });

  test("with one zone everything is in it, except a service in `none`", () => {
    expect(
      trace({ steps: [{ call: "managed" }] }, [0], { network, services: { managed: { zone: "none" } } }).outcomes,
    ).toEqual(["ok 22"]);
  });

  test("a step calls from its instance's zone", () => {
    const rest = { zones, network, services: { db: { zone: "b" } } };
    expect(trace({ instances: 2, steps: [{ call: "db" }] }, [from("a"), from("b", 100)], rest).outcomes).toEqual([
      "ok 22",
      "ok 4",
    ]);
  });

  test("a refusal takes the round trip, and a request that has been sent arrives though its caller has left", () => {
    expect(trace({}, [0], { zones, network, events: [fault("crash", 0)] }).outcomes).toEqual(["refused 20"]);
    expect(trace({ time: "1ms" }, [{ atMs: 0, timeout: "5ms" }], { zones, network }).metrics["api.wasted"]).toBe(1);
  });

  test("each way draws its own delay", () => {
    // The sum of two even draws from 0 to 100 is under 50 with chance 1/8.
    const rest = { network: { same_zone: { uniform: [0, "100ms"] } } };
    expectBinomial(steady({ rate: "40/s", timeout: "50ms" }, {}, rest).metrics["web.ok"], 4000, 1 / 8);
  });

  test.each([[["a", "b"]], [["b", "a"]]])(
    "a partition between %j loses what crosses it, and nothing else",
    (between) => {
      const requests = [
        from("a", 9000),
        from("a", 15_000),
        from("b", 15_000),
        from("c", 15_000),
        15_000,
        from("a", 20_000),
      ];
      const { outcomes, metrics } = trace({ zone: "b", time: "2s" }, requests, {
        zones,
        events: [fault("partition", 10, 20, { between })],
      });
      expect(outcomes).toEqual(["unfinished", "unfinished", "ok 2000", "ok 2000", "ok 2000", "ok 2000"]);
      expect(metrics["api.received"]).toBe(5);
    },
  );

  test("overlapping partitions are counted", () => {
    const events = [
      fault("partition", 10, 30, { between: ["a", "b"] }),
      fault("partition", 20, 40, { between: ["a", "b"] }),
    ];
    expect(trace({ zone: "b" }, [from("a", 35_000), from("a", 45_000)], { zones, events }).outcomes).toEqual([
      "unfinished",
      "ok 0",
    ]);
  });

  test("a sidecar's health check sees a partition that a central proxy's does not", () => {
    const events = [fault("partition", 10, undefined, { between: ["a", "b"] })];
    const failedWith = (count) => {
      const api = { instances: 3, proxy: { count, health_check: { interval: "1s" } } };
      return steady({ rate: "3/s", zone: "a", timeout: "1s" }, api, { zones, events }).metrics["web.failed.timeout"];
    };
    expect(failedWith(1)).toBe(90);
    // The probe that fails starts within 1 s and takes 1 s.
    expectBetween(failedWith("per_caller"), 1, 2);
  });

  test("a proxy waits `connect_timeout` for a vanished host, and `timeout` for a hung one", () => {
    const outcomeOf = (kind, proxy) => trace({ proxy }, [1000], { events: [fault(kind, 0)] }).outcomes[0];
    const both = { connect_timeout: "1s", timeout: "5s" };
    expect([outcomeOf("blackhole", both), outcomeOf("hang", both)]).toEqual(["timeout 1000", "timeout 5000"]);
    expect(outcomeOf("blackhole", { timeout: "5s" })).toBe("timeout 5000");
    expect(outcomeOf("blackhole", { preset: "nginx", timeout: "5s" })).toBe("timeout 60000");
  });
});
