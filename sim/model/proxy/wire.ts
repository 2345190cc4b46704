import { draw, saltOf } from "../../kernel/random.js";
import type { Call } from "../call.js";
import { orphan } from "../calls.js";
import type { Instance } from "../instance/instance.js";
import { Stage } from "../stage.js";

const THERE_SALT = saltOf("there");
const BACK_SALT = saltOf("back");

/** Where a call waits on its way to the instance. An answer on its way back, or a lost one, waits at the wire itself. */
const OUTBOUND = {};

/** The network between a caller and an instance. A request that has been sent arrives even if its caller has left. */
export class Wire extends Stage {
  take(call: Call): void {
    const instance = call.instance as Instance;
    const { network } = this.run;
    if (network.isCut(call.zone, instance.zone)) {
      call.waitingAt = this;
      return;
    }
    let delayMs = network.delayMs(call.zone, instance.zone, draw(call.id, THERE_SALT));
    if (network.hasLatencyFaults) delayMs += instance.faults.delayMs(call.id);
    if (delayMs > 0) {
      call.waitingAt = OUTBOUND;
      call.waitTimer = this.clock.after(delayMs, this.arrive, call);
    } else this.below.take(call);
  }

  private readonly arrive = (call: Call): void => {
    this.woken(call);
    this.below.take(call);
  };

  answer(call: Call): void {
    const { network } = this.run;
    const { zone } = call.instance as Instance;
    if (network.isCut(call.zone, zone)) {
      call.waitingAt = this;
      return;
    }
    const delayMs = network.delayMs(call.zone, zone, draw(call.id, BACK_SALT));
    if (delayMs > 0) this.waitFor(call, delayMs, this.comeBack);
    else this.above.answer(call);
  }

  private readonly comeBack = (call: Call): void => {
    this.woken(call);
    this.above.answer(call);
  };

  protected abandon(call: Call): void {
    if (call.waitingAt !== OUTBOUND) {
      this.below.withdraw(call);
      return;
    }
    const copy = this.run.calls.fork(call, call.id);
    orphan(copy);
    this.clock.handOver(call.waitTimer, this.arriveAlone, copy);
    this.woken(call);
  }

  private readonly arriveAlone = (copy: Call): void => {
    this.below.take(copy);
    this.below.withdraw(copy);
    this.run.calls.free(copy);
  };
}
