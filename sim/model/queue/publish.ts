import { PLAIN, QUEUE_FULL } from "../../metrics/outcomes.js";
import type { Call } from "../call.js";
import { NO_AGE, setSuccess, UNAVAILABLE } from "../calls.js";
import type { Run } from "../run.js";
import { Stage } from "../stage.js";
import type { Queue } from "./queue.js";

/** The end of a chain that calls a queue: it publishes and answers at once. */
export class Publish extends Stage {
  constructor(
    run: Run,
    private readonly queue: Queue,
  ) {
    super(run);
  }

  take(call: Call): void {
    if (!this.queue.publish(call)) this.refuse(call, QUEUE_FULL, UNAVAILABLE);
    else {
      setSuccess(call, PLAIN, NO_AGE);
      this.answerSoon(call);
    }
  }

  // Nothing is below it.
  answer(): void {}
  protected abandon(): void {}
}
