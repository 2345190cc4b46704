import { resolveCells } from "../../sim/scenario/cells.js";
import { ScenarioError } from "../../sim/scenario/problems.js";
import { scenarioOf } from "../support/scenarios.js";

export const SHOP = {
  duration: "1m",
  zones: ["a", "b"],
  clients: { web: { call: "api", rate: "10/s" } },
  services: { api: { instances: 2, steps: [{ name: "work", cpu: "10ms" }, { call: "db" }] }, db: { time: "5ms" } },
  events: [{ name: "outage", do: "crash", zone: "a", at: "10s", for: "5s" }],
};

function problemsIn(resolve) {
  try {
    resolve();
    return [];
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    return error.message.split("\n");
  }
}

/** What is wrong with the shop once `values` are applied, a line for each problem. */
export const problemsWith = (values) => problemsIn(() => scenarioOf(SHOP, values));

/** What is wrong in any variant or case of the shop, with these keys added. */
export const problemsInCells = (keys) => problemsIn(() => resolveCells({ ...SHOP, ...keys }));
