import type { Call } from "../call.js";
import { Stage } from "../stage.js";

/** A stage that sends copies of a call down, each with its own record. */
export abstract class Forking extends Stage {
  take(call: Call): void {
    this.below.take(this.run.calls.fork(call, call.id));
  }

  protected abandon(call: Call): void {
    for (let child = call.child; child !== null; child = call.child) {
      this.withdrawChild(child);
      this.run.calls.drop(child);
    }
  }

  protected withdrawChild(child: Call): void {
    this.below.withdraw(child);
  }
}
