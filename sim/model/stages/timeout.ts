import { TIMEOUT } from "../../metrics/outcomes.js";
import type { Call } from "../call.js";
import { NO_STATUS, setFailure } from "../calls.js";
import type { Run } from "../run.js";
import { Stage } from "../stage.js";

/** Gives up on a call after a fixed time. A record has one such timer, so two of these need a fork between them. */
export class Timeout extends Stage {
  /** When `lengthMs` changes, calls that are under way keep the time that they had. */
  constructor(
    run: Run,
    public lengthMs: number,
  ) {
    super(run);
  }

  take(call: Call): void {
    this.arm(call, this.lengthMs);
    this.below.take(call);
  }

  answer(call: Call): void {
    this.clock.unset(call);
    this.above.answer(call);
  }

  protected abandon(call: Call): void {
    this.clock.unset(call);
    this.below.withdraw(call);
  }

  protected arm(call: Call, lengthMs: number): void {
    call.action = this.onDue;
    this.clock.set(call, this.clock.nowMs + lengthMs);
  }

  protected setExpired(call: Call): void {
    setFailure(call, TIMEOUT, NO_STATUS);
  }

  private readonly onDue = (call: Call): void => {
    this.below.withdraw(call);
    this.setExpired(call);
    this.above.answer(call);
  };
}
