import { type Lane, NO_TIMER } from "../../kernel/clock.js";
import { TIMEOUT } from "../../metrics/outcomes.js";
import type { Call } from "../call.js";
import { NO_STATUS, setFailure } from "../calls.js";
import type { Run } from "../run.js";
import { Stage } from "../stage.js";

/** Gives up on a call after a fixed time. A record has one such timer, so two of these need a fork between them. */
export class Timeout extends Stage {
  protected lane: Lane;

  constructor(run: Run, lengthMs: number) {
    super(run);
    this.lane = run.clock.lane(lengthMs);
  }

  /** Calls that are under way keep the time that they had. */
  setLength(lengthMs: number): void {
    this.lane = this.clock.lane(lengthMs);
  }

  take(call: Call): void {
    call.timeoutTimer = this.clock.inLane(this.lane, this.onDue, call);
    this.below.take(call);
  }

  answer(call: Call): void {
    call.timeoutTimer = this.clock.cancel(call.timeoutTimer);
    this.above.answer(call);
  }

  protected abandon(call: Call): void {
    call.timeoutTimer = this.clock.cancel(call.timeoutTimer);
    this.below.withdraw(call);
  }

  protected setExpired(call: Call): void {
    setFailure(call, TIMEOUT, NO_STATUS);
  }

  protected readonly onDue = (call: Call): void => {
    call.timeoutTimer = NO_TIMER;
    this.below.withdraw(call);
    this.setExpired(call);
    this.above.answer(call);
  };
}
