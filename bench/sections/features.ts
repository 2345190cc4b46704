import { simulated } from "../measure.js";
import { figure, heading } from "../print.js";
import { FEATURES, scaleOf, scenarioOf } from "../workloads.js";
import { bareSpeed } from "../yardstick.js";

const REQUESTS = 10_000_000;
const TRIALS = [
  { through: "command", instances: 6 },
  { through: "library", instances: 30 },
  { through: "command", instances: 150 },
] as const;

export function features(): void {
  for (const { through, instances } of TRIALS) {
    heading(
      `Features on ${instances} instances, through the ${through}: attempts per CPU-second, against the bare loop`,
    );
    const bare = bareSpeed();
    for (const [name, partsOf] of Object.entries(FEATURES)) {
      const scale = scaleOf(instances, REQUESTS);
      const { attempts, cpuS } = simulated(scenarioOf(scale, partsOf(scale)), through);
      figure(name, attempts / cpuS / bare, "x", { atLeast: 0.2 });
    }
  }
}
