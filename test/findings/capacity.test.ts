import { describe, expect, test } from "vitest";
import { figureIn, findingsIn } from "./support.js";

// An instance does 20/s. Two are at their target with 20/s, and short of 50/s.
const SCALED = `
duration: 6m
clients:
  users: { call: api, arrivals: even, rate: [{ rate: 20/s, for: 1m }, { rate: 50/s }], timeout: 2s }
services:
  api:
    instances: 2
    workers: 4
    queue: { limit: 10 }
    steps: [{ cpu: 50ms }]
    startup: 90s
    autoscale: { min: 2, max: 10, cpu: 50% }
`;

describe("late-autoscaler", () => {
  test("help comes one start-up after the autoscaler notices, which takes two scrapes and a sync at most", async () => {
    const { "late-autoscaler": message } = await findingsIn(SCALED);
    expect(message).toContain('the cores of "api" were full from 1m to ');
    const lateS = figureIn(message, /([\d.]+) s after/);
    expect(lateS).toBeGreaterThanOrEqual(90);
    expect(lateS).toBeLessThanOrEqual(90 + 45);
  });

  test("an autoscaler that acts inside the headroom is not late", async () => {
    expect(await findingsIn(SCALED, { "clients.users.rate.1.rate": "36/s" })).toEqual({});
  });
});

describe("stuck-autoscaler", () => {
  test("a fleet that is full at its maximum is reported, and one with enough there is not", async () => {
    const values = { "services.api.autoscale.max": 3, "services.api.startup": "5s" };
    const short = await findingsIn(SCALED, { ...values, "clients.users.rate.1.rate": "70/s" });
    expect(short["stuck-autoscaler"]).toContain("at its maximum of 3");
    expect(await findingsIn(SCALED, values)).not.toHaveProperty("stuck-autoscaler");
  });

  test("a CPU target does not see workers that wait, and a target on busy workers does", async () => {
    const waiting = { "services.api.steps": [{ cpu: "5ms" }, { wait: "195ms" }] };
    const { "stuck-autoscaler": message } = await findingsIn(SCALED, waiting);
    // 20/s an instance, at 5 ms each.
    expect(message).toContain("added nothing: it does not watch workers, and CPU stood at 10%");
    const watching = await findingsIn(SCALED, { ...waiting, "services.api.autoscale.busy": "50%" });
    expect(watching).not.toHaveProperty("stuck-autoscaler");
  });

  test("workers that wait for a full database are not the autoscaler's to mend", async () => {
    const values = { "services.api.steps": [{ call: "db" }], "services.db": { workers: 1, time: "25ms" } };
    const findings = await findingsIn(SCALED, values);
    expect(findings).not.toHaveProperty("stuck-autoscaler");
    expect(findings.saturation).toMatch(/^The workers of "db"/);
  });
});

// Two pools of 5, each connection held for 100 ms, carry 100/s.
const POOLED = `
duration: 1m
clients:
  users: { call: api, rate: 150/s, arrivals: even }
services:
  api:
    instances: 2
    pools: { main: { to: db, size: 5, timeout: 500ms } }
    steps: [{ call: db, pool: main }]
  db: { time: 100ms }
`;

describe("pool-exhausted", () => {
  test("what a pool cannot carry times out", async () => {
    const { "pool-exhausted": message } = await findingsIn(POOLED);
    expect(Math.abs(figureIn(message, /([\d,]+) calls failed/) - 50 * 60)).toBeLessThan(150);
    expect(message).toContain("a bigger `size`");
  });

  test("a pool that is 95% in use and makes nobody wait is not reported", async () => {
    expect(await findingsIn(POOLED, { "clients.users.rate": "95/s" })).toEqual({});
  });

  test("a bigger pool is not advised when the database is at its limit, or is itself full", async () => {
    const limited = await findingsIn(POOLED, { "services.db.max_connections": 8 });
    expect(limited["pool-exhausted"]).toContain("at its limit of 8 connections. Try a `size` of at most 4");
    const full = await findingsIn(POOLED, { "services.db.workers": 4 });
    expect(full["pool-exhausted"]).toContain('"db" was itself full');
  });

  test("nor when the database is down", async () => {
    const findings = await findingsIn(POOLED, { events: [{ at: "5s", do: "crash", service: "db" }] });
    expect(findings["pool-exhausted"]).toContain('"db" was down');
  });

  // The call made at t waits t / 2, and the 99th percentile is the one made at 59.4 s.
  test("a wait that outlasts the client is reported though the pool never times out", async () => {
    const values = { "services.api.pools.main.timeout": "10m", "clients.users.timeout": "2s" };
    expect((await findingsIn(POOLED, values))["pool-exhausted"]).toContain("the p99 wait for a connection was 29.");
  });
});

// For a minute 80/s come and 50/s go. The message sent at t waits 0.6 t, and so 36 s at most.
const BACKLOG = `
duration: 3m
clients:
  senders: { call: jobs, rate: 80/s, arrivals: even, for: 1m }
queues:
  jobs: { consumer: worker, ttl: 12s }
services:
  worker: { workers: 1, time: 20ms }
`;

describe("backlog-past-ttl", () => {
  test("messages expire from when the wait reaches the TTL, at the rate of the excess", async () => {
    const { "backlog-past-ttl": message } = await findingsIn(BACKLOG);
    // The message sent at 20 s is the first to wait 12 s. After it, 30/s of the next 40 s expire.
    expect(message).toMatch(/expired from 32s to 1m1[23]s, 25% of all published/);
    expect(Math.abs(figureIn(message, /([\d,]+) messages/) - 1200)).toBeLessThan(5);
  });

  test("a backlog that drains just inside the TTL is not reported", async () => {
    expect(await findingsIn(BACKLOG, { "queues.jobs.ttl": "37s" })).not.toHaveProperty("backlog-past-ttl");
  });
});
