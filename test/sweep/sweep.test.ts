import { least, range } from "d3-array";
import { expect, test } from "vitest";
import { run } from "../../library/run.js";
import { sweep } from "../../library/sweep.js";
import { erlangB } from "../theory/formulas.js";
import { EXACT, LOSS, loaded } from "./support.js";

const sweepOf = async (scenario, options) => (await sweep(await scenario, { jobs: 1, ...options })).summary;

test("the cheapest setting that holds is the one that Erlang B gives", async () => {
  // The proxy fills any free place on any instance, so the fleet is one loss system of instances times places.
  const sized = (places, cost) => ({
    "services.api": { time: { exponential: "100ms" }, cost, proxy: { balance: "least_conn", max_conns: places } },
  });
  const sizes = { small: [2, 3], large: [5, 6.5] };
  const variants = Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, sized(...size)]));
  const fitting = Object.entries(sizes).flatMap(([variant, [places, cost]]) =>
    range(1, 7).flatMap((count) =>
      erlangB(count * places, 5) <= 0.03 ? [{ variant, count, cost: count * cost }] : [],
    ),
  );
  const cheapest = least(fitting, ({ cost }) => cost);
  const scenario = loaded(LOSS, { duration: "2m", variants, slo: ["users.success_rate >= 97%"] });
  const { best } = await sweepOf(scenario, { vary: { "services.api.instances": "1..6" }, minimize: "cost" });
  expect(best).toMatchObject({
    variant: cheapest.variant,
    values: { "services.api.instances": cheapest.count },
    value: { mean: expect.closeTo(cheapest.cost / 30) },
    confirmation: { holds: true },
  });
});

test("--maximize finds the top of the scalability curve, at the root of (1 - alpha) / beta", async () => {
  const services = { api: { workers: 1, time: "100ms", contention: { alpha: 0.1, beta: 0.025 } } };
  const scenario = loaded(EXACT, { services, clients: { users: { call: "api", users: 20 } }, slo: [], duration: "1m" });
  const { best, verdict } = await sweepOf(scenario, {
    vary: { "services.api.workers": "2..12:2" },
    maximize: "users.goodput",
  });
  expect(best.values).toEqual({ "services.api.workers": Math.sqrt(0.9 / 0.025) });
  expect(verdict).toContain("Its success rate is 100%");
});

test("a setting that held by luck is passed over, since it fails on seeds that the grid did not use", async () => {
  // Eight workers lose 7% on average, so a run meets this about half the time. Twelve lose 0.3%.
  const slo = [`users.success_rate >= ${1 - erlangB(8, 5)}`];
  const options = { vary: { "services.api.workers": [8, 12] }, maximize: "api.busy", runs: 1 };
  const outcomes = [];
  for (let seed = 1; !outcomes.some(({ rejected }) => rejected.length > 0) && seed < 30; seed++)
    outcomes.push(await sweepOf(loaded(LOSS, { slo }), { ...options, seed }));
  const { rejected, best, results, seed, verdict } = outcomes.at(-1);
  expect(results[0].holds).toBe(true);
  expect(rejected).toMatchObject([{ values: { "services.api.workers": 8 }, confirmation: { broken: slo } }]);
  expect(best.values).toEqual({ "services.api.workers": 12 });
  expect(verdict).toContain("Passed over: services.api.workers=8");

  const { first_seed } = rejected[0].confirmation;
  expect(first_seed).not.toBe(seed);
  const replayed = await run(await loaded(LOSS, { slo }), { set: rejected[0].values, seed: first_seed, runs: 1 });
  expect(replayed.summary.results[0].slo[0].holds).toBe(false);
});

test("every cell meets the same requests, and equals a run of its own", async () => {
  const vary = { "services.api.workers": [4, 8], "services.api.queue.limit": "0..2" };
  const { results } = await sweepOf(loaded(LOSS), { vary });
  expect(results.map(({ values }) => Object.values(values).join())).toEqual(["4,0", "4,1", "4,2", "8,0", "8,1", "8,2"]);
  expect(new Set(results.map(({ metrics }) => metrics["users.requests"].values.join())).size).toBe(1);
  const [alone] = (await run(await loaded(LOSS), { set: results[4].values, jobs: 1 })).summary.results;
  expect(alone.metrics).toMatchObject(results[4].metrics);
});

test("a setting holds only in every case, and the verdict says where for each variant", async () => {
  const more = { cases: { slow: { "services.api.time": "150ms" } }, variants: { two: { "services.api.workers": 2 } } };
  const { verdict } = await sweepOf(loaded(EXACT, more), { vary: { load: "0.5..3:0.5" } });
  expect(verdict).toBe(
    'The objectives hold in every case at 7 of 12 settings: load 0.5 to 1 for "base"; 0.5 to 2.5 for "two".',
  );
});

test("a case that the varied value makes the same as another is told, and is not run twice", async () => {
  let total = 0;
  const scenario = loaded(EXACT, { cases: { busy: { load: 3 } } });
  const { notes, results } = await sweepOf(scenario, { vary: { load: [1, 3] }, onProgress: (_, all) => (total = all) });
  expect(notes).toEqual(['The case "busy" sets load too; the varied value replaces its own.']);
  expect(results.map((result) => `${result.case} ${result.holds}`)).toEqual([
    "base true",
    "busy true",
    "base false",
    "busy false",
  ]);
  expect(total).toBe(4);
});
