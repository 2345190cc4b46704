import { expect, test } from "vitest";
import { withSetting } from "./support.js";

// Each test shows the warning, a near miss, and that the model does what the warning says.

const faultOnFirst = (kind, rest = {}) => [{ at: "10s", for: "30s", do: kind, service: "api", instance: 0, ...rest }];

test("slow start does nothing for a single server", () => {
  const { warning, metrics } = withSetting("slow-start-on-single-server", {
    "services.api.instances": 1,
    "services.api.proxy": { slow_start: "30s", health_check: { interval: "1s" } },
    events: faultOnFirst("crash"),
  });
  expect(warning()).toMatch(/^services.api.proxy.slow_start: .* not over 30s/);
  expect(warning({ "services.api.instances": 2 })).toBeUndefined();
  expect(metrics()).toEqual(metrics({ "services.api.proxy.slow_start": 0 }));
});

test("slow start with a random or hashing balancer is not NGINX's", () => {
  const { warning } = withSetting("slow-start-with-drawing-balancer", {
    "services.api.instances": 2,
    "services.api.proxy": { slow_start: "30s", balance: "random_two" },
  });
  expect(warning()).toMatch(/^services.api.proxy.slow_start: NGINX does not allow/);
  expect(warning({ "services.api.proxy.balance": "least_conn" })).toBeUndefined();
});

test("a passive check never locks a single server out, unless it has a backup", () => {
  const { warning, metrics } = withSetting("passive-check-on-single-server", {
    "services.api.instances": 1,
    "services.api.proxy": { preset: "nginx" },
    events: faultOnFirst("crash"),
  });
  const backed = { "services.api.instances": [{ name: "main" }, { name: "spare", backup: true }] };
  expect(warning()).toContain("services.api.proxy.max_fails: ");
  expect(metrics()["api.ejections"]).toBe(0);
  expect(warning(backed)).toBeUndefined();
  expect(metrics(backed)["api.ejections"]).toBeGreaterThan(0);
});

test("a probe without a timeout of its own waits the proxy's minute on a hung instance", () => {
  const { warning, metrics } = withSetting("probe-waits-on-hang", {
    "services.api.proxy": { timeout: "60s", health_check: { interval: "5s" } },
    events: faultOnFirst("hang"),
  });
  const mended = { "services.api.proxy.health_check.timeout": "2s" };
  expect(warning()).toContain("for up to 1m5s and not the 5s");
  expect(metrics()["api.ejections"]).toBe(0);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["api.ejections"]).toBe(1);
});

test("a short read timeout does not shorten the wait for a vanished host", () => {
  const { warning, metrics } = withSetting("connect-timeout-left-long", {
    "services.api.proxy": { preset: "nginx", timeout: "1s" },
    events: faultOnFirst("blackhole"),
  });
  const mended = { "services.api.proxy.connect_timeout": "1s" };
  expect(warning()).toContain("waits out the 1m connect timeout");
  expect(metrics()["users.max_ms"]).toBeCloseTo(60_050);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.max_ms"]).toBeCloseTo(1050);
});

test("callers that leave before the proxy's timeout hide a hang from its passive check", () => {
  const { warning, metrics } = withSetting("caller-leaves-before-proxy", {
    "clients.users.timeout": "2s",
    "services.api.proxy": { preset: "nginx", timeout: "2s" },
    events: faultOnFirst("hang"),
  });
  const mended = { "services.api.proxy.timeout": "1900ms" };
  expect(warning()).toContain("gives up within 2s, before the proxy's 2s timeout");
  expect(metrics()["api.ejections"]).toBe(0);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["api.ejections"]).toBeGreaterThan(0);
});

test("Envoy's default cap of 10% ejects none of nine instances, and one of ten", () => {
  const { warning, metrics } = withSetting("outlier-cannot-eject", {
    "services.api.instances": 9,
    "services.api.proxy.outlier": {},
    events: faultOnFirst("errors"),
  });
  expect(warning()).toContain("Raise it to at least 12");
  expect(metrics()["api.ejections"]).toBe(0);
  expect(warning({ "services.api.instances": 10 })).toBeUndefined();
  expect(metrics({ "services.api.instances": 10 })["api.ejections"]).toBeGreaterThan(0);
});

const FALLBACK = { "services.spare": { time: "1ms" }, "services.api.proxy.fallback": { on: [503], call: "spare" } };

test("a fallback misses an instance's own errors unless it intercepts them and lists their status", () => {
  const { warning, metrics } = withSetting("fallback-misses-errors", {
    ...FALLBACK,
    "services.api.error_rate": "10%",
    "services.api.status": 503,
  });
  const mended = { "services.api.proxy.fallback.intercept_errors": true };
  expect(warning()).toContain("Add `intercept_errors: true`");
  expect(metrics()["users.degraded"]).toBe(0);
  expect(warning({ ...mended, "services.api.status": 500 })).toContain("Add 500 to `on`");
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.failed"]).toBe(0);
});

test("a fallback on 503 misses the 502 of a stopped service", () => {
  const { warning, metrics } = withSetting("fallback-misses-outage", { ...FALLBACK, events: faultOnFirst("crash") });
  const mended = { "services.api.proxy.fallback.on": [502, 503] };
  expect(warning()).toContain("the proxy answers 502");
  expect(metrics()["users.degraded"]).toBe(0);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.failed.refused"]).toBe(0);
});

test("`inactive` deletes entries that are still valid", () => {
  const { warning, metrics } = withSetting("inactive-shorter-than-valid", {
    "clients.users.keys": { count: 200 },
    "services.api.proxy.cache": { valid: "30s", inactive: "5s" },
  });
  const mended = { "services.api.proxy.cache.inactive": "30s" };
  expect(warning()).toContain("Raise `inactive` to at least 30s");
  expect(warning(mended)).toBeUndefined();
  expect(metrics()["api.cache_hit_rate"]).toBeLessThan(metrics(mended)["api.cache_hit_rate"] - 0.2);
});

test("a burst that takes longer to let through than the client waits times out a lasting overload", () => {
  const { warning, metrics } = withSetting("burst-outlasts-timeout", {
    "clients.users.timeout": "2s",
    "services.api.proxy.rate_limit": { rate: "10r/s", burst: 30 },
  });
  const mended = { "services.api.proxy.rate_limit.burst": 19 };
  expect(warning()).toMatch(/for up to 3s, .* well below 20/);
  expect(metrics()["users.success_rate"]).toBeLessThan(0.1);
  expect(warning(mended)).toBeUndefined();
  expect(warning({ "services.api.proxy.rate_limit.nodelay": true })).toBeUndefined();
  expect(metrics(mended)["users.failed.timeout"]).toBe(0);
});

test("a rate limit without a burst refuses random arrivals well under its rate", () => {
  const { warning, metrics } = withSetting("rate-limit-without-burst", {
    duration: "5m",
    "services.api.proxy.rate_limit": { rate: "80r/s" },
  });
  // Erlang's loss for one server at a quarter of an erlang.
  expect(warning()).toContain("about 20% are refused");
  expect(metrics()["users.success_rate"]).toBeCloseTo(0.8, 1.5);
  expect(warning({ "services.api.proxy.rate_limit.burst": 5 })).toBeUndefined();
  expect(warning({ "clients.users.arrivals": "even" })).toBeUndefined();
});
