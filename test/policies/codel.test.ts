import { expect, test } from "vitest";
import { metricsOf } from "../support/scenarios.js";

/** One worker, taken at 0 for `busyMs`, and one request from each client at its time. */
function queued(busyMs, arrivalsMs) {
  const once = (ms) => ({ call: "api", users: 1, at: `${ms}ms`, for: "0.5ms" });
  const waiting = Object.entries(arrivalsMs).map(([name, ms]) => [name, once(ms)]);
  return metricsOf({
    duration: "5s",
    clients: { holder: once(0), ...Object.fromEntries(waiting) },
    services: { api: { workers: 1, time: `${busyMs}ms`, queue: { order: "codel" } } },
  });
}

// As in Ben Maurer's "Fail at Scale".
test("a request may wait 100 ms, or only 5 ms once the queue has not been empty for 100 ms", () => {
  expect(queued(1000, { first: 1, early: 51, late: 121, afresh: 200 })).toMatchObject({
    "early.failed.queue_timeout": 1,
    "early.failed_p50_ms": 100,
    "late.failed_p50_ms": 5,
    "afresh.failed_p50_ms": 100,
  });
});

test("the oldest request is served first, until the queue is standing, and then the newest", () => {
  expect(queued(80, { older: 1, newer: 51 })["older.mean_ms"]).toBe(159);
  expect(queued(123, { first: 1, older: 51, newer: 121 })).toMatchObject({ "newer.mean_ms": 125, "older.ok": 0 });
});
