import { expect, test } from "vitest";
import { withSetting } from "./support.js";

test("an event or a client that begins when counting ends is not in the results", () => {
  const { warning, metrics } = withSetting("event-too-late", { events: [{ at: "1m", do: "errors", service: "api" }] });
  expect(warning()).toContain("events.0.at: ");
  expect(metrics()["users.failed"]).toBeLessThan(5);
  expect(warning({ "events.0.at": "59s" })).toBeUndefined();
  expect(warning({ events: [], "clients.late": { call: "api", rate: "1/s", at: "2m" } })).toContain(
    "clients.late.at: ",
  );
});

test("a fault in a zone that holds no instance strikes nobody", () => {
  const { warning, metrics } = withSetting("event-strikes-nobody", {
    zones: ["a", "b", "c"],
    events: [{ at: "10s", do: "crash", zone: "c" }],
  });
  expect(warning()).toContain("strikes 0 of 2 instances");
  expect(metrics()["users.failed"]).toBe(0);
  expect(warning({ "services.api.instances": 3 })).toBeUndefined();
  expect(warning({ "services.api.autoscale": { min: 2, max: 3 } })).toBeUndefined();
});

test("health that nothing probes has no effect", () => {
  const { warning, metrics } = withSetting("health-not-probed", {
    events: [{ at: "10s", do: "unhealthy", service: "api" }],
  });
  const probed = { "services.api.kubernetes.readiness": {} };
  expect(warning()).toContain('nothing probes "api"');
  expect(warning({ events: [], "services.api.health.cpu_above": "90%" })).toContain("services.api.health: ");
  expect(metrics()["users.failed"]).toBe(0);
  expect(warning(probed)).toBeUndefined();
  expect(metrics(probed)["users.failed"]).toBeGreaterThan(0);
});

test("a liveness probe that gives up before start-up ends never lets a pod come up", () => {
  const { warning, metrics } = withSetting("liveness-kills-starting-pod", {
    duration: "4m",
    warmup: "3m",
    "services.api.startup": "40s",
    "services.api.kubernetes.liveness": { initial_delay: "5s", period: "10s", fails: 3 },
    events: [{ at: "1s", for: "1s", do: "crash", service: "api" }],
  });
  const mended = { "services.api.kubernetes.liveness.initial_delay": "20s" };
  expect(warning()).toContain("after 25s to 35s. A new or restarted pod never comes up");
  expect(metrics()["users.ok"]).toBe(0);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.failed"]).toBe(0);
});

test("a liveness probe that calls a dependency restarts every pod when that fails", () => {
  const { warning, metrics } = withSetting("liveness-checks-dependency", {
    "services.db": { time: "1ms" },
    "services.api.health.steps": [{ call: "db" }],
    "services.api.kubernetes": { liveness: { period: "5s", fails: 3 } },
    events: [{ at: "10s", for: "20s", do: "errors", service: "db" }],
  });
  const mended = { "services.api.kubernetes": { readiness: { period: "5s", fails: 3 } } };
  expect(warning()).toContain("for about 15s, every pod is restarted");
  expect(metrics()["api.restarts"]).toBe(2);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["api.restarts"]).toBe(0);
});

test("more workers than fit in memory turn an overload into kills", () => {
  const { warning, metrics } = withSetting("workers-outgrow-memory", {
    "services.api": { workers: 10, time: "1s", memory: { limit: "1000Mi", base: "100Mi", per_request: "100Mi" } },
  });
  const mended = { "services.api.workers": 9 };
  expect(warning()).toContain("Lower `workers` to 9 or fewer");
  expect(metrics()["api.ooms"]).toBeGreaterThan(0);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["api.ooms"]).toBe(0);
});

test("a flush with no cache anywhere strikes nobody", () => {
  const { warning } = withSetting("event-strikes-nobody", { events: [{ at: "10s", do: "flush", service: "api" }] });
  expect(warning()).toContain("empties 0 caches");
  expect(warning({ "clients.users.keys": { count: 9 }, "services.api.proxy.cache": { valid: "1s" } })).toBeUndefined();
});
