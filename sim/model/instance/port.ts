import { NO_TIMER } from "../../kernel/clock.js";
import type { Answerable, Call } from "../call.js";
import type { Below, Bottom } from "../stage.js";
import type { Instance } from "./instance.js";

/** The end of a chain: it hands a call to the instance that was chosen for it, and tells the call the way back. */
class Port implements Below {
  constructor(private readonly above: Answerable) {}

  take(call: Call): void {
    call.sender = this.above;
    (call.instance as Instance).take(call);
  }

  withdraw(call: Call): void {
    (call.instance as Instance).withdraw(call);
  }
}

export const toInstance: Bottom = (above) => new Port(above);

/** The timer action for an instance's answer that could not be given at once. */
export function reply(call: Call): void {
  call.waitTimer = NO_TIMER;
  (call.sender as Answerable).answer(call);
}
