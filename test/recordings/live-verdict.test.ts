import { expect, test } from "vitest";
import { linesOf, verdictOn } from "../../validate/figures.js";

const figures = (successRate) => ({ successRate, degradedRate: 0, meanMs: 40, shares: [] });
const play = (successRate) => linesOf({ backends: [] }, figures(successRate), 0, [figures(0.79), figures(0.81)]);

test.each([
  [[0.815], "agrees"],
  [[0.7], "unsettled"],
  [[0.7, 0.8], "agrees"],
  [[0.7, 0.705], "differs"],
  [[0.7, 0.6], "unsettled"],
  [[0.7, 0.6, 0.7], "differs"],
])("against a model at 79%% to 81%%, a live nginx at %j: %s", (rates, verdict) => {
  expect(verdictOn(rates.map(play))).toBe(verdict);
});

test("a side with no success has no latency to compare, and its success rate differs", () => {
  const lines = linesOf({ backends: [] }, { ...figures(0), degradedRate: NaN, meanMs: NaN }, 0, [figures(0.8)]);
  expect(lines.map(({ figure, agrees }) => [figure, agrees])).toEqual([["success rate", false]]);
});
