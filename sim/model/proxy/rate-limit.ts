import { RATE_LIMITED } from "../../metrics/outcomes.js";
import { FAILED_WITH } from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import { RateLimiter, REJECT } from "../../policies/rate-limit.js";
import type { RateLimitConfig } from "../../scenario/schema/proxy.js";
import type { Call } from "../call.js";
import type { Scope } from "../scope.js";
import { Stage } from "../stage.js";

/** A limiter that follows the scenario's settings for as long as `scope` lasts. */
export function limiterIn(scope: Scope, config: RateLimitConfig, service: string): RateLimiter {
  const limiter = new RateLimiter(config, scope.run.entryCounter(scope, service));
  scope.readSettings(() => limiter.configure(config));
  return limiter;
}

export class RateLimit extends Stage {
  private readonly limiter: RateLimiter;
  private readonly tally: Tally;

  constructor(scope: Scope, config: RateLimitConfig, service: { name: string; tally: Tally }) {
    super(scope.run);
    this.limiter = limiterIn(scope, config, service.name);
    this.tally = service.tally;
  }

  take(call: Call): void {
    const holdMs = this.limiter.admit(call.key, this.clock.nowMs);
    if (holdMs === 0) this.below.take(call);
    else if (holdMs !== REJECT) this.waitFor(call, holdMs, this.letThrough);
    else {
      this.tally.count(FAILED_WITH + RATE_LIMITED);
      this.refuse(call, RATE_LIMITED, this.limiter.status);
    }
  }

  answer(call: Call): void {
    this.above.answer(call);
  }

  protected abandon(call: Call): void {
    this.below.withdraw(call);
  }

  private readonly letThrough = (call: Call): void => {
    this.woken(call);
    this.below.take(call);
  };
}
