import { describe, expect, test } from "vitest";
import { changesOf, perInstance, steady, timesOf, trace } from "../support/trace.js";

/** Publishes to the queue `jobs`, which `api` consumes with one worker and 10 s a message unless told otherwise. */
function publish(queue, messages, api = {}, rest = {}) {
  const requests = messages.map((message) => ({
    call: "jobs",
    ...(typeof message === "number" ? { atMs: message } : message),
  }));
  return trace({ workers: 1, time: "10s", ...api }, requests, {
    queues: { jobs: { consumer: "api", ...queue } },
    ...rest,
  });
}

describe("delivery", () => {
  test("publishing returns at once, and consumers pull when they have a free worker", () => {
    const run = publish({}, [0, 1000, 2000]);
    expect(run.outcomes).toEqual(["ok 0", "ok 0", "ok 0"]);
    expect(timesOf(run, "api.received")).toEqual([0, 10, 20]);
    expect(run.metrics).toMatchObject({
      "jobs.published": 3,
      "jobs.consumed": 3,
      "jobs.success_rate": 1,
      "jobs.p50_ms": 19_000,
      "jobs.p99_ms": 28_000,
      "jobs.depth_max": 2,
      "jobs.oldest_age_max_s": 18,
      "jobs.drain_s": 18,
      "api.queue_max": 0,
    });
  });

  test("a message that a free worker takes at once never waits", () => {
    expect(publish({}, [0, 20_000]).metrics).toMatchObject({
      "jobs.depth_max": 0,
      "jobs.oldest_age_max_s": 0,
      "jobs.drain_s": 0,
    });
  });

  test("nor does it when an alert is judged at that instant", () => {
    expect(publish({}, [20_000], {}, { alerts: { deep: "jobs.depth > 0" } }).metrics).toMatchObject({
      "jobs.depth_max": 0,
      "alerts.deep.fired": 0,
    });
  });

  test("every worker of every instance pulls, and a step can publish", () => {
    const services = { mailer: { instances: 2, workers: 3, time: "10s" } };
    const run = trace({ steps: [{ call: "jobs", repeat: 12 }] }, [0], {
      services,
      queues: { jobs: { consumer: "mailer" } },
    });
    expect(perInstance(run, "completed", "mailer")).toEqual([6, 6]);
    expect(run.metrics).toMatchObject({ "r0.mean_ms": 0, "api.jobs.ok": 12, "jobs.p99_ms": 20_000 });
  });

  // The messages are 10, 1, 2 and 4 s of work, so the times at which they begin tell their order.
  test.each([
    ["fifo", [0, 10, 11, 13]],
    ["lifo", [0, 10, 14, 16]],
    ["priority", [0, 10, 12, 13]],
  ])("the order `%s`", (order, seconds) => {
    const messages = [10, 1, 2, 4].map((size, index) => ({ atMs: 100 * index, size, priority: Number(size === 2) }));
    expect(timesOf(publish({ order }, messages, { time: undefined, steps: [{ cpu: "1s" }] }), "api.received")).toEqual(
      seconds,
    );
  });

  test("an endpoint can consume, within its bulkhead", () => {
    const run = publish({ consumer: "api/mail" }, [0, 0, 0], {
      workers: 9,
      endpoints: { mail: { workers: 2, time: "7s" } },
    });
    expect(timesOf(run, "api.received")).toEqual([0, 7]);
  });

  test("requests that wait for a worker come before messages", () => {
    expect(publish({}, [0, 100, { atMs: 200, call: "api" }]).outcomes[2]).toBe("ok 19800");
  });

  test("two queues with one consumer take turns", () => {
    const queues = { jobs: { consumer: "api" }, mail: { consumer: "api" } };
    const clients = { letters: { call: "mail", rate: "5/s" } };
    const { metrics } = steady({ call: "jobs", rate: "50/s" }, { workers: 1, time: "500ms" }, { queues, clients });
    expect(Math.abs(metrics["jobs.consumed"] - metrics["mail.consumed"])).toBeLessThanOrEqual(3);
    expect(metrics["jobs.consumed"] + metrics["mail.consumed"]).toBe(199);
  });

  test.each(["crash", "blackhole", "hang", "pause"])(
    "under `%s` a consumer pulls nothing, and then catches up",
    (kind) => {
      const run = publish({}, [5000], {}, { events: [{ do: kind, at: "1s", for: "29s" }] });
      expect(timesOf(run, "api.received")).toEqual([30]);
    },
  );

  test("deliveries cross neither the network nor the proxy, and an unready pod still pulls", () => {
    const api = { kubernetes: { readiness: { period: "1s" } }, proxy: { rate_limit: { rate: "1/m" } } };
    const rest = {
      network: { same_zone: "1s" },
      events: [
        { do: "unhealthy", at: 0 },
        { do: "latency", delay: "1s", at: 0 },
      ],
    };
    expect(publish({}, [20_000, 40_000], api, rest).metrics).toMatchObject({
      "jobs.consumed": 2,
      "jobs.p99_ms": 10_000,
      "api.ejections": 1,
    });
  });

  test("a new instance pulls once it has started", () => {
    const run = publish({}, [0], { instances: 0, startup: "5s" }, { events: [{ do: "scale", at: "20s", to: 1 }] });
    expect(run.metrics["jobs.p50_ms"]).toBe(35_000);
  });
});

describe("limits", () => {
  test("past `limit` a publish fails, and those with a consumer do not count", () => {
    const { outcomes, metrics } = publish({ limit: 2 }, [0, 100, 200, 300, 10_100]);
    expect(outcomes).toEqual(["ok 0", "ok 0", "ok 0", "queue_full 0", "ok 0"]);
    expect(metrics).toMatchObject({
      "jobs.published": 5,
      "jobs.dropped": 1,
      "jobs.consumed": 4,
      "jobs.success_rate": 0.8,
    });
  });

  test("a message is dropped at its `ttl`, unless it has been delivered", () => {
    const run = publish({ ttl: "9500ms" }, [0, 100, 1000]);
    expect(timesOf(run, "jobs.expired")).toEqual([9]);
    expect(run.metrics).toMatchObject({
      "jobs.consumed": 2,
      "jobs.expired": 1,
      "jobs.oldest_age_max_s": 9.5,
      "api.received": 2,
    });
  });

  test.each(["lifo", "priority"])(
    "messages at the back of a `%s` queue expire on time, with no consumer at all",
    (order) => {
      const run = publish({ order, ttl: "5s" }, [0, { atMs: 2000, priority: 1 }, 4000], { instances: 0 });
      expect(timesOf(run, "jobs.expired")).toEqual([5, 7, 9]);
    },
  );

  test("the series of pending messages shows a backlog that is gone by the end", () => {
    const run = publish({}, [0, 1000, 2000]);
    expect(run.metrics["jobs.pending"]).toBe(0);
    expect(changesOf(run, "jobs.pending")).toEqual([
      [0, 1],
      [1, 2],
      [2, 3],
      [10, 2],
      [20, 1],
      [30, 0],
    ]);
  });

  test("messages left waiting count against the success rate, and those with a consumer do not", () => {
    const { metrics } = publish({}, [0, 0, 0, 0], { time: "60s" });
    expect(metrics).toMatchObject({ "jobs.consumed": 1, "jobs.pending": 3, "jobs.drain_s": null });
    expect(metrics["jobs.success_rate"]).toBeCloseTo(1 / 3, 9);
  });
});

describe("redelivery", () => {
  test("a failed message comes again after `backoff`, until it is dead-lettered", () => {
    const run = publish({ backoff: "5s", max_deliveries: 3 }, [0], { error_rate: 1 });
    expect(timesOf(run, "api.received")).toEqual([0, 15, 30]);
    expect(timesOf(run, "jobs.dead_lettered")).toEqual([40]);
    expect(run.metrics).toMatchObject({ "jobs.consumed": 0, "jobs.success_rate": 0, "jobs.p50_ms": null, "r0.ok": 1 });
  });

  test("it keeps its age: its turn, its latency and its `ttl` run from the publish", () => {
    const rest = { events: [{ do: "errors", at: 0, for: "11s" }] };
    // The first fails at 10 s and is back at 11 s, so it goes at 20 s, before the third.
    expect(publish({ backoff: "1s" }, [0, 1000, 2000], {}, rest).metrics).toMatchObject({
      "jobs.p50_ms": 30_000,
      "jobs.p99_ms": 38_000,
    });
    expect(publish({ backoff: "5s", ttl: "12s" }, [0], {}, rest).metrics).toMatchObject({
      "jobs.expired": 1,
      "api.received": 1,
    });
  });

  test("a late acknowledgement is void: work that outlasts `ack_timeout` is done again and again", () => {
    const run = publish({ ack_timeout: "4s", max_deliveries: 3 }, [0], { workers: 5 });
    expect(timesOf(run, "api.received")).toEqual([0, 4, 8]);
    expect(run.metrics).toMatchObject({
      "api.completed": 3,
      "jobs.duplicates": 2,
      "jobs.consumed": 0,
      "jobs.dead_lettered": 1,
    });
  });

  test("a slow consumer's message is consumed once and processed twice", () => {
    const { metrics } = publish({ ack_timeout: "4s" }, [0], { instances: [{}, { values: { time: "1s" } }] });
    expect(metrics).toMatchObject({ "jobs.consumed": 1, "jobs.duplicates": 1, "jobs.p50_ms": 5000 });
  });

  test("a crash gives a message back at once, a vanished host only at `ack_timeout`, and without one never", () => {
    const metricsOf = (kind, queue) =>
      publish(queue, [0], { instances: 2 }, { events: [{ do: kind, instance: 0, at: "2s" }] }).metrics;
    expect(metricsOf("crash", {})).toMatchObject({ "jobs.p50_ms": 12_000, "jobs.duplicates": 0 });
    expect(metricsOf("blackhole", { ack_timeout: "30s" })["jobs.p50_ms"]).toBe(40_000);
    expect(metricsOf("blackhole", {})).toMatchObject({ "jobs.consumed": 0, "jobs.pending": 1 });
  });

  test("a message that fails in no time comes again once a millisecond", () => {
    expect(publish({}, [0], { time: 0, error_rate: 1 }, { duration: "999500us" }).metrics["api.received"]).toBe(1000);
  });
});

test("the drain time runs from the deepest point until the queue is empty", () => {
  const rate = [{ rate: "30/s", for: "20s" }, { rate: "2/s" }];
  const run = steady(
    { call: "jobs", rate },
    { workers: 1, time: "100ms" },
    { queues: { jobs: { consumer: "api" } }, interval: "20s" },
  );
  // 20/s too many for 20 s, and then 8/s to spare.
  expect(Math.abs(run.metrics["jobs.depth_max"] - 400)).toBeLessThanOrEqual(1);
  expect(Math.abs(run.metrics["jobs.drain_s"] - 50)).toBeLessThan(0.5);
  expect(changesOf(run, "jobs.published")).toEqual([
    [0, 600],
    [20, 40],
  ]);
});
