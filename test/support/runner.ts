import { simulate } from "../../sim/model/simulate.js";

/** Does each run on the test's own thread, which saves starting others. */
export const runner = {
  width: 1,
  run: async ({ scenario, seed, series }) => simulate(scenario, seed, { series }),
  close: async () => {},
};
