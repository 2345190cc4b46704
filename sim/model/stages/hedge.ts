import { type Lane, NO_TIMER } from "../../kernel/clock.js";
import { nthId, saltOf } from "../../kernel/random.js";
import type { Meter } from "../../metrics/meter.js";
import { OK } from "../../metrics/outcomes.js";
import type { Call } from "../call.js";
import type { Scope } from "../scope.js";
import { Forking } from "./forking.js";

const COPY_SALT = saltOf("hedge");

/** gRPC's hedging: another copy after each delay or failure, and the first success cancels the rest. */
export class Hedge extends Forking {
  private copiesMax = 1;
  private lane!: Lane;

  constructor(
    scope: Scope,
    config: { after: number; attempts: number },
    private readonly meter: Meter | null,
  ) {
    super(scope.run);
    scope.readSettings(() => {
      this.copiesMax = config.attempts;
      this.lane = this.clock.lane(config.after);
    });
  }

  override take(call: Call): void {
    call.attempts = 0;
    this.sendCopy(call);
  }

  answer(child: Call): void {
    const call = this.run.calls.join(child);
    if (call.cause !== OK && call.attempts < this.copiesMax) {
      this.clock.cancel(call.waitTimer);
      this.sendCopy(call);
    } else if (call.cause === OK || call.child === null) {
      this.abandon(call);
      this.above.answer(call);
    }
  }

  protected override abandon(call: Call): void {
    call.waitTimer = this.clock.cancel(call.waitTimer);
    super.abandon(call);
  }

  private readonly sendCopy = (call: Call): void => {
    const copy = call.attempts++;
    if (copy > 0) this.meter?.addAttempts(call.slice, 1);
    call.waitTimer = call.attempts < this.copiesMax ? this.clock.inLane(this.lane, this.sendCopy, call) : NO_TIMER;
    this.below.take(this.run.calls.fork(call, nthId(call.id, COPY_SALT, copy)));
  };
}
