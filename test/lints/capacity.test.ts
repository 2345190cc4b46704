import { expect, test } from "vitest";
import { withSetting } from "./support.js";

test("pools can outgrow the database at the autoscaler's maximum, and in a rolling update", () => {
  const { warning, metrics } = withSetting("pools-exceed-connections", {
    "clients.users.timeout": "5s",
    "services.api": { instances: 50, pools: { main: { to: "db", size: 20 } }, steps: [{ call: "db", pool: "main" }] },
    "services.db": { time: "5ms", max_connections: 500 },
  });
  const fitting = { "services.api.pools.main.size": 10 };
  expect(warning()).toMatch(/open 1,000 connections to "db" .* allow 500\. .* Lower this `size` to 10/);
  expect(metrics()["db.connections_max"]).toBe(500);
  expect(warning(fitting)).toBeUndefined();
  expect(warning({ ...fitting, "services.api.autoscale": { min: 50, max: 51 } })).toContain("open 510");
  // A quarter of 50, rounded up.
  expect(warning({ ...fitting, events: [{ at: "1s", do: "deploy", service: "api" }] })).toContain("open 630");
});

test("a CPU target that a full instance never reaches adds no instance", () => {
  const { warning, metrics } = withSetting("cpu-autoscaler-on-waiting-service", {
    duration: "2m",
    "clients.users": { call: "api", rate: "30/s", timeout: "1s" },
    "services.api": { workers: 4, steps: [{ cpu: "20ms" }, { wait: "180ms" }], autoscale: { max: 5, cpu: "40%" } },
  });
  const mended = { "services.api.autoscale.cpu": "30%" };
  expect(warning()).toContain("full at 20/s, limited by its workers, and then uses 40%");
  expect(metrics()["api.instances_max"]).toBe(1);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["api.instances_max"]).toBeGreaterThan(1);
});

// Each instance carries 10/s.
const TEN_EACH = {
  "clients.users": { call: "api", rate: "20/s", arrivals: "even", timeout: "1s" },
  "services.api": { instances: 2, steps: [{ cpu: "100ms" }] },
};

test("the minimum must carry a rise until new instances are up", () => {
  const { warning, metrics } = withSetting("minimum-below-peak", {
    ...TEN_EACH,
    duration: "4m",
    "clients.users.rate": [{ rate: "8/s", for: "1m" }, { rate: "35/s" }],
    "services.api.startup": "1m",
    "services.api.autoscale": { min: 2, max: 20, cpu: "50%" },
  });
  const mended = { "services.api.instances": 4, "services.api.autoscale.min": 4 };
  expect(warning()).toMatch(/gets 35\/s and has about 2 instances, enough for 20\/s.* at least 4 before the peak/);
  expect(metrics()["users.success_rate"]).toBeLessThan(0.9);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.failed"]).toBe(0);
  const gradual = { duration: "20m", "clients.users.rate.1": { ramp_to: "35/s", for: "15m" } };
  expect(warning(gradual)).toBeUndefined();
  expect(metrics(gradual)["users.failed"]).toBe(0);
});

test("a peak above what the instances carry is told, and one that just fits is not", () => {
  const { warning, metrics } = withSetting("peak-over-capacity", TEN_EACH);
  expect(warning({ load: 1.1 })).toContain("gets 22/s, and 2 instances can carry 20/s, each limited by its cores");
  expect(metrics({ load: 1.1 })["users.success_rate"]).toBeLessThan(0.9);
  expect(warning()).toBeUndefined();
  expect(metrics()["users.failed"]).toBe(0);
});

test("the instances outside the fullest zone must carry the peak", () => {
  const { warning } = withSetting("no-zone-headroom", { ...TEN_EACH, zones: ["a", "b", "c"], load: 1.25 });
  expect(warning({ "services.api.instances": 4 })).toContain('Without zone "a", 2 instances of 4 can carry 20/s');
  expect(warning({ "services.api.instances": 5 })).toBeUndefined();
  expect(warning({ "services.api.instances": 5, "services.api.zone": "b" })).toContain('All of "api" is in zone "b"');
  expect(warning({ "services.api.instances": 3, "services.api.zone": "none" })).toBeUndefined();
});

// For 30 s, 30/s come and 20/s go. The message sent at t waits t / 2.
const QUEUED = {
  "clients.users": { call: "jobs", rate: "30/s", arrivals: "even", for: "30s" },
  "queues.jobs": { consumer: "api" },
  "services.api": { workers: 1, time: "50ms" },
};

test("messages that wait past the TTL are counted before any run", () => {
  const { warning, metrics } = withSetting("backlog-outlasts-ttl", { ...QUEUED, "queues.jobs.ttl": "5s" });
  // From the message sent at 10 s on, 10/s expire.
  expect(warning()).toMatch(/falls 300 messages behind by 30s\. They would take 15 s to drain.* About 200 expire/);
  expect(Math.abs(metrics()["jobs.expired"] - 200)).toBeLessThan(3);
  expect(warning({ "queues.jobs.ttl": "16s" })).toBeUndefined();
  expect(metrics({ "queues.jobs.ttl": "16s" })["jobs.expired"]).toBe(0);
});

test("an unbounded queue whose consumers never catch up is told", () => {
  const { warning, metrics } = withSetting("backlog-never-drains", QUEUED);
  const endless = { "clients.users.for": null };
  expect(warning(endless)).toContain("holds 600 messages by 1m and never drains");
  expect(Math.abs(metrics(endless)["jobs.depth_max"] - 600)).toBeLessThan(3);
  expect(warning()).toBeUndefined();
  expect(warning({ ...endless, events: [{ at: "50s", do: "scale", service: "api", to: 2 }] })).toBeUndefined();
});

test("work that outlasts `ack_timeout` is done more than once", () => {
  const { warning, metrics } = withSetting("ack-timeout-shorter-than-work", {
    ...QUEUED,
    "services.api.workers": 10,
    "queues.jobs": { consumer: "api", ack_timeout: "40ms", max_deliveries: 2 },
  });
  const mended = { "queues.jobs.ack_timeout": "60ms" };
  expect(warning()).toContain("until it is dead-lettered after 2");
  expect(metrics()["jobs.duplicates"]).toBe(900);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["jobs.duplicates"]).toBe(0);
});

test("`max_connections` limits nothing unless a pool connects", () => {
  const { warning, metrics } = withSetting("connection-limit-without-pools", {
    "services.api.steps": [{ call: "db" }],
    "services.api.time": null,
    "services.db": { time: "1s", max_connections: 1 },
  });
  expect(warning()).toContain('no pool connects to "db"');
  expect(metrics()["users.max_ms"]).toBeCloseTo(1000);
  const pooled = { "services.api.pools": { main: { to: "db", size: 1 } }, "services.api.steps.0.pool": "main" };
  expect(warning(pooled)).toBeUndefined();
});
