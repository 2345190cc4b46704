// Each file holds three runs of a real proxy under scripted load and faults, with the configuration that it ran.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { distance, rangeOf, TOLERANCES } from "../../validate/agreement.js";
import { clientOf, eventsOf, secondsOf } from "../../validate/experiment.js";
import { estimatesOf } from "../support/scenarios.js";

const RUNS = 24;
const NGINX = { preset: "nginx" };

/** Each recording's configuration, as a scenario writes it. */
const PROXIES = {
  "round-robin-refuse": NGINX,
  "hang-no-next-upstream": { ...NGINX, max_fails: 3, fail_timeout: "5s", timeout: "1s", next_upstream: false },
  "least-conn-poisson": { ...NGINX, balance: "least_conn" },
  "retry-storm": NGINX,
  "haproxy-health-slowstart": { timeout: "30s", health_check: { interval: "3s" }, slow_start: "10s" },
  "limit-req-delay": { ...NGINX, rate_limit: { rate: "100r/s", burst: 150 } },
  "limit-req-nodelay": { ...NGINX, rate_limit: { rate: "40r/s", burst: 25, nodelay: true } },
  "cache-use-stale": { ...NGINX, cache: { valid: "2s", use_stale: ["error", 503] } },
};

function documentOf(experiment, proxy) {
  const instances = experiment.backends.map(({ name, serviceMs, workers }) => ({
    name,
    values: { time: `${serviceMs}ms`, ...(workers ? { workers } : {}) },
  }));
  return {
    name: "recording",
    duration: `${secondsOf(experiment)}s`,
    clients: { users: clientOf(experiment) },
    services: { pool: { instances, time: "1ms", proxy } },
    events: eventsOf(experiment),
  };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

describe.each(Object.entries(PROXIES))("%s", (name, proxy) => {
  const { parameters, runs } = JSON.parse(readFileSync(new URL(`${name}.json`, import.meta.url), "utf8"));
  const estimate = estimatesOf(documentOf(parameters, proxy), RUNS);
  const model = (metric) => estimate(metric).mean;

  function expectNear(figure, value, recorded, tolerance) {
    const range = rangeOf(runs.map(recorded));
    const message = `${name} ${figure}: model ${value}, recorded ${range.low} to ${range.high}`;
    if (process.env.SHOW_FIGURES) console.log(message);
    expect(distance(value, range), message).toBeLessThanOrEqual(tolerance(range.low));
  }

  test("the success rate is within 1 point of the recorded range", () => {
    expectNear("success", model("users.success_rate"), (run) => run.successes / run.requests, TOLERANCES.successRate);
  });

  test("each backend's share is within 2 points", () => {
    parameters.backends.forEach((backend, index) => {
      const recorded = (run) => run.attemptsReceived[backend.name] / sum(Object.values(run.attemptsReceived));
      expectNear(backend.name, model(`pool[${index}].received`) / model("pool.received"), recorded, TOLERANCES.share);
    });
  });

  test("the mean latency is within 5% plus 3 ms", () => {
    expectNear("mean", model("users.mean_ms"), (run) => run.meanMs, TOLERANCES.meanMs);
  });

  test("the client's tries, and those that reach a backend, are within 2 for each 100 requests", () => {
    expectNear("tries", model("users.retry_factor"), (run) => run.clientAttempts / run.requests, TOLERANCES.share);
    const recorded = (run) => sum(Object.values(run.attemptsReceived)) / run.requests;
    // The model counts what a backend receives only until the load ends. The recorder also counted the later
    // retries: two for each request of the last second, and one for each of the second before.
    const late = parameters.clientMaxAttempts > 1 ? 3 * parameters.load[0].rate : 0;
    expectNear("received", (model("pool.received") + late) / model("users.requests"), recorded, TOLERANCES.share);
  });

  if (proxy.cache) {
    test("the shares of hits and of stale answers are within 2 points", () => {
      expectNear("hits", model("pool.cache_hit_rate"), (run) => run.figures.cacheHit / run.requests, TOLERANCES.share);
      expectNear(
        "stale",
        model("users.degraded_rate"),
        (run) => run.figures.cacheStale / run.requests,
        TOLERANCES.share,
      );
    });
  }
});
