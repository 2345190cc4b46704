import { expect, test } from "vitest";
import { readScenario } from "../../analysis/runner/redis/protocol.js";
import { sampleScenarios } from "../support/random-scenario.js";
import { scenarioOf } from "../support/scenarios.js";

test("any scenario reaches a worker as it was sent", async () => {
  for (const written of await sampleScenarios(100, 1)) {
    const scenario = scenarioOf(written);
    expect(readScenario(JSON.stringify(scenario))).toEqual(scenario);
  }
});

test.each(["not JSON", "{}", '{"__proto__":{}}'])("a worker refuses the job %s", (json) => {
  expect(() => readScenario(json)).toThrow("does not hold a valid scenario");
});
