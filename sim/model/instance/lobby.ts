import { type Clock, NO_TIMER, type Timer } from "../../kernel/clock.js";
import { RowList } from "../request-rows.js";
import type { Process } from "./process.js";
import { type Line, TIMER, type Tickets } from "./tickets.js";

/** Tickets that have not got as far as a gate, the oldest first. */
export class Lobby extends RowList implements Line {
  private readonly clock: Clock;
  private readonly tickets: Tickets;

  constructor(readonly process: Process) {
    const { clock, tickets } = process.scope.run;
    super(tickets);
    this.clock = clock;
    this.tickets = tickets;
  }

  /** `timer` is cancelled when it leaves. */
  join(ticket: number, timer: Timer = NO_TIMER): void {
    this.push(ticket);
    this.tickets.set(ticket, TIMER, timer);
  }

  leave(ticket: number): void {
    this.clock.cancel(this.tickets.get(ticket, TIMER));
    this.remove(ticket);
  }
}
