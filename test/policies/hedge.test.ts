import { expect, test } from "vitest";
import { runOf } from "../support/scenarios.js";

/** One request at 10 ms, whose copies go round instances that each have their own `values`. */
function hedged(instances) {
  const { metrics, timeline } = runOf({
    duration: "20s",
    interval: "100ms",
    clients: { web: { call: "api", users: 1, at: "10ms", for: "1ms", hedge: { after: "500ms", attempts: 4 } } },
    services: { api: { time: "10s", on_disconnect: "cancel", instances: instances.map((values) => ({ values })) } },
  });
  const sentS = timeline.time_s.filter((_, bucket) => timeline.series["api.received"][bucket] > 0);
  return { metrics, sentS: sentS.map((seconds) => Number(seconds.toFixed(1))) };
}

// As in gRPC's design for client retries (A6).
test("an error sends the next copy at once, and the delay runs from there", () => {
  const { metrics, sentS } = hedged([{ time: "200ms", error_rate: 1 }, {}, {}, {}]);
  expect(sentS).toEqual([0, 0.2, 0.7, 1.2]);
  expect(metrics).toMatchObject({ "web.ok": 1, "web.attempts": 4, "web.mean_ms": 10_200 });
});

test("the first success cancels the other copies, and no more are sent", () => {
  const { metrics, sentS } = hedged([{}, { time: "300ms" }, {}, {}]);
  expect(sentS).toEqual([0, 0.5]);
  expect(metrics).toMatchObject({ "web.mean_ms": 800, "api.completed": 1 });
});

test("a call fails only when its last copy has", () => {
  const fails = { time: "1ms", error_rate: 1 };
  expect(hedged([{ time: "2s" }, fails, fails, fails]).metrics).toMatchObject({ "web.ok": 1, "web.mean_ms": 2000 });
  expect(hedged([fails]).metrics).toMatchObject({ "web.failed.error": 1, "web.attempts": 4 });
});
