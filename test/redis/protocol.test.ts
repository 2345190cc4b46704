import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readScenario } from "../../analysis/runner/redis/protocol.js";
import { randomScenario } from "../support/random-scenario.js";
import { scenarioOf } from "../support/scenarios.js";

test("any scenario reaches a worker as it was sent", async () => {
  for (const written of await fc.sample(randomScenario, { numRuns: 100, seed: 1, plugins: [fc.unbiased()] })) {
    const scenario = scenarioOf(written);
    expect(readScenario(JSON.stringify(scenario))).toEqual(scenario);
  }
});

test.each(["not JSON", "{}", '{"__proto__":{}}'])("a worker refuses the job %s", (json) => {
  expect(() => readScenario(json)).toThrow("does not hold a valid scenario");
});
