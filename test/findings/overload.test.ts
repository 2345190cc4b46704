import { describe, expect, test } from "vitest";
import { figureIn, findingsIn } from "./support.js";

const FAILING = `
duration: 2m
clients:
  app: { call: db, rate: 50/s, arrivals: even, retry: { attempts: 3 } }
services:
  db: { time: 5ms }
events:
  - { name: trouble, at: 30s, for: 30s, do: errors }
`;

describe("retry-storm", () => {
  test("three attempts in a total outage triple the load, for as long as the outage lasts", async () => {
    const { "retry-storm": message } = await findingsIn(FAILING);
    expect(message).toContain('"app" by 3 from 30s to 1m (50/s became 150/s)');
    expect(message).toContain("`retry.budget`");
  });

  test("retries that hide a fault are no storm, even when they add half to the load", async () => {
    // Six attempts at 40% errors: 1.66 attempts a request, and 0.4% fail.
    const values = { "events.trouble.error_rate": "40%", "clients.app.retry.attempts": 6 };
    expect(await findingsIn(FAILING, values)).toEqual({});
  });

  test("retries held to a budget are no storm", async () => {
    expect(await findingsIn(FAILING, { "clients.app.retry.budget": { ratio: 0.1 } })).toEqual({});
  });

  test("attempts that an open breaker refuses load nothing, and are no storm", async () => {
    const values = {
      "clients.app.breaker": { type: "consecutive", open_for: "5s" },
      "clients.app.retry.on": ["error", "breaker_open"],
    };
    expect(await findingsIn(FAILING, values)).toEqual({});
  });

  test("a storm between two services is laid at the step that retries", async () => {
    const values = {
      "clients.app": { call: "api", rate: "50/s" },
      "services.api": { steps: [{ call: "db", retry: { attempts: 4 } }] },
      "events.trouble.service": "db",
    };
    expect((await findingsIn(FAILING, values))["retry-storm"]).toContain('"api.db" by 4 ');
  });
});

// 100/s of capacity. Once every request is sent twice, 80/s cannot recover and 30/s can.
const STALL = `
duration: 4m
clients:
  app: { call: db, rate: 80/s, timeout: 1s, retry: { attempts: 2 } }
services:
  db: { workers: 1, time: 10ms }
events:
  - { name: stall, at: 1m, for: 10s, do: pause }
`;

describe("lasting-collapse", () => {
  test("a stall that ends and leaves the system down is a lasting collapse", async () => {
    const { "lasting-collapse": message } = await findingsIn(STALL, { runs: 2 });
    expect(message).toContain('"stall" ended at 1m10s, yet from then until the end 100% of "app" requests failed');
    expect(message).toContain("2 of 2 runs never recovered");
  });

  test("a system that is back within 30 s did not collapse", async () => {
    expect(await findingsIn(STALL, { "clients.app.rate": "30/s" })).not.toHaveProperty("lasting-collapse");
  });

  test("a surge that passes is a trigger too, and one that stays is not", async () => {
    const rising = [
      { rate: "80/s", for: "1m" },
      { rate: "160/s", for: "10s" },
    ];
    const passing = await findingsIn(STALL, { events: [], "clients.app.rate": [...rising, { rate: "80/s" }] });
    expect(passing["lasting-collapse"]).toContain("the surge ended at 1m10s");
    for (const rate of ["160/s", "120/s"]) {
      const staying = await findingsIn(STALL, { events: [], "clients.app.rate": [...rising, { rate }] });
      expect(staying).not.toHaveProperty("lasting-collapse");
    }
  });

  test("a fault that is still there has not been outlived", async () => {
    const events = [
      { at: "1m", do: "slow", factor: 3 },
      { at: "1m", for: "5s", do: "pause" },
    ];
    expect(await findingsIn(STALL, { events })).not.toHaveProperty("lasting-collapse");
  });

  test("a long start after a crash is part of the crash", async () => {
    const values = { "events.stall.do": "crash", "services.db.startup": "90s" };
    expect(await findingsIn(STALL, values)).not.toHaveProperty("lasting-collapse");
  });
});

const IMPATIENT = `
duration: 1m
clients:
  app: { call: api, rate: 100/s, timeout: 1s }
services:
  api: { time: { uniform: [0s, 2s] } }
`;

describe("wasted-work", () => {
  test("with a timeout at the median, half of the work is wasted", async () => {
    const { "wasted-work": message } = await findingsIn(IMPATIENT);
    expect(Math.abs(figureIn(message, /(\d+)%/) - 50)).toBeLessThan(3);
  });

  test("a tenth wasted is not reported, and nor is work that is cancelled", async () => {
    expect(await findingsIn(IMPATIENT, { "clients.app.timeout": "1.8s" })).toEqual({});
    expect(await findingsIn(IMPATIENT, { "services.api.on_disconnect": "cancel" })).toEqual({});
  });
});

// The database does 100/s. At 120/s its queue grows by 20 a second, and so takes the 200 workers in front after 10 s.
const TIERS = `
duration: 2m
clients:
  users: { call: api, arrivals: even, rate: [{ rate: 50/s, for: 30s }, { rate: 120/s }], timeout: 5s }
services:
  api: { workers: 200, steps: [{ call: db }] }
  db: { workers: 1, time: 10ms }
`;

describe("saturation", () => {
  test("the bottleneck is named first, and the caller that it fills up next", async () => {
    const { saturation } = await findingsIn(TIERS);
    expect(saturation).toMatch(/^The workers of "db" were the first to saturate: 100% in use from 30s to the end/);
    expect(saturation).toMatch(/Next were the workers of "api", at (39|40|41)s/);
  });

  test("cores that run out come before the workers that wait for them", async () => {
    const { saturation } = await findingsIn(TIERS, { "services.db": { workers: 2, steps: [{ cpu: "10ms" }] } });
    expect(saturation).toMatch(/^The cores of "db"/);
  });

  test("97% in use with nobody hurt is not reported", async () => {
    expect(await findingsIn(TIERS, { "clients.users.rate.1.rate": "97/s" })).toEqual({});
  });
});

// 20 requests of 50Mi fill an instance. Each holds its memory for 1 s, so 3 instances can take 60/s.
const MEMORY = `
duration: 3m
clients:
  users: { call: api, arrivals: even, rate: [{ rate: 30/s, for: 1m }, { rate: 90/s }] }
services:
  api: { instances: 3, time: 1s, memory: { limit: 1000Mi, per_request: 50Mi }, startup: 10s }
`;

describe("memory-kills", () => {
  test("kills that follow each other are a cascade", async () => {
    const { "memory-kills": message } = await findingsIn(MEMORY);
    // Each instance dies 0.7 s after it starts, and starts in 10 s: 12 times in two minutes, with 20 or 21 requests.
    expect(message).toContain("killed for memory 36 times from 1m to ");
    expect(message).toContain("sparing none of the 3");
    expect(message).toContain("a cap on `workers`");
  });

  test("lone kills, minutes apart, are no cascade", async () => {
    const values = {
      duration: "10m",
      "clients.users.rate": "5/s",
      "services.api.instances": 1,
      "services.api.memory": { limit: "600Mi", leak: "1Mi" },
    };
    expect(await findingsIn(MEMORY, values)).not.toHaveProperty("memory-kills");
  });
});

// Round robin gives each instance 15/s. The old one can do 10/s, and the others 40/s.
const MIXED = `
duration: 1m
clients:
  users: { call: api, rate: 60/s, arrivals: even }
services:
  api:
    instances: [{ count: 3 }, { name: old, values: { time: 100ms } }]
    workers: 1
    queue: { limit: 5 }
    time: 25ms
`;

describe("uneven-load", () => {
  test("one full instance is reported though its service is half idle", async () => {
    const { "uneven-load": message } = await findingsIn(MIXED);
    // (3 x 37.5% + 100%) / 4
    expect(message).toMatch(/instance 3 of "api" were full from [01]s to the end, while the service stood at 53%/);
  });

  test("a balancer that gives it only what it can do is not", async () => {
    expect(await findingsIn(MIXED, { "services.api.proxy.balance": "least_conn" })).toEqual({});
  });
});
