import type { Call } from "../call.js";
import type { NumberedRequest } from "../calls.js";
import { FLAGS, OWN_FIELD, OWN_FLAGS_SHIFT, RequestRows } from "../request-rows.js";
import type { Process } from "./process.js";

/** The timer that ends its wait. */
export const TIMER: number = OWN_FIELD;
/** Its entry in a line that is ordered by priority. */
export const HANDLE: number = OWN_FIELD + 1;

/** Where a ticket waits. */
export interface Line {
  readonly process: Process;
  leave(ticket: number): void;
}

/**
 * The run's requests that a process has accepted and cannot start yet. One gets a task, which is several times the size,
 * only with its worker.
 */
export class Tickets extends RequestRows {
  /** Null for one whose caller has left. */
  private readonly callers: (Call | null)[] = [null];

  issue(request: NumberedRequest, caller: Call | null, endpoint: number, line: Line): number {
    const ticket = this.newRow(request, endpoint << OWN_FLAGS_SHIFT);
    this.callers[ticket] = caller;
    if (caller !== null) {
      caller.line = line;
      caller.ticket = ticket;
    }
    return ticket;
  }

  endpointOf(ticket: number): number {
    return this.get(ticket, FLAGS) >> OWN_FLAGS_SHIFT;
  }

  /** Its caller has left. */
  desert(call: Call): void {
    this.callers[call.ticket] = null;
    call.line = null;
  }

  /** Frees the ticket, and returns the call that still waits for it. */
  redeem(ticket: number): Call | null {
    const caller = this.callers[ticket];
    if (caller !== null) caller.line = null;
    this.freeRow(ticket);
    return caller;
  }
}
