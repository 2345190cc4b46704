import { expect, test } from "vitest";
import { estimatesOf, metricsOf } from "../support/scenarios.js";
import { expectAgreement, exponential, per, RUNS } from "./agreement.js";

/** 8,000/s in and 5,000/s out for 10 minutes, then 3,000/s in and 10,000/s out; `scale` shrinks every rate. */
function backlog(scale, queue) {
  const rate = [{ rate: `${8000 * scale}/s`, for: "10m" }, { rate: `${3000 * scale}/s` }];
  return {
    duration: "860s",
    clients: { orders: { call: "jobs", rate, arrivals: "even" } },
    queues: { jobs: { consumer: "worker", ...queue } },
    services: { worker: { workers: 50, time: `${10 / scale}ms` } },
    events: [{ at: "10m", do: "scale", service: "worker", to: 2 }],
  };
}

test("3,000/s too many for 10 minutes leave 1,800,000 messages, and 7,000/s to spare clear them in 257 s", () => {
  const metrics = metricsOf(backlog(1, {}));
  // Nothing here is random. A fluid differs by the messages that the workers hold: 100, or 10 ms of their work.
  const exactly = (name) => ({ mean: metrics[name], error: 0 });
  expectAgreement("backlog, depth", exactly("jobs.depth_max"), 1_800_000, 100 / 1_800_000);
  expectAgreement("backlog, drain", exactly("jobs.drain_s"), 1_800_000 / 7000, 100 / 1_800_000);
  // The message taken at 10 minutes is the 3,000,000th, which came at 375 s.
  expectAgreement("backlog, oldest age", exactly("jobs.oldest_age_max_s"), 225, 100 / 1_800_000);
  expect(metrics["jobs.expired"]).toBe(0);
});

test("with a TTL of 2 minutes, messages expire as they do in a fluid", () => {
  const scale = 0.05;
  const metrics = metricsOf(backlog(scale, { ttl: "2m" }));
  const atFullScale = (name) => ({ mean: metrics[name] / scale, error: 0 });
  // The head's age grows by 3/8 s a second and reaches the TTL at 320 s. From then until 600 s, 3,000/s expire.
  const expired = 3000 * (600 - 120 / (3 / 8));
  const held = 100 / scale;
  expectAgreement("backlog with a TTL, expired", atFullScale("jobs.expired"), expired, held / expired);
  expectAgreement("backlog with a TTL, depth", atFullScale("jobs.depth_max"), 8000 * 120, held / 960_000);
});

test("a message that fails with chance p is dead-lettered with p^n, after (1 - p^n) / (1 - p) deliveries", () => {
  const written = {
    duration: "21s",
    clients: { orders: { call: "jobs", rate: "250/s", arrivals: "even", for: "20s" } },
    queues: { jobs: { consumer: "worker", max_deliveries: 3 } },
    services: { worker: { workers: 20, time: exponential(10), error_rate: 0.5 } },
  };
  const metric = estimatesOf(written, RUNS);
  expectAgreement("dead letters", per(metric("jobs.dead_lettered"), 5000), 0.5 ** 3);
  expectAgreement("deliveries", per(metric("worker.received"), 5000), 1.75);
});
