import { type Clock, type Lane, NO_TIMER } from "../../kernel/clock.js";
import { Heap } from "../../kernel/heap.js";
import { List } from "../../kernel/list.js";
import type { WorkerQueueConfig } from "../../scenario/schema/service.js";
import { IN_LINE, type Task } from "./task.js";

/** Stands for infinity, which the engine would keep in a box of its own. No run holds so many requests. */
export const NO_LIMIT: number = 2 ** 30 - 1;
const CODEL_TARGET_MS = 5;
const CODEL_INTERVAL_MS = 100;

/**
 * A number of workers and the line of requests that wait for one. `codel` is Facebook's, from "Fail at Scale": once the
 * line has not been empty for `interval` it is standing, newcomers may wait only `target`, and the newest goes first.
 */
export class Gate extends List<Task> {
  workers = NO_LIMIT;
  inUse = 0;
  waitingMax = NO_LIMIT;
  private readonly isCodel: boolean;
  private readonly byPriority: Heap<Task> | null;
  private arrivals = 0;
  private readonly newestFirst: boolean;
  /** How long a line must stand to count as standing; infinity without `codel`. */
  private readonly standingAfterMs: number;
  private standsSinceMs = 0;
  private readonly lane: Lane | null;
  private readonly standingLane: Lane | null;

  constructor(
    private readonly clock: Clock,
    config: WorkerQueueConfig | undefined,
    private readonly onWaitedTooLong: (task: Task) => void,
  ) {
    super();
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

  /** Puts a task in line; false if the line is full. */
  join(task: Task): boolean {
    if (this.size >= this.waitingMax) return false;
    if (this.isCodel && this.size === 0) this.standsSinceMs = this.clock.nowMs;
    task.phase = IN_LINE;
    task.gate = this;
    this.push(task);
    if (this.byPriority !== null) task.handle = this.byPriority.add(-task.priority, this.arrivals++, task);
    if (this.lane !== null)
      task.timer = this.clock.inLane(this.isStanding() ? (this.standingLane as Lane) : this.lane, this.expire, task);
    return true;
  }

  leave(task: Task): void {
    task.timer = this.clock.cancel(task.timer);
    this.remove(task);
    if (this.byPriority !== null) this.byPriority.remove(task.handle);
  }

  /** Whose turn it is. The line must not be empty. */
  head(): Task {
    if (this.byPriority !== null) return this.byPriority.item(this.byPriority.top());
    return (this.newestFirst || this.isStanding() ? this.last : this.first) as Task;
  }

  private isStanding(): boolean {
    return this.isCodel && this.clock.nowMs - this.standsSinceMs > this.standingAfterMs;
  }

  private readonly expire = (task: Task): void => {
    task.timer = NO_TIMER;
    this.onWaitedTooLong(task);
  };
}
