import { describe, expect, test } from "vitest";
import { expectBetween, expectBinomial } from "../support/expect.js";
import { changesOf, perInstance, SEEDS, steady, trace } from "../support/trace.js";

// The rules themselves are tested in test/upstream and test/proxy. Here a scenario's keys must reach them.

const received = (web, api, rest) => perInstance(steady(web, api, rest), "received");
const secondsOut = ({ timeline }, name = "api.ejected") => timeline.series[name].reduce((sum, level) => sum + level, 0);

describe("`balance`", () => {
  const uneven = (proxy) => ({ instances: [{ values: { time: "10ms" } }, { values: { time: "1h" } }], proxy });

  test.each(["least_conn", "random_two"])("`%s` leaves an instance that never answers after one request", (balance) => {
    expect(received({ rate: "1/s" }, uneven({ balance }), { drain: 0 })).toEqual([99, 1]);
  });

  test("`least_time` prefers the quicker instance, even when both are idle", () => {
    const instances = [{ values: { time: "10ms" } }, { values: { time: "400ms" } }];
    const slowShareOf = (balance) => received({ rate: "2/s" }, { instances, proxy: { balance } })[1] / 200;
    expect(slowShareOf("least_conn")).toBe(0.5);
    expect(slowShareOf("least_time")).toBeLessThan(0.25);
  });

  test("`random` draws by weight", () => {
    expectBinomial(
      received({ rate: "40/s" }, { instances: [{}, { weight: 3 }], proxy: { balance: "random" } })[0],
      4000,
      0.25,
    );
  });

  test.each([false, true])("`hash` keeps a key on one instance (consistent: %s)", (consistent) => {
    const counts = received(
      { rate: "1/s", keys: { count: 1 } },
      { instances: 4, proxy: { balance: "hash", consistent } },
    );
    expect(counts.toSorted((a, b) => a - b)).toEqual([0, 0, 0, 100]);
  });

  test("with `consistent`, a fifth instance moves about a fifth of the keys, and without it four fifths", () => {
    const movedWith = (consistent) => {
      const api = {
        instances: 4,
        proxy: { balance: "hash", consistent },
        steps: [{ call: "db", cache: { valid: "1h" } }],
      };
      const rest = { services: { db: {} }, events: [{ do: "scale", service: "api", at: "50s", to: 5 }], warmup: "50s" };
      return steady({ rate: "100/s", keys: { count: 400 } }, api, rest).metrics["db.received"] / 400;
    };
    // Four standard errors of a share of 400 keys are 0.08, and 160 points on the ring add 0.06.
    expectBetween(movedWith(true), 0.1, 0.3);
    expectBetween(movedWith(false), 0.72, 0.88);
  });

  test("`prefer_zone` stays in the caller's zone while it has a usable instance", () => {
    const api = { instances: 3, kubernetes: {}, proxy: { prefer_zone: true } };
    const rest = { zones: ["a", "b", "c"], events: [{ do: "crash", zone: "b", at: "60s" }] };
    expect(received({ rate: "1/s", zone: "b" }, api, rest)).toEqual([20, 60, 20]);
  });
});

describe("a group's own limits", () => {
  test("`max_conns`", () => {
    const api = { time: "1h", instances: [{ max_conns: 2 }, {}], proxy: { max_conns: 5 } };
    expect(received({ rate: "1/s" }, api, { drain: 0 })).toEqual([2, 5]);
  });

  test("`max_fails` and `fail_timeout`", () => {
    const api = { instances: [{ max_fails: 3, fail_timeout: "1h" }, { max_fails: 0 }, {}], proxy: { preset: "nginx" } };
    const run = steady({ rate: "1/s" }, api, { events: [{ do: "crash", instance: [0, 1], at: 0 }] });
    expect(perInstance(run, "ejections")).toEqual([1, 0, 0]);
    expect(run.metrics).toMatchObject({ "api[0].failed.refused": 3, "web.failed": 0 });
  });
});

describe("health checks", () => {
  const sick = [{ do: "unhealthy", instance: 0, at: "10s", for: "20s" }];

  test("`slow_start` eases a returning instance in, and a new one", () => {
    const proxy = { health_check: { interval: "10ms" }, slow_start: "40s" };
    for (const [instances, events] of [
      [2, sick],
      [1, [{ do: "scale", at: "30s", to: 2 }]],
    ]) {
      const { timeline } = steady({ rate: "50/s" }, { instances, proxy }, { events, interval: "10s" });
      const counts = timeline.series[`api[${2 - instances}].received`];
      // Its weight w climbs from 0 to 1 beside a weight of 1, and the integral of w / (1 + w) is 1 - ln 2.
      // Weights are whole per cents, rounded down, which costs up to 1% of 2,000.
      const expected = 2000 * (1 - Math.log(2));
      expectBetween(counts[3] + counts[4] + counts[5] + counts[6], expected - 20, expected + 2);
      expectBetween(counts[8], 249, 251);
    }
  });

  test("`mandatory` keeps traffic from a new instance until it passes", () => {
    const events = [
      { do: "unhealthy", zone: "b", at: 0, for: "50s" },
      { do: "scale", at: "10s", to: 2 },
    ];
    const earlyWith = (mandatory) => {
      const api = { proxy: { health_check: { interval: "1s", fails: 10, mandatory } } };
      const counts = steady({ rate: "2/s" }, api, { zones: ["a", "b"], events, interval: "50s" }).timeline.series[
        "api[1].received"
      ];
      expectBetween(counts[1], 49, 50);
      return counts[0];
    };
    expect(earlyWith(true)).toBe(0);
    expectBetween(earlyWith(false), 9, 10);
  });

  test("`jitter` adds an even draw to each wait", () => {
    const api = { health: { steps: [{ call: "db" }] }, proxy: { health_check: { interval: "1s", jitter: "2s" } } };
    const probes = trace(api, [0], { services: { db: {} }, duration: "2000s" }).metrics["db.received"];
    // Gaps have a mean of 2 s and a variance of 1/3, so the count has a variance of 2000 / 3 / 2^3.
    expectBetween(probes, 1000 - 4 * Math.sqrt(2000 / 24), 1001 + 4 * Math.sqrt(2000 / 24));
  });

  test("`panic_below` uses every instance once too few are healthy", () => {
    const api = { instances: 4, proxy: { health_check: { interval: "1s" }, panic_below: "50%" } };
    const receivedWithout = (instance) =>
      received({ rate: "4/s" }, api, { warmup: "10s", events: [{ do: "unhealthy", instance, at: 0 }] });
    expect(receivedWithout([0, 1])).toEqual([0, 0, 180, 180]);
    expect(receivedWithout([0, 1, 2])).toEqual([90, 90, 90, 90]);
  });

  test("each of several proxies probes for itself", () => {
    const api = { instances: 2, proxy: { count: 3, health_check: { interval: "1s" } } };
    const run = steady({ rate: "1/s" }, api, { events: sick });
    expect(run.metrics["api.ejections"]).toBe(3);
    expect(secondsOut(run)).toBeCloseTo(20, 6);
  });
});

describe("`outlier`", () => {
  const outlier = { max_ejection_percent: 50, base_ejection_time: "20s", interval: "1s" };

  test.each([
    ["errors", { do: "errors" }],
    ["refusals", { do: "crash" }],
    ["the proxy's timeouts", { do: "hang" }],
  ])("five %s in a row eject an instance until the first sweep after `base_ejection_time`", (_, fault) => {
    const api = { instances: 2, proxy: { outlier, timeout: "10ms" } };
    for (const seed of SEEDS.slice(0, 2)) {
      const run = steady({ rate: "2/s" }, api, { events: [{ ...fault, instance: 0, at: "10s", for: "15s" }], seed });
      expect(run.metrics).toMatchObject({ "web.failed": 5, "api.ejections": 1 });
      expectBetween(secondsOut(run), 20, 21);
    }
  });

  test("a status below 500 ejects nobody", () => {
    const run = steady(
      { rate: "2/s" },
      { instances: 2, proxy: { outlier } },
      { events: [{ do: "errors", status: 429, instance: 0, at: 0 }] },
    );
    expect(changesOf(run, "api.ejected")).toEqual([[0, 0]]);
  });
});
