import { type Clock, type Lane, NO_TIMER } from "../../kernel/clock.js";
import { Heap } from "../../kernel/heap.js";
import type { WorkerQueueConfig } from "../../scenario/schema/service.js";
import { PRIORITY, RowList } from "../request-rows.js";
import type { Process } from "./process.js";
import { HANDLE, type Line, TIMER, type Tickets } from "./tickets.js";

/** Stands for infinity, which the engine would keep in a box of its own. No run holds so many requests. */
export const NO_LIMIT: number = 2 ** 30 - 1;
const CODEL_TARGET_MS = 5;
const CODEL_INTERVAL_MS = 100;

/**
 * A number of workers and the line of tickets that wait for one. `codel` is Facebook's, from "Fail at Scale": once the
 * line has not been empty for `interval` it is standing, newcomers may wait only `target`, and the newest goes first.
 */
export class Gate extends RowList implements Line {
  workers = NO_LIMIT;
  inUse = 0;
  waitingMax = NO_LIMIT;
  private readonly clock: Clock;
  private readonly tickets: Tickets;
  private readonly isCodel: boolean;
  private readonly byPriority: Heap<number> | null;
  private arrivals = 0;
  private readonly newestFirst: boolean;
  /** How long a line must stand to count as standing; infinity without `codel`. */
  private readonly standingAfterMs: number;
  private standsSinceMs = 0;
  private readonly lane: Lane | null;
  private readonly standingLane: Lane | null;

  constructor(
    readonly process: Process,
    config: WorkerQueueConfig | undefined,
    private readonly onWaitedTooLong: (ticket: number, gate: Gate) => void,
  ) {
    const { clock, tickets } = process.scope.run;
    super(tickets);
    this.clock = clock;
    this.tickets = tickets;
    const isCodel = config?.order === "codel";
    this.isCodel = isCodel;
    this.byPriority = config?.order === "priority" ? new Heap() : null;
    this.newestFirst = config?.order === "lifo";
    this.standingAfterMs = isCodel ? (config.interval ?? CODEL_INTERVAL_MS) : Infinity;
    const laneOf = (ms: number): Lane | null => {
      const waitMs = Math.min(ms, config?.timeout ?? Infinity);
      return waitMs === Infinity ? null : clock.lane(waitMs);
    };
    this.lane = laneOf(this.standingAfterMs);
    this.standingLane = isCodel ? laneOf(config.target ?? CODEL_TARGET_MS) : this.lane;
  }

  get hasRoom(): boolean {
    return this.inUse < this.workers;
  }

  get isFull(): boolean {
    return this.size >= this.waitingMax;
  }

  join(ticket: number): void {
    if (this.isCodel && this.size === 0) this.standsSinceMs = this.clock.nowMs;
    const { tickets, byPriority } = this;
    const lane = this.isStanding() ? this.standingLane : this.lane;
    this.push(ticket);
    if (byPriority !== null)
      tickets.set(ticket, HANDLE, byPriority.add(-tickets.get(ticket, PRIORITY), this.arrivals++, ticket));
    if (lane !== null) tickets.set(ticket, TIMER, this.clock.inLane(lane, this.expire, ticket));
  }

  leave(ticket: number): void {
    if (this.lane !== null) this.clock.cancel(this.tickets.get(ticket, TIMER));
    this.remove(ticket);
    if (this.byPriority !== null) this.byPriority.remove(this.tickets.get(ticket, HANDLE));
  }

  /** Whose turn it is. The line must not be empty. */
  head(): number {
    if (this.byPriority !== null) return this.byPriority.item(this.byPriority.top());
    return this.newestFirst || this.isStanding() ? this.last : this.first;
  }

  private isStanding(): boolean {
    return this.isCodel && this.clock.nowMs - this.standsSinceMs > this.standingAfterMs;
  }

  private readonly expire = (ticket: number): void => {
    this.tickets.set(ticket, TIMER, NO_TIMER);
    this.onWaitedTooLong(ticket, this);
  };
}
