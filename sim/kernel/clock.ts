import { assert } from "./errors.js";
import { Heap } from "./heap.js";
import { TimerLists } from "./timer-lists.js";

/** What a timer does. Made once at set-up; the subject says for whom. */
export type Action<T> = (subject: T) => void;
type AnyAction = Action<never>;

/** A pending timer. Its number is used again once it fires or is cancelled, so its owner must forget it then. */
export type Timer = number;
export const NO_TIMER: Timer = 0;

/** Timers of one length fall due in the order they were set, so they wait in a list with one entry in the heap. */
export class Lane {
  inHeap = false;
  /** The order of the timer that the heap entry stands for. */
  watchedOrder = 0;
  constructor(
    readonly list: number,
    readonly lengthMs: number,
  ) {}
}

const RANK_GAP = 2 ** 48;

/** Simulated time, in milliseconds. At one instant ranked timers fire first, then the rest in the order set. */
export class Clock {
  nowMs = 0;
  private order = 0;
  private stopped = false;
  private readonly heap = new Heap<unknown>();
  private readonly heapActions: AnyAction[] = [(): void => {}];
  private readonly lists = new TimerLists<AnyAction>();
  private readonly instant = this.lists.newList();
  private readonly lanes = new Map<number, Lane>();

  /** `onSpin` must throw: it is called when more than `eventsPerInstantMax` timers fire without time passing. */
  constructor(
    private readonly eventsPerInstantMax: number,
    private readonly onSpin: () => never,
  ) {}

  at<T>(dueMs: number, action: Action<T>, subject: T): Timer {
    return this.schedule(dueMs, this.order++, action, subject);
  }

  after<T>(delayMs: number, action: Action<T>, subject: T): Timer {
    return this.schedule(this.nowMs + delayMs, this.order++, action, subject);
  }

  /** Fires before the ordinary timers of its instant, and before those of a lower `rank` (1 to 8). */
  ranked(rank: number, dueMs: number, action: () => void): Timer {
    return this.schedule(dueMs, this.order++ - rank * RANK_GAP, action, null);
  }

  /** Fires at this instant, once the caller has returned. */
  soon<T>(action: Action<T>, subject: T): Timer {
    const id = this.lists.append(this.instant, action, subject);
    this.lists.orders[id] = this.order++;
    return -id;
  }

  lane(lengthMs: number): Lane {
    assert(lengthMs >= 0, "a lane's length is a time");
    const lane = this.lanes.get(lengthMs) ?? new Lane(this.lists.newList(), lengthMs);
    this.lanes.set(lengthMs, lane);
    return lane;
  }

  /** As `after`, in constant time: for timeouts, which are many and mostly cancelled. */
  inLane<T>(lane: Lane, action: Action<T>, subject: T): Timer {
    const { lists } = this;
    const id = lists.append(lane.list, action, subject);
    lists.dueMs[id] = this.nowMs + lane.lengthMs;
    lists.orders[id] = this.order++;
    if (!lane.inHeap) this.watch(lane);
    return -id;
  }

  /** Gives a timer from `at` or `after` a new time. It is cheaper than cancelling it and setting another. */
  postpone(timer: Timer, delayMs: number): void {
    assert(delayMs >= 0, "a timer's time is a number and not in the past");
    this.heap.update(timer, this.nowMs + delayMs, this.order++);
  }

  /** The time left to a timer from `at` or `after`. */
  remainingMs(timer: Timer): number {
    return this.heap.key(timer) - this.nowMs;
  }

  /** Returns `NO_TIMER`, so that one statement cancels and forgets: `x.timer = clock.cancel(x.timer)`. */
  cancel(timer: Timer): Timer {
    if (timer < 0) this.lists.remove(-timer);
    else if (timer > 0) this.heap.remove(timer);
    return NO_TIMER;
  }

  /** Makes `run` return after the timer that is firing. */
  stop(): void {
    this.stopped = true;
  }

  /** Fires timers until `stop` is called or none is left. */
  run(): void {
    const { heap, lists, instant, heapActions } = this;
    let eventsAtInstant = 0;
    this.stopped = false;
    while (!this.stopped) {
      const dueMs = heap.topKey();
      const waiting = lists.head(instant);
      if (++eventsAtInstant > this.eventsPerInstantMax) this.onSpin();
      if (waiting !== instant && (dueMs > this.nowMs || heap.order(heap.top()) > lists.orders[waiting])) {
        this.fireListed(waiting);
        continue;
      }
      if (dueMs === Infinity) return;
      if (dueMs > this.nowMs) eventsAtInstant = 0;
      this.nowMs = dueMs;
      const action = heapActions[heap.top()];
      action(heap.pop() as never);
    }
  }

  private schedule(dueMs: number, order: number, action: AnyAction, subject: unknown): Timer {
    assert(dueMs >= this.nowMs, "a timer's time is a number and not in the past");
    const handle = this.heap.add(dueMs, order, subject);
    this.heapActions[handle] = action;
    return handle;
  }

  private fireListed(id: number): void {
    const action = this.lists.actions[id] as AnyAction;
    this.lists.remove(id);
    action(this.lists.subjects[id] as never);
  }

  private watch(lane: Lane): void {
    const head = this.lists.head(lane.list);
    lane.inHeap = head !== lane.list;
    if (!lane.inHeap) return;
    lane.watchedOrder = this.lists.orders[head];
    this.schedule(this.lists.dueMs[head], this.lists.orders[head], this.onLaneDue, lane);
  }

  // Cancelling leaves the heap entry alone, so the timer that it stood for may be gone by now.
  private readonly onLaneDue = (lane: Lane): void => {
    const head = this.lists.head(lane.list);
    if (head !== lane.list && this.lists.orders[head] === lane.watchedOrder) this.fireListed(head);
    this.watch(lane);
  };
}
