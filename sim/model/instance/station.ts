import { Appointment } from "../../kernel/appointment.js";
import type { Clock } from "../../kernel/clock.js";
import { Heap } from "../../kernel/heap.js";
import { CPU } from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import type { Task } from "./task.js";

/**
 * Processor sharing in virtual time: all tasks advance at one rate, so each ends when the work done for every task
 * reaches a mark, and one timer serves them all. With unlimited cores it holds waits that can be slowed.
 */
export class Station {
  private readonly marks = new Heap<Task>();
  private arrivals = 0;
  /** Work done for each task, as of `sinceMs`. */
  private doneMs = 0.5;
  private sinceMs = 0.5;
  private rate = 0.5;
  private readonly due = new Appointment<Station>(finishHead, this);

  /** The use of its cores goes to `tally`, if there is one. */
  constructor(
    private readonly clock: Clock,
    private readonly cores: number,
    private speed: number,
    private readonly tally: Tally | null,
    private readonly onDone: (task: Task) => void,
  ) {}

  add(task: Task, workMs: number): void {
    this.catchUp();
    task.station = this;
    task.handle = this.marks.add(this.doneMs + workMs, this.arrivals++, task);
    this.replan();
  }

  remove(task: Task): void {
    this.catchUp();
    task.station = null;
    this.marks.remove(task.handle);
    this.replan();
  }

  /** 1 is full speed, and 0 is frozen. */
  setSpeed(speed: number): void {
    this.catchUp();
    this.speed = speed;
    this.replan();
  }

  /** The head is done whatever rounding says, or a remainder too small for the clock could spin for ever. */
  finishHead(): void {
    this.doneMs = this.marks.topKey();
    this.sinceMs = this.clock.nowMs;
    const task = this.marks.pop();
    task.station = null;
    this.replan();
    this.onDone(task);
  }

  private catchUp(): void {
    const { nowMs } = this.clock;
    this.doneMs = this.marks.size === 0 ? 0 : this.doneMs + (nowMs - this.sinceMs) * this.rate;
    this.sinceMs = nowMs;
  }

  private replan(): void {
    const { size } = this.marks;
    const coresUsed = this.speed === 0 ? 0 : Math.min(size, this.cores);
    if (this.tally !== null) this.tally.hold(CPU, coresUsed);
    if (coresUsed === 0) {
      this.rate = 0;
      this.clock.unset(this.due);
      return;
    }
    this.rate = (this.speed * coresUsed) / size;
    const delayMs = Math.max(0, (this.marks.topKey() - this.doneMs) / this.rate);
    this.clock.set(this.due, this.clock.nowMs + delayMs);
  }
}

function finishHead(station: Station): void {
  station.finishHead();
}
