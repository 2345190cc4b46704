import { NO_TIMER } from "../../kernel/clock.js";
import { draw, saltOf } from "../../kernel/random.js";
import type { Call } from "../call.js";
import { orphan } from "../calls.js";
import type { Instance } from "../instance/instance.js";
import { Stage } from "../stage.js";

const THERE_SALT = saltOf("there");
const BACK_SALT = saltOf("back");

// Where the copy that travels is, in its `tag`.
const ON_THE_WAY = 0;
const ARRIVED = 1;

/** The network between a caller and an instance. A request that has been sent arrives even if its caller has left. */
export class Wire extends Stage {
  take(call: Call): void {
    const instance = call.instance as Instance;
    const { network, calls } = this.run;
    if (network.isCut(call.zone, instance.zone)) return;
    const sent = calls.fork(call, call.id);
    const delayMs =
      network.delayMs(call.zone, instance.zone, draw(call.id, THERE_SALT)) + instance.faults.delayMs(call.id);
    sent.tag = ON_THE_WAY;
    if (delayMs > 0) sent.waitTimer = this.clock.after(delayMs, this.arrive, sent);
    else this.arrive(sent);
  }

  private readonly arrive = (sent: Call): void => {
    sent.waitTimer = NO_TIMER;
    sent.tag = ARRIVED;
    this.below.take(sent);
    if (sent.parent === null) this.hangUp(sent);
  };

  answer(sent: Call): void {
    const { network, calls } = this.run;
    const call = calls.join(sent);
    const { zone } = call.instance as Instance;
    if (network.isCut(call.zone, zone)) return;
    const delayMs = network.delayMs(call.zone, zone, draw(call.id, BACK_SALT));
    if (delayMs > 0) this.waitFor(call, delayMs, this.comeBack);
    else this.above.answer(call);
  }

  private readonly comeBack = (call: Call): void => {
    this.woken(call);
    this.above.answer(call);
  };

  /** A call that was lost in a partition has nothing under way. */
  protected abandon(call: Call): void {
    const sent = call.child;
    if (sent === null) return;
    if (sent.tag === ON_THE_WAY) orphan(sent);
    else this.hangUp(sent);
  }

  private hangUp(sent: Call): void {
    this.below.withdraw(sent);
    this.run.calls.drop(sent);
  }
}
