import { range, sum } from "d3-array";
import { factorial } from "simple-statistics";
import { expect, test } from "vitest";
import { estimate, excludesZero, failingShareMax, pairedDifference, tInterval } from "../../analysis/statistics.js";
import { seedOfRun } from "../../sim/kernel/random.js";
import { simulate } from "../../sim/model/simulate.js";
import { scenarioOf } from "../support/scenarios.js";
import { erlangB } from "../theory/formulas.js";

// Student's sleep data, as R's `t.test` has it.
const FIRST_DRUG = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
const SECOND_DRUG = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];

const near = (value) => expect.closeTo(value, 4);
const flags = (hits, runs) => range(runs).map((run) => (run < hits ? 1 : 0));
const chanceOf = (hits, runs, share) =>
  (factorial(runs) / factorial(hits) / factorial(runs - hits)) * share ** hits * (1 - share) ** (runs - hits);

test("the interval of two runs has Student's t for one degree of freedom, which is the tangent of 0.475 pi", () => {
  expect(tInterval([9, 11])).toMatchObject({ mean: 10, high: near(10 + Math.tan(0.475 * Math.PI)) });
});

test("a paired difference is Student's own result, which the two intervals alone would not show", () => {
  const difference = pairedDifference(SECOND_DRUG, FIRST_DRUG);
  expect(difference).toEqual({ mean: near(1.58), low: near(0.7001), high: near(2.4599) });
  expect(excludesZero(difference)).toBe(true);
  expect(tInterval(SECOND_DRUG).low).toBeLessThan(tInterval(FIRST_DRUG).high);
});

test("runs without a value are left out, pair by pair, and one run has no interval", () => {
  expect(estimate([null, 4, null])).toMatchObject({ mean: 4, low: null, high: null, n: 1 });
  expect(estimate([null])).toMatchObject({ mean: null, n: 0 });
  expect(pairedDifference([5, null, 9, 7], [4, 100, null, 6])).toEqual({ mean: 1, low: 1, high: 1 });
  expect(excludesZero(pairedDifference([5], [1]))).toBe(false);
});

test("an interval stays inside what its metric can be", () => {
  expect(estimate([1, 0.9], "users.success_rate").high).toBe(1);
  expect(estimate([0, 10], "users.failed").low).toBe(0);
  expect(estimate([1, 2], "users.retry_factor").low).toBe(1);
});

test("`recovered` has Wilson's interval: at each end the share seen is 1.96 standard errors away", () => {
  const { low, high } = estimate(flags(8, 10), "users.recovered");
  for (const end of [low, high]) expect(Math.abs(0.8 - end) / Math.sqrt((end * (1 - end)) / 10)).toBeCloseTo(1.96, 3);
  expect(estimate(flags(10, 10), "users.recovered")).toMatchObject({ low: near(10 / (10 + 1.96 ** 2)), high: 1 });
});

test.each([0, 2, 9])("at the bound on failing runs, %i or fewer of 10 has a chance of 5%%", (failed) => {
  const bound = failingShareMax(failed, 10);
  expect(sum(range(failed + 1), (hits) => chanceOf(hits, 10, bound))).toBeCloseTo(0.05, 5);
});

test("95% intervals of five runs cover Erlang's loss, and a difference of two, about 95% of the time", () => {
  const TRIALS = 300;
  const written = {
    duration: "6s",
    warmup: "1s",
    clients: { users: { call: "api", rate: "50/s" } },
    services: { api: { workers: 4, queue: { limit: 0 }, time: { exponential: "100ms" } } },
  };
  const scenarios = [4, 5].map((workers) => scenarioOf(written, { "services.api.workers": workers }));
  const [four, five] = [4, 5].map((workers) => 250 * erlangB(workers, 5));
  const trials = range(TRIALS).map((seed) =>
    scenarios.map((scenario) =>
      range(5).map((run) => simulate(scenario, seedOfRun(seed, run), { series: false }).metrics["users.failed"]),
    ),
  );
  const coverage = (truth, intervalOf) =>
    trials.map(intervalOf).filter(({ low, high }) => low <= truth && truth <= high).length / TRIALS;
  const threeErrors = 3 * Math.sqrt((0.95 * 0.05) / TRIALS);
  expect(Math.abs(coverage(four, ([runs]) => estimate(runs, "users.failed")) - 0.95)).toBeLessThan(threeErrors);
  expect(Math.abs(coverage(five - four, ([a, b]) => pairedDifference(b, a)) - 0.95)).toBeLessThan(threeErrors);
});
