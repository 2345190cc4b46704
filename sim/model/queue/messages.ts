import { grown } from "../../kernel/arrays.js";
import type { NumberedRequest } from "../calls.js";
import { FLAGS, OWN_FIELD, OWN_FLAGS_SHIFT, RequestRows } from "../request-rows.js";

export const DELIVERIES: number = OWN_FIELD;
/** What still refers to it: the queue until it has ended, and each delivery that is open. */
const HOLDS = OWN_FIELD + 1;
const PROCESSED = 1 << OWN_FLAGS_SHIFT;

/** One queue's messages. */
export class Messages extends RequestRows {
  private publishTimesMs = new Float64Array(2);

  add(request: NumberedRequest, nowMs: number): number {
    const message = this.newRow(request, 0);
    if (message === this.publishTimesMs.length) this.publishTimesMs = grown(this.publishTimesMs, 2 * message);
    this.publishTimesMs[message] = nowMs;
    this.set(message, DELIVERIES, 0);
    this.set(message, HOLDS, 1);
    return message;
  }

  publishedMs(message: number): number {
    return this.publishTimesMs[message];
  }

  /** Notes a successful processing, and tells whether there had been one before. */
  markProcessed(message: number): boolean {
    const flags = this.get(message, FLAGS);
    this.set(message, FLAGS, flags | PROCESSED);
    return (flags & PROCESSED) !== 0;
  }

  hold(message: number): void {
    this.set(message, HOLDS, this.get(message, HOLDS) + 1);
  }

  letGo(message: number): void {
    const holds = this.get(message, HOLDS) - 1;
    this.set(message, HOLDS, holds);
    if (holds === 0) this.freeRow(message);
  }
}
