import { type Clock, NO_TIMER } from "../../kernel/clock.js";
import { NO_ROW, RowList } from "../request-rows.js";
import type { Process } from "./process.js";
import { type Line, NOTE, TIMER, type Tickets } from "./tickets.js";

// Why a request is in the lobby.
/** Accepted, and going nowhere: by a deadlocked process. */
export const HUNG = 0;
/** Accepted by a paused process, which has not looked at it yet. */
export const UNREAD = 1;
/** Held back by a rate limit. */
export const HELD = 2;

/** The tickets of a process's requests that have not got as far as a gate. */
export class Lobby extends RowList implements Line {
  private readonly clock: Clock;
  private readonly tickets: Tickets;

  constructor(
    readonly process: Process,
    private readonly onHoldEnd: (ticket: number) => void,
  ) {
    const { clock, tickets } = process.scope.run;
    super(tickets);
    this.clock = clock;
    this.tickets = tickets;
  }

  /** `holdMs` is for one that is `HELD`. */
  join(ticket: number, reason: number, holdMs: number = 0): void {
    this.push(ticket);
    this.tickets.set(ticket, NOTE, reason);
    this.tickets.set(ticket, TIMER, reason === HELD ? this.clock.after(holdMs, this.endHold, ticket) : NO_TIMER);
  }

  leave(ticket: number): void {
    this.clock.cancel(this.tickets.get(ticket, TIMER));
    this.remove(ticket);
  }

  reasonOf(ticket: number): number {
    return this.tickets.get(ticket, NOTE);
  }

  /** The oldest first. */
  *ticketsFor(...reasons: number[]): Generator<number> {
    for (let ticket = this.first; ticket !== NO_ROW; ticket = this.after(ticket))
      if (reasons.includes(this.reasonOf(ticket))) yield ticket;
  }

  private readonly endHold = (ticket: number): void => {
    this.tickets.set(ticket, TIMER, NO_TIMER);
    this.onHoldEnd(ticket);
  };
}
