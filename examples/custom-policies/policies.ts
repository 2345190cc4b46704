// Each thread imports this module. The keys are the names that the scenario uses.
import type { BalancerFactory, BreakerFactory } from "brownout-sim";
import { doublingBreaker } from "./doubling-breaker.ts";
import { peakEwma } from "./peak-ewma.ts";

export const balancers: Record<string, BalancerFactory> = { "peak-ewma": peakEwma };
export const breakers: Record<string, BreakerFactory> = { doubling: doublingBreaker };
