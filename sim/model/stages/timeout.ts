import { TIMEOUT } from "../../metrics/outcomes.js";
import type { Call } from "../call.js";
import { NO_STATUS, setFailure } from "../calls.js";
import type { Run } from "../run.js";
import { Stage } from "../stage.js";

/**
 * Gives up on a call after a fixed time. A record has one such timer. If a timeout above holds it and is due first, this
 * one can never fire and needs none. If that is due later, a copy of the call goes down with a timer of its own.
 */
export class Timeout extends Stage {
  /** When `lengthMs` changes, calls that are under way keep the time that they had. */
  constructor(
    run: Run,
    public lengthMs: number,
  ) {
    super(run);
  }

  take(call: Call): void {
    this.below.take(this.timed(call, this.lengthMs));
  }

  answer(call: Call): void {
    this.stopTiming(call);
    this.above.answer(call.maker === this ? this.run.calls.join(call) : call);
  }

  protected abandon(call: Call): void {
    const sent = call.child?.maker === this ? call.child : call;
    this.stopTiming(sent);
    this.below.withdraw(sent);
    if (sent !== call) this.run.calls.drop(sent);
  }

  /** The record to send down. */
  protected timed(call: Call, lengthMs: number): Call {
    const dueMs = this.clock.nowMs + lengthMs;
    if (call.dueMs <= dueMs) return call;
    const timed = call.isSet ? this.run.calls.fork(call, call.id, this) : call;
    timed.action = this.onDue;
    this.clock.set(timed, dueMs);
    return timed;
  }

  protected setExpired(call: Call): void {
    setFailure(call, TIMEOUT, NO_STATUS);
  }

  private stopTiming(call: Call): void {
    if (call.action === this.onDue) this.clock.unset(call);
  }

  private readonly onDue = (call: Call): void => {
    this.below.withdraw(call);
    this.setExpired(call);
    this.answer(call);
  };
}
