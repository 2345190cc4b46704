import type { Lane } from "../../kernel/clock.js";
import type { Meter } from "../../metrics/meter.js";
import { POOL_TIMEOUT } from "../../metrics/outcomes.js";
import { FAILED_WITH } from "../../metrics/server-figures.js";
import type { Call } from "../call.js";
import { NO_STATUS, setFailure } from "../calls.js";
import type { Pool } from "../instance/pool.js";
import type { Run } from "../run.js";
import { Stage } from "../stage.js";

/** Holds one of a pool's connections for as long as the call is below. Several steps may borrow from one pool. */
export class Borrow extends Stage {
  private readonly lane: Lane;

  constructor(
    run: Run,
    private readonly pool: Pool,
    private readonly meter: Meter | null,
  ) {
    super(run);
    this.lane = run.clock.lane(pool.config.timeout);
  }

  take(call: Call): void {
    if (this.pool.tryBorrow()) {
      this.meter?.poolWait.add(call.slice, 0);
      this.below.take(call);
      return;
    }
    call.noteMs = this.clock.nowMs;
    call.waitingAt = this;
    call.waitTimer = this.clock.inLane(this.lane, this.onTimeout, call);
    this.pool.addWaiter(call);
  }

  /** The pool has a connection for a call that waited here. */
  grant(call: Call): void {
    this.stopWaiting(call);
    this.noteWait(call);
    this.below.take(call);
  }

  answer(call: Call): void {
    this.pool.giveBack();
    this.above.answer(call);
  }

  protected abandon(call: Call): void {
    this.below.withdraw(call);
    this.pool.giveBack();
  }

  protected override abandonWaiting(call: Call): void {
    this.pool.waiters.remove(call);
    this.noteWait(call);
  }

  private noteWait(call: Call): void {
    this.meter?.poolWait.add(call.slice, this.clock.nowMs - call.noteMs);
  }

  private readonly onTimeout = (call: Call): void => {
    this.woken(call);
    this.abandonWaiting(call);
    this.pool.tally.count(FAILED_WITH + POOL_TIMEOUT);
    setFailure(call, POOL_TIMEOUT, NO_STATUS);
    this.above.answer(call);
  };
}
