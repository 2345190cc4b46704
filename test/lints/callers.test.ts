import { expect, test } from "vitest";
import { withSetting } from "./support.js";

const twoTiers = (policy) => ({
  "services.api": { steps: [{ call: "db", ...policy }] },
  "services.db": { instances: 3, time: "10ms" },
});
const always = (kind, service) => [{ at: 0, do: kind, service }];

test("a timeout below the work's own time fails requests with nothing wrong", () => {
  const { warning, metrics } = withSetting("timeout-shorter-than-work", { "clients.users.timeout": "49ms" });
  const mended = { "clients.users.timeout": "51ms" };
  expect(warning()).toContain('clients.users.timeout: This allows 49ms, and "api" takes 50ms');
  expect(metrics()["users.ok"]).toBe(0);
  expect(warning(mended)).toBeUndefined();
  expect(warning({ ...mended, "services.api.proxy.timeout": "49ms" })).toContain("services.api.proxy.timeout: ");
  expect(metrics(mended)["users.failed"]).toBe(0);
});

test("a caller's timeout must cover the attempts and the back-off beneath it", () => {
  const { warning, metrics } = withSetting("timeout-shorter-than-retries", {
    ...twoTiers({ timeout: "1s", retry: { attempts: 3, backoff: "100ms" } }),
    "clients.users.timeout": "3200ms",
    events: always("hang", "db"),
  });
  expect(warning()).toContain("can take 3.3s");
  expect(warning({ "clients.users.timeout": "3300ms" })).toBeUndefined();
  expect(metrics({ "clients.users.timeout": "10s" })["users.failed_p50_ms"] / 3300).toBeCloseTo(1, 1.7);
});

test("a caller's timeout must cover the proxy's second try", () => {
  const { warning } = withSetting("timeout-shorter-than-retries", {
    "services.api.proxy": { preset: "nginx", timeout: "1s" },
    "clients.users.timeout": "1500ms",
  });
  expect(warning()).toContain('2 tries of 1s by the proxy of "api"');
  expect(warning({ "clients.users.timeout": "2s" })).toBeUndefined();
});

test("a deadline no longer than one attempt leaves a hung call no retry", () => {
  const { warning, metrics } = withSetting("deadline-leaves-no-retry", {
    "clients.users": { call: "api", rate: "20/s", timeout: "1s", deadline: "1s", retry: { attempts: 2 } },
    events: always("hang", "api"),
  });
  const mended = { "clients.users.deadline": "2s" };
  expect(warning()).toContain("set `timeout` below 500ms");
  expect(metrics()["users.retry_factor"]).toBe(1);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.retry_factor"]).toBe(2);
});

test("retries multiply across layers, the proxy's too, unless a budget holds them", () => {
  const { warning, metrics } = withSetting("retries-multiply", {
    ...twoTiers({ retry: { attempts: 2 } }),
    "services.db.proxy.next_upstream": { on: [500] },
    "clients.users.retry": { attempts: 4 },
    events: always("errors", "db"),
  });
  expect(warning()).toMatch(/4 by "users" × 2 by "api.db" × 3 by the proxy of "db".* up to 24 attempts/);
  const { "db.received": received, "users.requests": requests } = metrics();
  expect(received / requests).toBeCloseTo(24, 0);
  expect(warning({ "services.db.proxy": null, "clients.users.retry.budget": { ratio: "10%" } })).toBeUndefined();
});

test("a breaker whose window never holds `min_calls` stays closed through an outage", () => {
  const { warning, metrics } = withSetting("breaker-cannot-open", {
    "clients.users.arrivals": "even",
    "clients.users.breaker": { type: "rate", window: "2s", min_calls: 50 },
    events: always("errors", "api"),
  });
  const mended = { "clients.users.breaker.min_calls": 38 };
  expect(warning()).toContain("makes about 40 in that time");
  expect(metrics()["users.breaker_opens"]).toBe(0);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.breaker_opens"]).toBeGreaterThan(0);
});

test.each([
  { type: "consecutive", failures: 5, open_for: "5s" },
  { type: "rate", window: 10, min_calls: 10 },
  { type: "adaptive" },
])("a hang that only the deadline ends never opens a $type breaker", (breaker) => {
  const { warning, metrics } = withSetting("breaker-misses-hang", {
    "clients.users": { call: "api", rate: "20/s", deadline: "1s", breaker },
    events: always("hang", "api"),
  });
  const mended = { "clients.users.timeout": "900ms" };
  expect(warning()).toContain("Set a `timeout` below 1s");
  expect(metrics()["users.failed.breaker_open"]).toBe(0);
  expect(warning({ "clients.users.timeout": "1s" })).toBeDefined();
  expect(metrics({ "clients.users.timeout": "1s" })["users.failed.breaker_open"]).toBe(0);
  expect(warning(mended)).toBeUndefined();
  expect(metrics(mended)["users.failed.breaker_open"]).toBeGreaterThan(0);
});
