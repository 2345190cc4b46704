import { nthId, saltOf } from "../../kernel/random.js";
import { OK, REFUSED, TIMEOUT } from "../../metrics/outcomes.js";
import { Conditions } from "../../policies/conditions.js";
import type { Peer, Upstream } from "../../policies/upstream/types.js";
import type { NextUpstreamConfig } from "../../scenario/schema/proxy.js";
import type { Call } from "../call.js";
import type { Run } from "../run.js";
import { Forking } from "../stages/forking.js";

const TRY_SALT = saltOf("next upstream");

/** NGINX's `proxy_next_upstream`: after a listed failure, another instance at once. The first try goes on the call's own record. */
export class NextUpstream extends Forking {
  private readonly conditions: Conditions;
  private readonly resendsAnything: boolean;
  private readonly triesMax: number;
  private readonly withinMs: number;

  constructor(
    run: Run,
    config: NextUpstreamConfig,
    private readonly upstream: Upstream,
  ) {
    super(run);
    this.conditions = Conditions.ofProxy(config.on);
    this.resendsAnything = config.on.includes("non_idempotent");
    this.triesMax = config.tries || Infinity;
    this.withinMs = config.within || Infinity;
  }

  override take(call: Call): void {
    call.attempts = 1;
    call.noteMs = this.clock.nowMs;
    this.below.take(call);
  }

  /** Whether this failed attempt will be followed by another, if its client is still there. */
  goesOnFrom(attempt: Call): boolean {
    const call = callOf(attempt);
    const neverArrived = attempt.cause === REFUSED || (attempt.cause === TIMEOUT && !attempt.connected);
    return (
      attempt.peer !== null &&
      this.conditions.match(attempt) &&
      call.attempts < Math.min(this.triesMax, this.upstream.triesMax) &&
      this.clock.nowMs - call.noteMs < this.withinMs - 1e-6 &&
      (call.idempotent || this.resendsAnything || neverArrived)
    );
  }

  answer(attempt: Call): void {
    const call = callOf(attempt);
    const goesOn = attempt.cause !== OK && !call.deserted && this.goesOnFrom(attempt);
    const { peer, tried } = attempt;
    if (attempt !== call) this.run.calls.join(attempt);
    if (goesOn) this.tryNext(call, tried ?? [], peer as Peer);
    else this.above.answer(call);
  }

  protected override abandon(call: Call): void {
    if (call.attempts === 1) this.below.withdraw(call);
    else super.abandon(call);
  }

  private tryNext(call: Call, tried: Peer[], failed: Peer): void {
    tried.push(failed);
    const next = this.run.calls.fork(call, nthId(call.id, TRY_SALT, call.attempts++));
    next.tried = tried;
    this.below.take(next);
  }
}

function callOf(attempt: Call): Call {
  return attempt.tried === null ? attempt : (attempt.parent as Call);
}
