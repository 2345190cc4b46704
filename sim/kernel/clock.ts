import { Agenda } from "./agenda.js";
import { type Action, type AnyAppointment, Appointment } from "./appointment.js";
import { assert } from "./errors.js";
import { Records } from "./records.js";
import { TimerLists } from "./timer-lists.js";

export type { Action };

type AnyAction = Action<never>;

/** A pending timer. Its number is used again once it fires or is cancelled, so its owner must forget it then. */
export type Timer = number;
export const NO_TIMER: Timer = 0;

/** Timers of one length fall due in the order they were set, so they wait in a list, and one appointment stands for all. */
export class Lane {
  readonly watch: Appointment<Lane>;
  constructor(
    readonly list: number,
    readonly lengthMs: number,
    onDue: Action<Lane>,
  ) {
    this.watch = new Appointment<Lane>(onDue, this);
  }
}

/** An appointment that the clock lends for one firing. */
function newLoan(serial: number): AnyAppointment {
  const loan = new Appointment(() => {}, null, serial);
  loan.isLent = true;
  return loan;
}

/** Orders stay small whole numbers, which the engine keeps in the record itself. No run has so many ranked timers. */
const RANK_GAP = 1 << 27;
const EVENTS_PER_CALL = 64;

/** Simulated time, in milliseconds. At one instant ranked timers fire first, then the rest in the order set. */
export class Clock extends Agenda {
  private stopped = false;
  private eventsAtInstant = 0;
  private rankedCount = 0;
  private readonly loans = new Records(newLoan);
  private readonly lists = new TimerLists<AnyAction>();
  private readonly instant = this.lists.newList();
  /** False only if the instant's list is empty. */
  private hasSoon = false;
  private readonly lanes = new Map<number, Lane>();

  /** `onSpin` must throw: it is called when more than `eventsPerInstantMax` timers fire without time passing. */
  constructor(
    private readonly eventsPerInstantMax: number,
    private readonly onSpin: () => never,
  ) {
    super();
  }

  at<T>(dueMs: number, action: Action<T>, subject: T): Timer {
    const loan = this.loans.take();
    loan.action = action;
    loan.subject = subject;
    this.set(loan, dueMs);
    return loan.serial + 1;
  }

  after<T>(delayMs: number, action: Action<T>, subject: T): Timer {
    return this.at(this.nowMs + delayMs, action, subject);
  }

  /** Gives a timer from `at` or `after` another job. It keeps its time and its turn. */
  handOver<T>(timer: Timer, action: Action<T>, subject: T): void {
    const loan = this.loans.all[timer - 1];
    loan.action = action;
    loan.subject = subject;
  }

  /** Fires before the ordinary timers of its instant, and before those of a lower `rank` (1 to 8). */
  ranked(rank: number, dueMs: number, action: () => void): Timer {
    const timer = this.at(dueMs, action, null);
    const appointment = this.loans.all[timer - 1];
    appointment.order = this.rankedCount++ - rank * RANK_GAP;
    this.place(appointment, dueMs);
    return timer;
  }

  /** Fires at this instant, once the caller has returned. */
  soon<T>(action: Action<T>, subject: T): Timer {
    const id = this.lists.append(this.instant, action, subject);
    this.lists.orders[id] = this.order++;
    this.hasSoon = true;
    return -id;
  }

  lane(lengthMs: number): Lane {
    assert(lengthMs >= 0, "a lane's length is a time");
    return this.lanes.getOrInsertComputed(lengthMs, () => new Lane(this.lists.newList(), lengthMs, this.onLaneDue));
  }

  /** As `after`, in constant time and little memory: for waits in a line, which can be very many. */
  inLane<T>(lane: Lane, action: Action<T>, subject: T): Timer {
    const { lists } = this;
    const id = lists.append(lane.list, action, subject);
    lists.dueMs[id] = this.nowMs + lane.lengthMs;
    lists.orders[id] = this.order++;
    if (!lane.watch.isSet) this.watch(lane);
    return -id;
  }

  /** Returns `NO_TIMER`, so that one statement cancels and forgets: `x.timer = clock.cancel(x.timer)`. */
  cancel(timer: Timer): Timer {
    if (timer < 0) this.lists.remove(-timer);
    else if (timer > 0) {
      const loan = this.loans.all[timer - 1];
      this.unset(loan);
      this.loans.free(loan);
    }
    return NO_TIMER;
  }

  /** Makes `run` return after the timer that is firing. */
  stop(): void {
    this.stopped = true;
  }

  /** Fires timers until `stop` is called or none is left. */
  run(): void {
    this.eventsAtInstant = 0;
    this.stopped = false;
    while (!this.stopped) this.fireSome();
  }

  /** The engine gives a loop its best compiler only when the function is called again, so this one keeps returning. */
  private fireSome(): void {
    for (let left = EVENTS_PER_CALL; left > 0 && !this.stopped; left--) {
      const next = this.first();
      if (++this.eventsAtInstant > this.eventsPerInstantMax) this.onSpin();
      if (this.hasSoon && this.fireSoonBefore(next)) continue;
      const { dueMs, action, subject } = next;
      if (dueMs === Infinity) {
        this.stop();
        return;
      }
      if (dueMs > this.nowMs) this.eventsAtInstant = 0;
      this.nowMs = dueMs;
      this.takeFirst(next);
      if (next.isLent) this.loans.free(next);
      // Two calls, so that the engine sees that the first always has the same target, and inlines it.
      if (next === this.favourite) action(subject);
      else action(subject);
    }
  }

  /** Fires the instant's oldest timer, if it has one that comes before `next`. */
  private fireSoonBefore(next: AnyAppointment): boolean {
    const order = next.dueMs === this.nowMs ? next.order : Infinity;
    const waiting = this.lists.head(this.instant);
    this.hasSoon = waiting !== this.instant;
    if (!this.hasSoon || order < this.lists.orders[waiting]) return false;
    this.fireListed(waiting);
    return true;
  }

  private fireListed(id: number): void {
    const action = this.lists.actions[id] as AnyAction;
    this.lists.remove(id);
    action(this.lists.subjects[id] as never);
  }

  private watch({ list, watch }: Lane): void {
    const head = this.lists.head(list);
    if (head === list) return;
    watch.dueMs = this.lists.dueMs[head];
    watch.order = Math.trunc(this.lists.orders[head]);
    this.place(watch, watch.dueMs);
  }

  // Cancelling leaves the lane's appointment alone, so the timer that it stood for may be gone by now.
  private readonly onLaneDue = (lane: Lane): void => {
    const head = this.lists.head(lane.list);
    if (head !== lane.list && this.lists.orders[head] === lane.watch.order) this.fireListed(head);
    this.watch(lane);
  };
}
