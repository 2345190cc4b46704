import { execFileSync } from "node:child_process";
import { beforeAll, expect, test } from "vitest";
import { cellOf, compare, loadScenario, simulate, UserError } from "../../dist/index.js";
import { doublingBreaker } from "../../examples/custom-policies/doubling-breaker.js";

const SCENARIO = "examples/custom-policies/scenario.yaml";
const policies = "examples/custom-policies/policies.ts";
let results = [];
const meanOf = (inCase, variant, metric) =>
  results.find((result) => result.case === inCase && result.variant === variant).metrics[metric].mean;

beforeAll(async () => {
  ({ results } = (await compare(SCENARIO, { policies, jobs: 1 })).summary);
});

test("the example prints, from two threads, the figures that one thread gives", () => {
  const printed = execFileSync(process.execPath, ["examples/custom-policies/compare.ts"], { encoding: "utf8" });
  const p99s = [...printed.matchAll(/(\d+) +│$/gm)].map(([, ms]) => Number(ms));
  expect(p99s).toEqual(results.map(({ metrics }) => Math.round(metrics["users.p99_ms"].mean)));
});

test("the example's balancer sends a slow instance less than round robin does", () => {
  const received = (variant) => meanOf("slow-instance", variant, "api[0].received");
  expect(received("peak-ewma")).toBeLessThan(0.6 * received("base"));
});

test("after a 1 s blip the example's breaker closes at its third trial, and the built-in one after 10 s", () => {
  expect(meanOf("blip", "doubling", "users.breaker_open_s")).toBeCloseTo(0.25 + 0.5 + 1, 0);
  expect(meanOf("blip", "consecutive", "users.breaker_open_s")).toBeCloseTo(10, 0);
});

test("the example's breaker lets one trial through at a time, and another if that is abandoned", () => {
  const breaker = doublingBreaker({ failures: 1 });
  breaker.record(0, 0, false, 0);
  expect([249, 250, 251].map((nowMs) => breaker.admit(nowMs, 0, 0))).toEqual([false, true, false]);
  breaker.release(250, 0);
  expect(breaker.admit(252, 0, 0)).toBe(true);
});

test("a scenario alone loads no code: without the module its policies are an error", async () => {
  const outcome = compare(SCENARIO, { jobs: 1, runs: 1 });
  await expect(outcome).rejects.toThrow(UserError);
  await expect(outcome).rejects.toThrow("peak-ewma");
});

const sound = { open: false, admit: () => true, record() {}, release() {} };

test.each([
  ["is nothing", undefined, "has no `admit` method"],
  ["lacks a method", { ...sound, release: undefined }, "has no `release` method"],
  ["admits with a promise", { ...sound, admit: async () => false }, "true or false for `admit`"],
  ["does not say whether it is open", { ...sound, open: undefined }, "true or false for `open`"],
])("a breaker that %s is the user's error, and gives no result", async (_, breaker, message) => {
  const { scenario } = cellOf(await loadScenario(SCENARIO), "doubling");
  const run = () => simulate(scenario, 1, { policies: { breakers: { doubling: () => breaker } } });
  expect(run).toThrow(UserError);
  expect(run).toThrow(message);
});
