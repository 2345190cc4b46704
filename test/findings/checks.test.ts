import { describe, expect, test } from "vitest";
import { figureIn, findingsIn } from "./support.js";

const CHECKED = `
duration: 3m
clients:
  users: { call: api, rate: 40/s, arrivals: even }
services:
  api:
    instances: 4
    time: 50ms
    proxy: { health_check: { interval: 1s } }
events:
  - { name: trouble, at: 1m, for: 1m, do: unhealthy }
`;

describe("all-ejected", () => {
  test("a false alarm on every instance leaves none in rotation for as long as it lasts", async () => {
    const { "all-ejected": message } = await findingsIn(CHECKED);
    expect(message).toContain("though on average 4 still ran");
    expect(Math.abs(figureIn(message, /about (\d+) s/) - 60)).toBeLessThanOrEqual(2);
    expect(Math.abs(figureIn(message, /([\d,]+) attempts/) - 60 * 40)).toBeLessThanOrEqual(2 * 40);
  });

  test("one instance left in rotation is not none", async () => {
    expect(await findingsIn(CHECKED, { "events.trouble.share": "75%" })).toEqual({});
  });

  test.each(["crash", "hang"])("checks are right to take out instances that all %s", async (fault) => {
    expect(await findingsIn(CHECKED, { "events.trouble.do": fault })).not.toHaveProperty("all-ejected");
  });
});

describe("flapping-checks", () => {
  const flaky = { "services.api.health.steps": [{ wait: { uniform: ["0s", "1.2s"] } }], events: [] };

  test("a probe that times out one time in six makes instances flap", async () => {
    const { "flapping-checks": message } = await findingsIn(CHECKED, flaky);
    expect(message).toContain("4 running instances left the rotation");
    expect(message).toContain("a longer probe `timeout`");
  });

  test("the same probe with a timeout that it always meets does not", async () => {
    expect(await findingsIn(CHECKED, { ...flaky, "services.api.proxy.health_check.timeout": "2s" })).toEqual({});
  });

  test("a passive check that keeps trying a hung instance is not flapping", async () => {
    const values = {
      "events.trouble.do": "hang",
      "events.trouble.instance": 0,
      "services.api.proxy": { preset: "nginx", timeout: "2s" },
    };
    expect(await findingsIn(CHECKED, values)).toEqual({});
  });

  test("leaving once for each of three faults is no flapping", async () => {
    const events = ["30s", "1m", "90s"].map((at) => ({ at, for: "10s", do: "unhealthy", instance: 0 }));
    expect(await findingsIn(CHECKED, { events })).toEqual({});
  });
});

describe("faulty-in-rotation", () => {
  const crash = { "events.trouble.do": "crash", "events.trouble.instance": 0 };

  test("with no check, one dead instance of four takes a quarter of the requests", async () => {
    const { "faulty-in-rotation": message } = await findingsIn(CHECKED, { ...crash, "services.api.proxy": null });
    expect(message).toContain('1 of the 4 instances of "api" stayed in rotation while down, from 1m to 2m');
    expect(message).toContain('25% of "users" requests failed');
  });

  test("an instance that fails requests and passes its probes stays in rotation too", async () => {
    const findings = await findingsIn(CHECKED, { ...crash, "events.trouble.do": "errors" });
    expect(findings["faulty-in-rotation"]).toContain("while under a fault, from 1m to 2m");
  });

  test("a queue's consumer has no rotation, and is not blamed for what fails beside it", async () => {
    const { "faulty-in-rotation": message } = await findingsIn(CHECKED, {
      "services.api": { instances: 4, steps: [{ call: "mail" }] },
      "services.mailer": { instances: 3, workers: 4, time: "10ms" },
      queues: { mail: { consumer: "mailer" } },
      events: [{ at: "1m", for: "1m", do: "crash", instance: 0 }],
    });
    expect(message).toContain('instances of "api"');
    expect(message).not.toContain("mailer");
  });

  test("an instance that a check takes out is not reported, nor one that a retry covers for", async () => {
    expect(await findingsIn(CHECKED, crash)).toEqual({});
    expect(await findingsIn(CHECKED, { ...crash, "services.api.proxy": { next_upstream: {} } })).toEqual({});
  });
});
