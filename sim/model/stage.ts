import type { Action, Clock } from "../kernel/clock.js";
import { NO_TIMER } from "../kernel/clock.js";
import type { Cause } from "../metrics/outcomes.js";
import type { Answerable, Call } from "./call.js";
import { setFailure } from "./calls.js";
import type { Run } from "./run.js";

/** What a stage hands calls to. */
export interface Below {
  take(call: Call): void;
  withdraw(call: Call): void;
}

/**
 * One link of a chain. A call is *taken* from above and later either *answered* upwards or *withdrawn* from above,
 * exactly once. Two rules keep that safe: nothing answers from inside `take` or `withdraw`, and a stage puts its own
 * state in order before it answers, because the answer may bring new calls at once.
 */
export abstract class Stage implements Below, Answerable {
  above!: Answerable;
  below!: Below;
  protected readonly clock: Clock;

  constructor(protected readonly run: Run) {
    this.clock = run.clock;
  }

  abstract take(call: Call): void;

  /** The stage below has answered. */
  abstract answer(call: Call): void;

  /** The caller has left while the call is somewhere below: release what it holds here, and pass the word down. */
  protected abstract abandon(call: Call): void;

  /** The caller has left while the call waits here. Its timer is already cancelled. */
  protected abandonWaiting(_call: Call): void {}

  withdraw(call: Call): void {
    if (call.waitingAt !== this) {
      this.abandon(call);
      return;
    }
    this.stopWaiting(call);
    this.abandonWaiting(call);
  }

  /** Holds the call here. `action` must begin with `woken`. */
  protected waitFor(call: Call, delayMs: number, action: Action<Call>): void {
    call.waitingAt = this;
    call.waitTimer = delayMs > 0 ? this.clock.after(delayMs, action, call) : this.clock.soon(action, call);
  }

  /** The call's own timer has fired. */
  protected woken(call: Call): void {
    call.waitingAt = null;
    call.waitTimer = NO_TIMER;
  }

  protected stopWaiting(call: Call): void {
    this.clock.cancel(call.waitTimer);
    this.woken(call);
  }

  /** Answers with the outcome that the call already has, once `take` has returned. */
  protected answerSoon(call: Call): void {
    call.waitingAt = this;
    call.waitTimer = this.clock.soon(answerNow, call);
  }

  protected refuse(call: Call, cause: Cause, status: number): void {
    setFailure(call, cause, status);
    this.answerSoon(call);
  }
}

function answerNow(call: Call): void {
  const stage = call.waitingAt as Stage;
  call.waitingAt = null;
  call.waitTimer = NO_TIMER;
  stage.above.answer(call);
}

/** Above a chain that serves many callers. */
export const TO_CALLER: Answerable = { answer: (call: Call): void => (call.caller as Answerable).answer(call) };

/** Makes the end of a chain, given where its answers go. */
export type Bottom = (above: Answerable) => Below;

/** Joins stages top to bottom, leaving out the gaps, and returns the top. */
export function chain(above: Answerable, stages: (Stage | null)[], bottom: Bottom): Below {
  const built = stages.filter((stage) => stage !== null);
  let top = bottom(built.at(-1) ?? above);
  for (let index = built.length - 1; index >= 0; index--) {
    built[index].below = top;
    built[index].above = built[index - 1] ?? above;
    top = built[index];
  }
  return top;
}

/** A stage as the end of a chain. */
export function endingIn(stage: Stage): Bottom {
  return (above) => {
    stage.above = above;
    return stage;
  };
}
