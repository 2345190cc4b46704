import type { Meter } from "../metrics/meter.js";
import { CAUSES } from "../metrics/outcomes.js";
import { Conditions } from "../policies/conditions.js";
import { fallbackCallOf } from "../scenario/graph.js";
import type { CacheConfig, CallPolicy } from "../scenario/schema/call-policy.js";
import type { Answerable } from "./call.js";
import type { Pool } from "./instance/pool.js";
import { linkTo, serviceAt } from "./link.js";
import type { Scope } from "./scope.js";
import { type Below, type Bottom, chain } from "./stage.js";
import { Borrow } from "./stages/borrow.js";
import { BreakerStage } from "./stages/breaker.js";
import { Cache } from "./stages/cache.js";
import { Fallback } from "./stages/fallback.js";
import { Hedge } from "./stages/hedge.js";
import { Retry } from "./stages/retry.js";
import { Timeout } from "./stages/timeout.js";

/** One process's way of making one kind of call. */
export interface Caller {
  scope: Scope;
  /** A client's or a step's keys. `call` is missing for a group of steps. */
  policy: CallPolicy & { call?: string };
  meter: Meter | null;
  pool: Pool | null;
  /** How many keys can come this way, for a cache that starts warm. */
  keyCount(): number;
}

/** Builds the stages that a call policy names, between `above` and `bottom`, and returns the top. */
export function callerChain(caller: Caller, above: Answerable, bottom: Bottom): Below {
  const { scope, policy, meter, pool } = caller;
  const { run } = scope;
  const { fallback, cache, retry, hedge, breaker } = policy;
  const instead = fallbackCallOf(policy);
  const timeout = (key: "timeout" | "deadline"): Timeout | null => {
    if (policy[key] === undefined) return null;
    const stage = new Timeout(run, policy[key]);
    scope.readSettings(() => {
      stage.lengthMs = policy[key] as number;
    });
    return stage;
  };
  const stages = [
    fallback ? new Fallback(run, () => true, instead === undefined ? null : linkTo(scope, instead)) : null,
    cache ? cacheAside(caller, cache) : null,
    timeout("deadline"),
    hedge ? new Hedge(scope, hedge, meter) : null,
    retry ? new Retry(scope, retry, meter) : null,
    breaker ? new BreakerStage(scope, breaker, meter) : null,
    pool ? new Borrow(run, pool, meter) : null,
    timeout("timeout"),
  ];
  return chain(above, stages, bottom);
}

function cacheAside({ scope, policy, meter, keyCount }: Caller, config: CacheConfig): Cache {
  const service = policy.call === undefined ? null : serviceAt(scope.run, policy.call);
  // As in a proxy's `use_stale`, `error` stands for every failure but a timeout.
  const errors = config.use_stale.includes("error") ? CAUSES.filter((cause) => cause !== "timeout") : [];
  return new Cache(scope, config, {
    isProxy: false,
    service: service?.name ?? null,
    tallies: [meter?.tally, service?.tally].filter((tally) => tally !== undefined),
    meter,
    staleOn: Conditions.ofCaller([...config.use_stale, ...errors]),
    keySpaces: () => [{ endpoint: 0, count: keyCount() }],
  });
}
