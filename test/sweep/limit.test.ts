import { expect, test } from "vitest";
import { limit } from "../../library/limit.js";
import { erlangB, rootOf } from "../theory/formulas.js";
import { EXACT, LOSS, loaded } from "./support.js";

const limitOf = async (scenario, options) => (await limit(await scenario, { jobs: 1, ...options })).summary;

test("the load at which Erlang B gives the objective's loss is found within 5%", async () => {
  const byErlang = rootOf((offered) => erlangB(10, offered) - 0.1, 1, 20) / 5;
  const [result] = (await limitOf(loaded(LOSS, { duration: "10m" }), { range: "0.5..3" })).results;
  expect(result.status).toBe("bracketed");
  expect(Math.abs(result.last_holds / byErlang - 1)).toBeLessThan(0.05);
  expect(result.first_fails / result.last_holds).toBeGreaterThan(1);
  expect(result.first_fails / result.last_holds).toBeLessThanOrEqual(1.01);
});

test("where more is better the search runs the other way, in whole numbers, for each variant in its worst case", async () => {
  const more = { cases: { busy: { load: 7 } }, variants: { quick: { "services.api.time": "50ms" } } };
  const { results, verdict } = await limitOf(loaded(EXACT, more), { path: "services.api.workers", range: "1..40" });
  // 35/s keeps 3.5 workers busy, or 1.75.
  expect(results).toMatchObject([
    { variant: "base", last_holds: 4, first_fails: 3, worst_case: "busy" },
    { variant: "quick", last_holds: 2, first_fails: 1, worst_case: "busy" },
  ]);
  expect(verdict).toContain('"quick" goes furthest: it holds down to 2 and fails at 1');
});

test("a range keeps its unit", async () => {
  const { results, unit } = await limitOf(loaded(EXACT), { path: "services.api.time", range: "10ms..1s" });
  expect(unit).toBe("ms");
  expect(results[0].last_holds).toBeLessThanOrEqual(200);
  expect(results[0].first_fails).toBeGreaterThanOrEqual(200);
  expect(results[0].first_fails - results[0].last_holds).toBeLessThanOrEqual(2);
});

test.each([
  ["0.5..1.5", { status: "holds_throughout", last_holds: 1.5, first_fails: null }, "Widen the range"],
  ["2.5..5", { status: "fails_throughout", last_holds: null, first_fails: 2.5 }, "fails throughout"],
])("a range of %s with no edge in it says so", async (range, result, words) => {
  const { results, verdict } = await limitOf(loaded(EXACT), { range });
  expect(results).toMatchObject([result]);
  expect(verdict).toContain(words);
});

test("objectives that hold only in the middle of the range are not monotonic, and both edges are given", async () => {
  const slo = ["users.failed == 0", "api.busy >= 50%"];
  const { results, verdict } = await limitOf(loaded(EXACT, { slo }), { range: "0.2..4" });
  const near = (value) => expect.closeTo(value, 1);
  expect(results[0]).toMatchObject({
    status: "not_monotonic",
    last_holds: near(2),
    edges: [{ last_holds: near(1) }, { last_holds: near(2) }],
  });
  expect(verdict).toContain("is not monotonic");
});
