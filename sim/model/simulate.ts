import type { RunResult } from "../metrics/run-result.js";
import type { Scenario } from "../scenario/scenario.js";
import type { Policies } from "./policies.js";
import { resultOf } from "./results.js";
import { World } from "./world.js";

export type { Policies };

export interface SimulateOptions {
  /** Whether to keep series. Without them a small run is several times as fast. True by default. */
  series?: boolean;
  policies?: Policies;
  /**
   * Ends the run once every objective can be judged, so figures of steps that none names may be short. One step's call
   * into a black hole would otherwise keep the run going for all of `drain`.
   */
  objectivesOnly?: boolean;
}

/** One run. The same scenario and seed give the same result. Throws `LimitError` if the run outgrows a limit. */
export function simulate(scenario: Scenario, seed: number, options: SimulateOptions = {}): RunResult {
  const world = new World(scenario, seed, options.policies ?? {}, options.series ?? true);
  if (options.objectivesOnly)
    world.run.books.followOnly(
      new Set([...Object.keys(scenario.clients), ...scenario.slo.map(({ subject }) => subject)]),
    );
  world.run.clock.run();
  return resultOf(world);
}
