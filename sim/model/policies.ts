import type { BalancerFactory } from "../policies/balancers/balancer.js";
import type { BreakerFactory } from "../policies/breakers/breaker.js";

/** Users' own policies, which a scenario names with `balance: { custom }` and `breaker: { type: custom }`. */
export interface Policies {
  balancers?: Record<string, BalancerFactory>;
  breakers?: Record<string, BreakerFactory>;
}
