import type { RunResult } from "../metrics/run-result.js";
import type { BreakerFactory } from "../policies/breakers/breaker.js";
import type { Scenario } from "../scenario/scenario.js";

/** Users' own policies, which a scenario names with `balance: { custom }` and `breaker: { type: custom }`. */
export interface Policies {
  balancers?: Record<string, unknown>;
  breakers?: Record<string, BreakerFactory>;
}

export interface SimulateOptions {
  /** Whether to keep series. Without them a small run is several times as fast. True by default. */
  series?: boolean;
  policies?: Policies;
}

/** One run. The same scenario and seed give the same result. Throws `LimitError` if the run outgrows a limit. */
export declare function simulate(scenario: Scenario, seed: number, options?: SimulateOptions): RunResult;
