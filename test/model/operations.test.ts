import { describe, expect, test } from "vitest";
import { changesOf, perInstance, steady, timesOf, trace } from "../support/trace.js";

const zones = ["a", "b", "c"];
const zonesOf = (run) => run.timeline.instances.api.map(({ zone }) => zone ?? "-").join("");
const scale = (atS, to, keys) => ({ do: "scale", service: "api", at: `${atS}s`, to, ...keys });

describe("instances", () => {
  test.each([
    [{ instances: 5 }, "abcab"],
    [{ instances: 3, zone: "b" }, "bbb"],
    [{ instances: 2, zone: "none" }, "--"],
    [{ instances: [{ count: 2 }, { count: 2 }] }, "abca"],
    [{ instances: [{ count: 2, zone: "a" }, { count: 3 }] }, "aabcb"],
  ])("%j are placed in %s", (api, placed) => {
    expect(zonesOf(trace(api, [0], { zones }))).toBe(placed);
  });

  test("a group has its own `weight` and `values`", () => {
    const run = steady({ rate: "1/s" }, { time: "10ms", instances: [{ weight: 3 }, { values: { time: "50ms" } }] });
    expect(perInstance(run, "received")).toEqual([75, 25]);
    expect(run.metrics["web.mean_ms"]).toBe(20);
  });

  test("without a proxy dead instances get their turn, and `proxy: {}` is the same", () => {
    const [bare, empty] = [undefined, {}].map((proxy) =>
      steady({ rate: "1/s" }, { instances: 4, proxy }, { events: [{ do: "crash", instance: 1, at: 0 }] }),
    );
    expect(bare.metrics["web.failed.refused"]).toBe(25);
    expect(empty).toEqual(bare);
  });

  test("with none there is no upstream", () => {
    expect(trace({ instances: 0 }, [0]).outcomes).toEqual(["no_upstream 0"]);
  });

  test("`cost` is for each instance-hour after the warm-up, starting and crashed ones included", () => {
    const api = { cost: 2, startup: "10m", instances: [{ count: 2 }, { values: { cost: 10 } }] };
    const events = [scale(3600, 4), { do: "crash", instance: 0, at: "1h" }];
    const { metrics } = trace(api, [0], { duration: "2h", warmup: "30m", interval: "1h", events });
    expect(metrics["api.cost"]).toBeCloseTo(1.5 * (2 + 2 + 10) + 1 * 2, 9);
    expect(trace({}, [0]).metrics["api.cost"]).toBeNull();
  });

  test("a removed instance costs nothing once it has gone", () => {
    const run = trace({ instances: 3, cost: 3600 }, [0], { events: [scale(10, 1)], warmup: "20s" });
    expect(run.metrics["api.cost"]).toBeCloseTo(80, 9);
  });
});

describe("`scale`", () => {
  test("new instances go to the zone that has fewest, and join once started, cold", () => {
    const api = { instances: 2, time: "10ms", startup: "20s", cold: { for: "300d", slowdown: 2 } };
    const run = steady({ rate: "4/s" }, api, { zones, events: [scale(10, 4)] });
    expect(zonesOf(run)).toBe("abca");
    expect(changesOf(run, "api[2].received")).toEqual([
      [0, 0],
      [30, 1],
    ]);
    expect(run.metrics).toMatchObject({ "web.failed": 0, "api.instances_max": 4 });
    expect(run.metrics["web.max_ms"]).toBeCloseTo(20, 0);
  });

  test("scaling in keeps the zones even, and fails no request", () => {
    const run = steady(
      { rate: "10/s" },
      { instances: 7, time: "3s" },
      { zones, network: { cross_zone: "200ms" }, events: [scale(10, 3)] },
    );
    expect(zones.map((zone) => run.timeline.series[`api@${zone}.up`].at(-1))).toEqual([1, 1, 1]);
    expect(run.metrics["web.failed"]).toBe(0);
  });

  test("it removes instances that are down first, and backups last", () => {
    const events = [{ do: "crash", instance: 1, at: "5s" }, scale(10, 3), scale(20, 2)];
    const run = trace({ instances: [{ count: 3 }, { backup: true }] }, [0], { events });
    const upAt = (second) => [0, 1, 2, 3].map((index) => run.timeline.series[`api[${index}].up`][second]);
    expect([upAt(15), upAt(25)]).toEqual([
      [1, 0, 1, 1],
      [1, 0, 0, 1],
    ]);
  });

  test("with `for` it goes back", () => {
    const run = trace({ instances: 2 }, [0], { events: [scale(10, 5, { for: "15s" })], interval: "10s" });
    expect(changesOf(run, "api.instances_max")).toEqual([
      [0, 2],
      [10, 5],
      [30, 2],
    ]);
  });

  test.each([
    [
      "overlap",
      [scale(10, 5, { for: "25s" }), scale(20, 8, { for: "35s" })],
      [
        [0, 2],
        [10, 5],
        [20, 8],
        [60, 2],
      ],
    ],
    [
      "nest",
      [scale(10, 5, { for: "45s" }), scale(20, 8, { for: "15s" })],
      [
        [0, 2],
        [10, 5],
        [20, 8],
        [40, 5],
        [60, 2],
      ],
    ],
    [
      "are followed by one that lasts",
      [scale(10, 5, { for: "25s" }), scale(20, 8)],
      [
        [0, 2],
        [10, 5],
        [20, 8],
      ],
    ],
  ])("where events %s, the latest in force decides", (_, events, counts) => {
    expect(changesOf(trace({ instances: 2 }, [0], { events, interval: "10s" }), "api.instances_max")).toEqual(counts);
  });
});

describe("`deploy`", () => {
  const deploy = (keys) => ({ do: "deploy", at: "10s", ...keys });
  const levelsAt = ({ timeline }, second) => ["up", "starting"].map((name) => timeline.series[`api.${name}`][second]);

  test.each([
    [10, {}, [8, 5]],
    [3, {}, [3, 1]],
    [12, {}, [9, 6]],
    [10, { max_surge: 0, max_unavailable: "5%" }, [9, 1]],
    [10, { max_surge: "100%", max_unavailable: 0 }, [10, 10]],
    [10, { max_surge: 1, max_unavailable: 3 }, [7, 4]],
  ])("%i instances with %j stay at %j old and new if the new never get ready", (instances, keys, levels) => {
    expect(
      levelsAt(trace({ instances }, [0], { events: [deploy({ ...keys, values: { startup: "1h" } })] }), 99),
    ).toEqual(levels);
  });

  test("it goes on as new instances get ready, fails no request, and ends with the new version alone", () => {
    const events = [deploy({ max_surge: 1, max_unavailable: 0, values: { time: "30ms" } })];
    const slo = ["web.max_ms == 10ms during 0s..20s", "web.mean_ms == 30ms during 50s..100s"];
    const run = steady({ rate: "10/s" }, { instances: 4, time: "10ms", startup: "10s" }, { events, slo });
    expect(changesOf(run, "api.starting")).toEqual([
      [0, 0],
      [10, 1],
      [50, 0],
    ]);
    expect(run.objectives.map(({ holds }) => holds)).toEqual([true, true]);
    expect(run.metrics).toMatchObject({ "web.failed": 0, "api.instances_max": 5 });
  });

  test("`min_ready` holds each wave back", () => {
    const run = trace({ instances: 3, startup: "5s" }, [0], { events: [deploy({ min_ready: "15s" })], interval: "5s" });
    expect(timesOf(run, "api.starting")).toEqual([10, 30, 50]);
  });

  test("a readiness probe stops a bad version, and without one it takes over", () => {
    const events = [deploy({ values: { error_rate: 1, health: { steps: [{ call: "gone" }] } } })];
    const rest = {
      events: events.map((event) => ({ ...event, service: "api" })),
      services: { gone: { instances: 0 } },
      warmup: "50s",
    };
    const rateWith = (kubernetes) =>
      steady({ rate: "1/s" }, { instances: 4, kubernetes }, rest).metrics["web.success_rate"];
    expect([{ readiness: {} }, {}].map(rateWith)).toEqual([1, 0]);
  });

  test("a second deploy rolls a stuck one back", () => {
    const events = [deploy({ values: { startup: "1h" } }), deploy({ at: "50s" })];
    expect(levelsAt(trace({ instances: 10, startup: "5s" }, [0], { events }), 99)).toEqual([10, 0]);
  });

  test("groups keep their sizes, zones and values, and later instances are of the new version", () => {
    const api = {
      startup: "2s",
      instances: [
        { name: "fast", count: 3 },
        { name: "slow", zone: "c", values: { time: "40ms" } },
      ],
    };
    const events = [deploy({ values: { cost: 3600 } })];
    const run = steady({ rate: "4/s" }, api, { zones, events, warmup: "50s" });
    expect(run.metrics["web.mean_ms"]).toBe(10);
    const slow = run.timeline.instances.api.filter(({ group }) => group === "slow");
    expect(new Set(slow.map(({ zone }) => zone))).toEqual(new Set(["c"]));
    expect(
      steady({ rate: "4/s" }, api, { zones, events: [...events, scale(40, 6)], warmup: "50s" }).metrics["api.cost"],
    ).toBeCloseTo(6 * 50);
  });
});
