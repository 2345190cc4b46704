import { draw, saltOf, unit } from "../../kernel/random.js";
import type { Meter } from "../../metrics/meter.js";
import { BREAKER_OPEN, OK } from "../../metrics/outcomes.js";
import type { Breaker } from "../../policies/breakers/breaker.js";
import { createBreaker } from "../../policies/breakers/index.js";
import type { BreakerConfig } from "../../scenario/schema/call-policy.js";
import type { Call } from "../call.js";
import { NO_STATUS } from "../calls.js";
import type { Scope } from "../scope.js";
import { Stage } from "../stage.js";

const ADMIT_SALT = saltOf("breaker");

export class BreakerStage extends Stage {
  private readonly breaker: Breaker;
  private wasOpen = false;

  constructor(
    scope: Scope,
    config: BreakerConfig,
    private readonly meter: Meter | null,
  ) {
    super(scope.run);
    this.breaker = createBreaker(config, this.run.wall, this.run.policies.breakers ?? {});
    meter?.shiftBreakers(1, 0);
    scope.onClose(() => meter?.shiftBreakers(-1, this.wasOpen ? -1 : 0));
  }

  take(call: Call): void {
    call.admittedMs = this.clock.nowMs;
    const admitted = this.breaker.admit(call.admittedMs, unit(draw(call.id, ADMIT_SALT)), call.priority);
    this.noteState();
    if (admitted) this.below.take(call);
    else this.refuse(call, BREAKER_OPEN, NO_STATUS);
  }

  answer(call: Call): void {
    this.breaker.record(this.clock.nowMs, call.admittedMs, call.cause === OK, call.priority);
    this.noteState();
    this.above.answer(call);
  }

  protected abandon(call: Call): void {
    this.breaker.release(call.admittedMs, call.priority);
    this.noteState();
    this.below.withdraw(call);
  }

  private noteState(): void {
    if (this.breaker.open === this.wasOpen) return;
    this.wasOpen = !this.wasOpen;
    this.meter?.shiftBreakers(0, this.wasOpen ? 1 : -1);
  }
}
