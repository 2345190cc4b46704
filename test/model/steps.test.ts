import { describe, expect, test } from "vitest";
import { expectBetween, expectBinomial } from "../support/expect.js";
import { steady, trace } from "../support/trace.js";

const services = { db: { time: "100ms" }, search: { time: "300ms" }, broken: { time: "50ms", error_rate: 1 } };
const once = (steps, more = {}) => trace({ steps }, [0], { services: { ...services, ...more } });

describe("cores", () => {
  const cpu = [{ cpu: "100ms" }];

  test.each([
    [1, 4, 400],
    [2, 4, 200],
    [8, 4, 100],
    [0.5, 1, 200],
  ])("%f cores are shared equally by %i requests, one core each at most", (cores, count, ms) => {
    expect(trace({ cores, steps: cpu }, Array(count).fill(0)).outcomes).toEqual(Array(count).fill(`ok ${ms}`));
  });

  test("a newcomer slows the work under way, and speeds up when that has left", () => {
    // The first has 60 ms left at 40 ms, which takes 120 ms at half speed. The second then has 40 ms left.
    expect(trace({ steps: cpu }, [0, 40]).outcomes).toEqual(["ok 160", "ok 160"]);
  });

  test("a wait takes no core, but holds its worker", () => {
    const { outcomes, metrics } = trace({ workers: 2, cores: 4, steps: [{ cpu: "1s" }, { wait: "4s" }] }, [0, 0, 0]);
    expect(outcomes).toEqual(["ok 5000", "ok 5000", "ok 10000"]);
    expect(metrics["api.cpu"]).toBeCloseTo(3 / (4 * 100), 9);
    expect(metrics["api.busy"]).toBeCloseTo(15 / (2 * 100), 9);
    expect(metrics["api.in_progress"]).toBeCloseTo(15 / 100, 9);
  });
});

describe("calls", () => {
  test("steps run in order, and a call has figures under its name or else its target's", () => {
    const { outcomes, metrics } = once([{ wait: "7ms" }, { call: "db" }, { call: "search", name: "find" }]);
    expect(outcomes).toEqual(["ok 407"]);
    expect(metrics).toMatchObject({ "api.db.mean_ms": 100, "api.find.mean_ms": 300 });
  });

  test("a request holds its worker during a call", () => {
    expect(trace({ workers: 1, steps: [{ call: "db" }] }, [0, 0], { services }).outcomes).toEqual(["ok 100", "ok 200"]);
  });

  test("a failed step fails the request, and the failure is counted where it arose", () => {
    const { outcomes, metrics } = once([{ call: "broken" }, { call: "db" }]);
    expect(outcomes).toEqual(["error 50"]);
    expect(metrics).toMatchObject({
      "db.received": 0,
      "broken.failed.error": 1,
      "api.failed.error": 0,
      "api.completed": 1,
    });
  });

  test("the root cause travels up through every tier and group", () => {
    const more = {
      middle: { steps: [{ parallel: [{ call: "full" }] }] },
      full: { workers: 1, queue: { limit: 0 }, time: "1s" },
    };
    const { outcomes, metrics } = trace({ steps: [{ call: "middle" }] }, [0, 10], { services: more });
    expect(outcomes).toEqual(["ok 1000", "queue_full 0"]);
    expect(metrics).toMatchObject({
      "api.middle.failed.queue_full": 1,
      "full.failed.queue_full": 1,
      "middle.failed.queue_full": 0,
    });
  });

  test("`error_rate` fails its share after the work is done", () => {
    const { metrics } = steady({ rate: "40/s" }, { time: "70ms", error_rate: "10%" });
    expectBinomial(metrics["web.failed.error"], 4000, 0.1);
    expect(metrics["web.failed_p50_ms"]).toBe(70);
  });

  test("two services' errors are independent", () => {
    const { metrics } = steady(
      { rate: "40/s" },
      { error_rate: 0.5, steps: [{ call: "db" }, { call: "db" }] },
      { services: { db: { error_rate: 0.5 } } },
    );
    expectBinomial(metrics["web.ok"], 4000, 1 / 8);
  });
});

describe("`parallel`", () => {
  test("it takes as long as its slowest branch, which may be a group", () => {
    expect(
      once([{ parallel: [{ call: "search" }, { steps: [{ call: "db" }, { wait: "250ms" }] }] }, { wait: "1ms" }])
        .outcomes,
    ).toEqual(["ok 351"]);
  });

  test("it fails at the first failure, and leaves the other branches", () => {
    const { outcomes, metrics } = once([
      { parallel: [{ steps: [{ call: "search" }, { call: "db" }] }, { call: "broken" }] },
    ]);
    expect(outcomes).toEqual(["error 50"]);
    expect(metrics).toMatchObject({ "search.wasted": 1, "db.received": 0, "api.search.failed.unfinished": 1 });
  });

  test("a branch with a fallback does not fail it", () => {
    expect(once([{ parallel: [{ call: "search" }, { call: "broken", fallback: "default" }] }]).outcomes).toEqual([
      "fallback 300",
    ]);
  });

  test("its `cpu` branches share the cores", () => {
    const steps = [{ parallel: [{ cpu: "100ms" }, { cpu: "100ms" }] }];
    expect([1, 2].map((cores) => trace({ cores, steps }, [0]).outcomes[0])).toEqual(["ok 200", "ok 100"]);
  });
});

describe("`chance` and `repeat`", () => {
  const many = (steps) => steady({ rate: "40/s" }, { steps }, { services }).metrics;

  test("each step's chance is drawn apart from the others'", () => {
    const metrics = many([
      { call: "db", chance: "30%" },
      { call: "broken", chance: "50%" },
      { call: "search", chance: "50%" },
    ]);
    expectBinomial(metrics["api.db.requests"], 4000, 0.3);
    expectBinomial(metrics["api.search.requests"], 4000, 0.25);
  });

  test("rounds run one after another, and stop at a failure", () => {
    expect(once([{ steps: [{ call: "db" }, { wait: "1ms" }], repeat: 3 }]).outcomes).toEqual(["ok 303"]);
    expect(
      once([
        { call: "db", repeat: 0 },
        { wait: "5ms", repeat: 2 },
      ]).outcomes,
    ).toEqual(["ok 10"]);
    expect(once([{ call: "broken", repeat: 3 }]).outcomes).toEqual(["error 50"]);
  });

  test("a fraction keeps its mean", () => {
    expectBinomial(many([{ call: "db", repeat: 2.25 }])["api.db.requests"] - 8000, 4000, 0.25);
  });

  test("a group's chance is drawn once, and the chance of a step in it in each round", () => {
    expect(many([{ steps: [{ wait: "10ms" }], repeat: 4, chance: "40%" }])).toMatchObject({
      "web.p50_ms": 0,
      "web.p90_ms": 40,
    });
    expectBinomial(many([{ steps: [{ call: "broken", chance: "50%" }], repeat: 3 }])["web.ok"], 4000, 1 / 8);
  });

  test("each round draws its own time", () => {
    // The sum of two even draws from 0 to 100 has its 90th percentile at 200 - sqrt(2000), with a standard error of 1.06.
    const p90 = many([{ wait: { uniform: [0, "100ms"] }, repeat: 2 }])["web.p90_ms"];
    expectBetween(p90, 155.3 * 0.99 - 4.3, 155.3 * 1.01 + 4.3);
  });
});

describe("a policy on a step", () => {
  test("that of `steps` covers all its rounds, and a call's covers each", () => {
    expect(once([{ steps: [{ call: "db" }], repeat: 3, timeout: "250ms" }]).outcomes).toEqual(["timeout 250"]);
    expect(once([{ call: "db", repeat: 3, timeout: "250ms" }]).outcomes).toEqual(["ok 300"]);
  });

  test("a group's retry starts it again from its first step", () => {
    const { outcomes, metrics } = once([
      { name: "both", steps: [{ call: "db" }, { call: "broken" }], retry: { attempts: 2 } },
    ]);
    expect(outcomes).toEqual(["error 300"]);
    expect(metrics).toMatchObject({
      "db.received": 2,
      "api.both.requests": 1,
      "api.both.attempts": 2,
      "api.db.requests": 2,
    });
  });

  test("a step can hedge, and can have a deadline with a fallback call", () => {
    const uneven = { instances: [{ values: { time: "1s" } }, { values: { time: "10ms" } }] };
    expect(once([{ call: "uneven", hedge: { after: "50ms" } }], { uneven }).outcomes).toEqual(["ok 60"]);
    expect(once([{ call: "search", deadline: "20ms", fallback: { call: "db" } }]).outcomes).toEqual(["fallback 120"]);
  });
});

describe("when the caller leaves", () => {
  const requests = [{ atMs: 0, timeout: "100ms" }, { atMs: 10, timeout: "100ms" }, 200];

  test("by default the work goes on, queued work too, and is wasted", () => {
    const { outcomes, metrics } = trace({ workers: 1, time: "1s" }, requests);
    expect(outcomes).toEqual(["timeout 100", "timeout 100", "ok 2800"]);
    expect(metrics).toMatchObject({ "api.completed": 3, "api.wasted": 2 });
  });

  test("`cancel` frees the worker and the place in the queue", () => {
    const { outcomes, metrics } = trace({ workers: 1, time: "1s", on_disconnect: "cancel" }, requests);
    expect(outcomes[2]).toBe("ok 1000");
    expect(metrics).toMatchObject({ "api.received": 3, "api.completed": 1, "api.wasted": 0 });
  });

  test.each([
    ["continue", "cancel", { "db.completed": 2, "db.wasted": 0 }],
    ["cancel", "continue", { "db.completed": 1, "db.wasted": 1 }],
    ["cancel", "cancel", { "db.completed": 0, "db.received": 1 }],
  ])(
    "with `%s` above and `%s` below, the news goes no further than the first that continues",
    (above, below, expected) => {
      const api = { on_disconnect: above, steps: [{ call: "db", repeat: 2 }] };
      expect(
        trace(api, [requests[0]], { services: { db: { time: "1s", on_disconnect: below } } }).metrics,
      ).toMatchObject(expected);
    },
  );
});
