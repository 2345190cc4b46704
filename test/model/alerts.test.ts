import { describe, expect, test } from "vitest";
import { changesOf, steady, trace } from "../support/trace.js";

const errors = (keys) => ({ do: "errors", at: "30s", ...keys });

/** When the rule fires, with 10 requests a second. */
function firedS(rule, events, api = {}, rest = {}) {
  return steady({ rate: "10/s" }, api, { alerts: { page: rule }, events, ...rest }).metrics["alerts.page.fired_s"];
}

describe("when an alert fires", () => {
  test.each([
    // After n seconds of errors, n / 15 of the window has failed.
    ["web.success_rate < 50%", 38],
    ["web.success_rate < 50% over 4s", 33],
    ["web.success_rate <= 50% over 4s", 32],
    ["web.success_rate < 50% for 20s", 58],
    ["web.success_rate < 50% over 4s for 20s", 53],
    ["web.failed.error > 25", 33],
    ["api[0].failed.error > 25", 33],
    ["web.goodput < 4/s over 10s", 37],
    // A failure is slower than any success.
    ["web.p90 > 1s", 32],
  ])("with errors from 30 s, `%s` fires at %i s", (rule, second) => {
    expect(firedS(rule, [errors()])).toBe(second);
  });

  test("`for` starts again when the rule stops holding", () => {
    const events = [errors({ for: "8s" }), errors({ at: "50s" })];
    expect(firedS("web.failed > 0 over 1s for 10s", events)).toBe(61);
  });

  test("a burn rate is the share that fails over the objective's budget, by default over 5 minutes", () => {
    const rest = { duration: "500s", slo: ["web.success_rate >= 99%"] };
    // 14.4% of 300 s is 43.2 s, and of 60 s it is 8.64 s.
    expect(firedS("web.burn_rate > 14.4", [errors({ at: "400s" })], {}, rest)).toBe(444);
    expect(firedS("web.burn_rate > 14.4 over 1m", [errors({ at: "400s" })], {}, rest)).toBe(409);
  });

  test("monitoring learns of a request when it ends", () => {
    expect(firedS("web.max_ms > 5s", [{ do: "latency", delay: "20s", at: "30s" }])).toBe(51);
  });

  test("saturation is an average over the window", () => {
    const api = { workers: 2, time: "1h" };
    const { metrics } = trace(api, [0, 30_000], { alerts: { page: "api.busy > 85% for 1m" }, duration: "200s" });
    // From 50% to 100% at 30 s: the mean of 15 s passes 85% after 10.5 s.
    expect(metrics["alerts.page.fired_s"]).toBe(41 + 60);
  });

  test("a level is read as it stands, and a message's age rises on its own", () => {
    const rest = {
      queues: { jobs: { consumer: "api" } },
      alerts: { old: "jobs.oldest_age > 20s", deep: "jobs.depth >= 2 for 5s" },
    };
    const { metrics } = trace(
      { workers: 1, instances: 0 },
      [10_500, 12_500].map((atMs) => ({ atMs, call: "jobs" })),
      rest,
    );
    expect(metrics).toMatchObject({ "alerts.old.fired_s": 31, "alerts.deep.fired_s": 18 });
  });

  test("with `over`, a level counts at its highest", () => {
    const fired = (rule) =>
      trace({ workers: 1, time: "3s" }, [10_500, 10_500], { alerts: { page: rule } }).metrics["alerts.page.fired"];
    expect(["api.queue > 0 for 5s", "api.queue > 0 over 10s for 5s"].map(fired)).toEqual([0, 1]);
  });

  test("it does not fire during the warm-up, after the end, or on no data", () => {
    expect(firedS("web.failed > 0", [errors({ at: 0, for: "5s" })], {}, { warmup: "30s" })).toBeNull();
    expect(firedS("web.failed > 0", [errors({ at: "101s" })], { time: "20s" })).toBeNull();
    expect(firedS("web.success_rate < 50%", [{ do: "blackhole", at: "30s" }])).toBeNull();
  });
});

describe("how long before users were hurt", () => {
  const leadS = (rule, events, rest) =>
    steady({ rate: "100/s" }, { time: "1ms" }, { alerts: { page: rule }, events, ...rest }).metrics[
      "alerts.page.lead_s"
    ];
  const slow = { do: "slow", factor: 100, at: "10s" };

  test("it is negative for an alert that comes after, and null if nobody was hurt", () => {
    expect(leadS("web.success_rate < 50%", [errors()])).toBe(-8);
    // The errors catch requests that began in the second before.
    expect(leadS("web.p50 > 50ms", [slow, errors()])).toBe(29 - 18);
    expect(leadS("web.p50 > 50ms", [slow])).toBeNull();
  });

  test("a latency objective says what hurts", () => {
    expect(leadS("web.p50 > 50ms", [slow], { slo: ["web.p99 < 20ms"] })).toBe(-8);
  });
});

describe("runbook steps", () => {
  const alerts = { page: "web.failed > 0 over 1s", never: "web.ok > 1000000" };

  test("each follows its own alert by `after`, lasts for `for`, and happens once", () => {
    const events = [
      errors({ for: "5s" }),
      errors({ at: "70s", for: "5s" }),
      { name: "grow", do: "scale", when: "page", after: "9s", for: "15s", to: 3 },
      { name: "unused", do: "scale", when: "never", to: 9 },
    ];
    const run = steady({ rate: "10/s" }, {}, { alerts, events, interval: "10s" });
    expect(changesOf(run, "api.instances_max")).toEqual([
      [0, 1],
      [40, 3],
      [60, 1],
    ]);
    expect(run.events.filter(({ fault }) => !fault)).toEqual([
      { name: "grow", do: "scale", fault: false, from_s: 40, to_s: 55 },
    ]);
    expect(run.metrics).toMatchObject({
      "alerts.page.fired": 1,
      "alerts.never.fired": 0,
      "alerts.never.fired_s": null,
    });
  });

  test("a step can turn a feature off, or restart what hangs", () => {
    const off = { do: "set", when: "page", values: { "services.api.steps.ads.chance": 0 } };
    const rest = { alerts, services: { ads: {} }, events: [errors({ service: "ads" }), off] };
    expect(steady({ rate: "10/s" }, { steps: [{ call: "ads" }] }, rest).metrics["web.failed"]).toBe(10);

    const events = [
      { do: "hang", at: "30s" },
      { do: "crash", when: "page", after: "8s", for: "1s" },
    ];
    // The first timeout is seen at 32 s, so it is down from 40 s to 41 s.
    expect(steady({ rate: "10/s", timeout: "1s" }, {}, { alerts, events }).metrics["web.failed"]).toBe(110);
  });
});

test("a window longer than the run so far is filled with the calm before the fault", () => {
  // With a budget of 1%, 14.4% of the window must fail: 43.2 s of 5 minutes, and 518.4 s of an hour.
  const rest = { duration: "15m", slo: ["web.success_rate >= 99%"] };
  const fired = (rule) => firedS(rule, [errors({ at: "1m" })], {}, rest);
  expect(["5m", "1h"].map((over) => fired(`web.burn_rate > 14.4 over ${over}`))).toEqual([104, 579]);
  expect(fired("web.requests < 100 over 1m")).toBeNull();
  expect(fired("web.requests < 3100 over 5m")).toBe(60);
});
