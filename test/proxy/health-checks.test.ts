import { expect, test } from "vitest";
import { metricsOf } from "../support/scenarios.js";
import { fault, SEEDS, story } from "./story.js";

/** One instance under 100 requests a second: each request that finds no upstream stands for 10 ms out of rotation. */
function secondsOut(proxy, event, duration, seed) {
  const clients = { users: { call: "pool", rate: "100/s", arrivals: "even", timeout: "100ms" } };
  const services = { pool: { time: "1ms", proxy } };
  const metrics = metricsOf({ name: "probes", duration, clients, services, events: [event] }, {}, seed);
  return metrics["users.failed.no_upstream"] / 100;
}

// An instance's first probe falls anywhere in the first interval, so these hold whatever its phase.

test.each(SEEDS)(
  "bad from 4 s to 13 s with two fails and two passes is out for 9 s, from 7 to 10 s (seed %i)",
  (seed) => {
    const proxy = { health_check: { interval: "3s", fails: 2, passes: 2 } };
    const event = fault("unhealthy", 0, { at: "4s", for: "9s" });
    expect(secondsOut(proxy, event, "7s", seed)).toBe(0);
    expect(secondsOut(proxy, event, "10100ms", seed)).toBeGreaterThan(0);
    expect(secondsOut(proxy, event, "30s", seed)).toBeCloseTo(9, 1);
  },
);

test.each(SEEDS)("with NGINX's timeouts a probe waits 60 s on a hung instance (seed %i)", (seed) => {
  const proxy = { preset: "nginx", health_check: { interval: "3s" } };
  const event = fault("hang", 0, { at: "4s" });
  expect(secondsOut(proxy, event, "64s", seed)).toBe(0);
  expect(secondsOut(proxy, event, "67100ms", seed)).toBeGreaterThan(0);
});

test("a fault shorter than `fails` probes takes nothing out", () => {
  const proxy = { health_check: { interval: "1s", fails: 3 } };
  expect(secondsOut(proxy, fault("unhealthy", 0, { at: "4s", for: "2s" }), "20s", 1)).toBe(0);
});

test("open requests are not cut when their instance is taken out, and the backup takes the new ones", () => {
  const pool = { instances: [{}, { backup: true }], time: "5s", proxy: { health_check: { interval: "1s" } } };
  const { outcomes } = story(pool, [0, 3000], { events: [fault("unhealthy", 0, { at: "1s" })] });
  expect(outcomes).toEqual(["ok 5000", "backup 5000"]);
});

test.each([
  [false, true],
  [true, false],
])("a new instance that fails its probes gets traffic unless the check is mandatory (%s)", (mandatory, served) => {
  const metrics = metricsOf({
    name: "mandatory",
    zones: ["a", "b"],
    duration: "20s",
    clients: { users: { call: "pool", rate: "500/s" } },
    services: { pool: { time: "1ms", proxy: { health_check: { interval: "5s", fails: 2, mandatory } } } },
    events: [
      { do: "scale", at: "1s", to: 2 },
      { do: "unhealthy", at: 0, zone: "b" },
    ],
  });
  expect(metrics["pool[1].received"] > 0).toBe(served);
});
