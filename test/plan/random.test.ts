import { expect, test } from "vitest";
import { lint } from "../../analysis/lints/index.js";
import { planText } from "../../analysis/plan/report/terminal.js";
import { sampleScenarios } from "../support/random-scenario.js";
import { scenarioOf } from "../support/scenarios.js";
import { planned } from "./support.js";

// Set these for a longer search.
const SCENARIOS = Number(process.env.SCENARIOS ?? 100);
const SEED = Number(process.env.SEED ?? 1);
const GARBLED = /NaN|undefined|Infinity|\[object/;

test("the lints read any valid scenario, and every figure in their warnings is a number", async () => {
  for (const written of await sampleScenarios(SCENARIOS, SEED)) {
    const messages = lint(scenarioOf(written)).map(({ message }) => message);
    expect(messages.join("\n"), JSON.stringify(written)).not.toMatch(GARBLED);
  }
});

test("any valid scenario gets a plan in which every figure is a number", async () => {
  for (const written of await sampleScenarios(SCENARIOS / 20, SEED)) {
    const text = await planned(written, { runs: 1 }).then(({ summary }) => planText(summary), String);
    expect(text, JSON.stringify(written)).toContain("What was simulated");
    expect(text, JSON.stringify(written)).not.toMatch(GARBLED);
  }
});
