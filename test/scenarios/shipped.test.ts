import { expect, test } from "vitest";
import { check, run, shippedNames, simulate } from "../../dist/index.js";

/**
 * For each scenario: the warnings that it is there to show, then a cell in which its objectives break and one in which
 * they hold, as `VARIANT` or `VARIANT/CASE`. Values after those shrink it, or drop an objective that is met only just.
 */
const STORIES = {
  "ad-server-backup": [["caller-leaves-before-proxy"], "short-timeout/errors", "timeout-and-500/errors"],
  "backlog-drain": [["backlog-outlasts-ttl"], "ttl", "base", { load: 0.01, "services.worker.time": "2s" }],
  "breaker-policies": [["peak-over-capacity"], "health-check/slow-zone", "outlier/slow-zone"],
  "campaign-peak": [["minimum-below-peak"], "scale-out", "prepared", { duration: "70s" }],
  "error-page-fallback": [["fallback-misses-errors", "fallback-misses-outage"], "base", "intercept"],
  "graceful-degradation": [[], "shed", "degrade"],
  hedging: [[], "hedge-late/busy", "hedge-and-cancel/busy"],
  "pool-exhaustion": [["pools-exceed-connections"], "base", "pools-of-8"],
  "postmortem-chef-health-checks": [[], "base", "patient-check"],
  "postmortem-slack-autoscaler": [[], "no-scale-down", "scale-on-threads"],
  "postmortem-square-retries": [["timeout-shorter-than-retries"], "base", "lower-retries-at-4m"],
  "postmortem-zalando-dns": [[], "base", "more-memory"],
  "resizer-memory-spike": [
    ["caller-leaves-before-proxy", "health-not-probed", "peak-over-capacity"],
    "double-memory",
    "worker-cap",
    { slo: ["resizer.ooms == 0"] },
  ],
  "resizer-rate-limit": [
    ["no-zone-headroom", "peak-over-capacity"],
    "central/zone-down",
    "per-instance-share/zone-down",
  ],
  "retry-budget": [["retries-multiply"], "base", "budget"],
  "retry-storm": [[], "backoff", "retry-budget"],
  "rolling-deploy": [[], "paced", "paced-least-conn"],
  "stale-cache": [["inactive-shorter-than-valid"], "base", "keep-an-hour"],
  starter: [["caller-leaves-before-proxy"], "base", "nginx"],
  "uploader-resizer": [[], "timeout", "bulkhead"],
};

test("every shipped scenario has its story here, the zone outage aside", async () => {
  expect([...Object.keys(STORIES), "resizer-zone-outage"].sort()).toEqual((await shippedNames()).sort());
});

test.each(Object.entries(STORIES))("%s warns of what it is about, and shows it", async (name, story) => {
  const [rules, breaking, holding, set] = story;
  const checked = await check(name);
  expect([...new Set(checked.warnings.map(({ rule }) => rule))].sort()).toEqual(rules);
  const { cells } = set ? await check(name, { set }) : checked;
  const holds = (label) => {
    const [variant, inCase = "base"] = label.split("/");
    const { scenario } = cells.find((cell) => cell.variant === variant && cell.case === inCase);
    return simulate(scenario, scenario.seed, { series: false }).objectives.every((objective) => objective.holds);
  };
  expect([holds(breaking), holds(holding)]).toEqual([false, true]);
});

test.each([
  ["breaker-policies", { variant: "passive" }],
  ["graceful-degradation", { set: { events: [] } }],
  ["resizer-zone-outage", { variant: "slow-start", case: "calm" }],
])("%s gets no finding on a calm day", async (name, cell) => {
  const { summary } = await run(name, { ...cell, runs: 1, jobs: 1 });
  expect(summary.results[0].findings).toEqual([]);
});
