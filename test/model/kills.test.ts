import { expect, test } from "vitest";
import { auditedRun } from "../support/audit.js";
import { scenarioOf } from "../support/scenarios.js";
import { SEEDS } from "../support/trace.js";

// A process can be killed from inside its own work, and must leave nothing behind that is answered or freed twice.

test.each(SEEDS)("the request that takes a kubelet probe's worker may kill the process (seed %i)", (seed) => {
  const written = `
    duration: 20s
    clients: { web: { call: api, users: 1, at: 10s, for: 1ms, size: 9 } }
    services:
      api:
        workers: 1
        memory: { limit: 5Mi, per_request: 1Mi }
        health: { steps: [{ wait: 999ms }] }
        kubernetes: { readiness: { period: 1s } }`;
  const { result, leftOver } = auditedRun(scenarioOf(written), seed);
  expect(result.metrics).toMatchObject({ "api.ooms": 1, "api.ejections": 1, "web.failed.reset": 1 });
  expect(leftOver).toEqual([]);
});

test.each(["crash", "blackhole"])("a `%s` ends a background update of a group of steps", (kind) => {
  const written = `
    duration: 20s
    clients: { web: { call: api, users: 1, think: 2s, timeout: 9s, keys: { count: 1 } } }
    services:
      api:
        pools: { main: { to: db } }
        steps:
          - parallel: [{ wait: 5s }, { call: db, pool: main }]
            cache: { valid: 1s, use_stale: updating, background_update: true }
          - wait: 2s
      db: { time: 5s }
    events: [{ do: ${kind}, service: api, at: 12s }]`;
  // The second request comes at 11 s and starts the update.
  const { result, leftOver } = auditedRun(scenarioOf(written), 1);
  expect(result.metrics).toMatchObject({ "api.lost": 1, "db.received": 2, "db.wasted": 1 });
  expect(leftOver).toEqual([]);
});
