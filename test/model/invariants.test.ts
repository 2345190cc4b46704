import * as fc from "fast-check";
import { expect, test } from "vitest";
import { describeMetric } from "../../sim/metrics/catalog.js";
import { CAUSES } from "../../sim/metrics/outcomes.js";
import { simulate } from "../../sim/model/simulate.js";
import { auditedRun } from "../support/audit.js";
import { randomScenario } from "../support/random-scenario.js";
import { scenarioOf } from "../support/scenarios.js";

// `npm run soak` sets these.
const SCENARIOS = Number(process.env.SCENARIOS ?? 300);
const SEED = Number(process.env.SEED ?? 1);

async function forRandomScenarios(share, check) {
  const property = fc.property(randomScenario, fc.nat(1_000_000), (written, seed) => {
    try {
      check(written, seed);
    } catch (error) {
      error.message += `\n${JSON.stringify({ ...written, seed })}`;
      throw error;
    }
  });
  await fc.assert(property, {
    numRuns: Math.ceil(SCENARIOS * share),
    seed: SEED,
    plugins: [fc.unbiased()],
    endOnFailure: !process.env.SHRINK,
  });
}

test("a kill while a cache refreshes a group in the background leaves nothing held", () => {
  const cache = { valid: "1s", use_stale: ["updating"], background_update: true };
  const scenario = scenarioOf({
    duration: "20s",
    clients: { web: { call: "api", rate: "10/s", arrivals: "even", keys: { count: 1 } } },
    services: { api: { steps: [{ parallel: [{ wait: "5s" }, { wait: "4s" }], cache }] } },
    events: [{ at: "12s", for: "1s", do: "crash" }],
  });
  const { result, leftOver } = auditedRun(scenario, 1);
  expect(leftOver).toEqual([]);
  expect(result.metrics["web.failed.reset"]).toBe(0);
});

test("a killed process's sidecar cache does not keep the refresh that the process's own cache gives up", () => {
  const cache = { valid: "1s", use_stale: ["updating"], background_update: true };
  const scenario = scenarioOf({
    duration: "30s",
    clients: { web: { call: "api", rate: "10/s", arrivals: "even", keys: { count: 1 }, timeout: "10s" } },
    services: {
      api: { steps: [{ call: "db", cache }] },
      db: { time: "5s", on_disconnect: "cancel", proxy: { count: "per_caller", cache: { valid: "1s" } } },
    },
    // A refresh takes 5 s and begins a second or two after the one before, so one is under way at 14 s.
    events: [{ at: "14s", do: "crash", service: "api" }],
  });
  const { result, leftOver } = auditedRun(scenario, 1);
  expect(leftOver).toEqual([]);
  expect(result.metrics["db.received"] - result.metrics["db.completed"]).toBe(1);
});

function subjectsWith(metrics, name) {
  return Object.keys(metrics).flatMap((key) => (key.endsWith(`.${name}`) ? [key.slice(0, -name.length - 1)] : []));
}

function brokenRules(written, { metrics, timeline }) {
  const broken = [];
  const hold = (rule, holds) => holds || broken.push(rule);
  const inRange = (name, value) => {
    const { unit } = describeMetric(name);
    return (
      Number.isFinite(value) &&
      (value >= 0 || name.endsWith("lead_s")) &&
      (unit !== "share" || value <= 1) &&
      (unit !== "count" || Number.isInteger(value))
    );
  };
  for (const [name, value] of Object.entries(metrics))
    hold(`${name} is in range: ${value}`, value === null || inRange(name, value));
  for (const [name, values] of Object.entries(timeline.series)) {
    const stray = values.find((value) => !Number.isNaN(value) && !(value >= 0 && value < Infinity));
    hold(`the series ${name} is in range: ${stray}`, stray === undefined);
  }
  for (const caller of subjectsWith(metrics, "requests")) {
    const of = (name) => metrics[`${caller}.${name}`];
    hold(`${caller}: requests = ok + failed`, of("requests") === of("ok") + of("failed"));
    hold(
      `${caller}: each failure has a cause`,
      of("failed") === CAUSES.reduce((sum, cause) => sum + of(`failed.${cause}`), 0),
    );
    hold(`${caller}: degraded is part of ok`, of("degraded") <= of("ok"));
    hold(
      `${caller}: percentiles rise`,
      of("p50_ms") <= of("p99_ms") && of("p99_ms") <= of("max_ms") && of("mean_ms") <= of("max_ms") + 1e-5,
    );
    hold(`${caller}: latency is known just when something succeeded`, (of("p50_ms") === null) === (of("ok") === 0));
    const { deadline, cache, fallback } = written.clients[caller] ?? {};
    if (deadline && !cache && !fallback)
      hold(`${caller}: a deadline leaves nothing unfinished`, of("failed.unfinished") === 0 && of("max_ms") <= 3000);
  }
  if (written.warmup) return broken;
  for (const server of subjectsWith(metrics, "received")) {
    const of = (name) => metrics[`${server}.${name}`];
    hold(
      `${server}: nothing ends that did not arrive`,
      of("completed") + of("lost") <= of("received") && of("wasted") <= of("completed"),
    );
  }
  for (const queue of Object.keys(written.queues)) {
    const ends = ["consumed", "expired", "dropped", "dead_lettered", "pending"].map(
      (name) => metrics[`${queue}.${name}`],
    );
    hold(`${queue}: every message is accounted for`, metrics[`${queue}.published`] === ends.reduce((a, b) => a + b));
  }
  return broken;
}

test("every request and message is accounted for, and a drained run holds nothing", { timeout: 0 }, async () => {
  await forRandomScenarios(1, (written, seed) => {
    const { result, leftOver } = auditedRun(scenarioOf(written), seed);
    expect(leftOver).toEqual([]);
    expect(brokenRules(written, result)).toEqual([]);
  });
});

test("no figure depends on the interval, on keeping series, or on the scenario having been sent as JSON", {
  timeout: 0,
}, async () => {
  await forRandomScenarios(0.2, (written, seed) => {
    const figures = ({ metrics, objectives, events }) => ({ metrics, objectives, events });
    const usual = figures(simulate(scenarioOf(written), seed));
    expect(figures(simulate(scenarioOf(written, { interval: "1300ms" }), seed))).toEqual(usual);
    expect(simulate(scenarioOf(written), seed, { objectivesOnly: true }).objectives).toEqual(usual.objectives);
    expect(figures(simulate(JSON.parse(JSON.stringify(scenarioOf(written))), seed, { series: false }))).toEqual(usual);
  });
});
