import { expect, test } from "vitest";
import { parse } from "yaml";
import { collapsedRuns } from "../../analysis/collapse.js";
import { compareCells } from "../../analysis/compare.js";
import { estimate } from "../../analysis/statistics.js";
import { resolveCell } from "../../sim/scenario/cells.js";
import { runner } from "../support/runner.js";
import { scenarioOf } from "../support/scenarios.js";

const SHOP = `
duration: 20s
runs: 10
clients:
  users: { call: api, rate: 20/s, arrivals: even }
services:
  api: { time: 10ms }
variants:
  slow: { services.api.time: 300ms }
  lossy: { services.api.error_rate: 20%, services.api.time: 1ms }
  same: {}
cases:
  strict: { slo: [users.p99 < 100ms] }
slo: [users.success_rate >= 99%]
`;

async function summaryOf(variants, cases = ["base"], values = {}) {
  const cells = cases.flatMap((inCase) => variants.map((variant) => resolveCell(parse(SHOP), variant, inCase, values)));
  return (await compareCells(cells, { runner })).summary;
}

test("variants rank by the cases that hold, so failing fast does not beat answering slowly", async () => {
  const { ranking, verdict } = await summaryOf(["base", "lossy", "slow"], ["base", "strict"]);
  expect(ranking.map(({ variant, cases_held }) => `${variant} ${cases_held.length}`)).toEqual([
    "base 2",
    "slow 1",
    "lossy 0",
  ]);
  expect(verdict).toMatch(/^Only "base" meets every objective in every case/);
});

test("a lead that the runs cannot show is not claimed", async () => {
  expect((await summaryOf(["base", "same"])).verdict).toContain('cannot be told apart from "same"');
  expect((await summaryOf(["base", "slow"])).verdict).not.toContain("told apart");
});

test("an objective that holds is given with what that proves, and one bad run breaks it", async () => {
  expect((await summaryOf(["base"])).verdict).toContain("10 clean runs still allow up to 26% of runs to fail");
  const { results } = await summaryOf(["lossy"], ["base"], { slo: ["users.success_rate >= 79%"] });
  const rates = results[0].metrics["users.success_rate"];
  expect(rates.mean).toBeGreaterThan(0.79);
  expect(results[0].slo).toMatchObject([
    { holds: false, runs_held: rates.values.filter((rate) => rate >= 0.79).length, worst: rates.min },
  ]);
});

test("publishing that succeeds does not hide messages that are lost", async () => {
  const values = {
    "clients.users.call": "jobs",
    "queues.jobs": { consumer: "api", limit: 1 },
    "services.api": { workers: 1, time: "1ms", error_rate: "100%" },
    "queues.jobs.max_deliveries": 1,
  };
  const { verdict } = await summaryOf(["base"], ["base"], values);
  expect(verdict).toContain('100% of requests succeed; 0% of the messages in "jobs" are processed');
});

test.each([
  ["two runs far below eight", [0.99, 0.3, 0.98, 0.99, 0.99, 0.97, 0.35, 0.99, 0.98, 0.99], 10_000, [1, 6]],
  ["an even spread", [0.99, 0.92, 0.85, 0.78, 0.71, 0.64, 0.57, 0.5], 10_000, []],
  ["a gap that 20 requests can make by chance", [0.95, 0.95, 0.9, 0.6], 20, []],
])("collapsed runs: %s", (_, rates, requests, collapsed) => {
  const metrics = { "users.success_rate": estimate(rates), "users.requests": estimate([requests]) };
  expect(collapsedRuns(scenarioOf(SHOP), metrics)).toEqual(collapsed);
});

test("a real answer ranks above a canned one, and the verdict says how many were degraded", async () => {
  const values = { "clients.users.fallback": "default" };
  const { ranking, verdict } = await summaryOf(["lossy", "slow"], ["base"], values);
  expect(ranking.map(({ variant }) => variant)).toEqual(["slow", "lossy"]);
  expect(verdict).not.toContain("told apart");
  expect((await summaryOf(["lossy"], ["base"], values)).verdict).toMatch(
    /succeed \((1[7-9]|2[0-3])[.\d]*% are degraded\)/,
  );
});
