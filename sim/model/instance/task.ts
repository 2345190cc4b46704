import { Appointment } from "../../kernel/appointment.js";
import { type Cause, OK, PLAIN } from "../../metrics/outcomes.js";
import { type Call, NO_KEY } from "../call.js";
import type { Door } from "./door.js";
import type { Process } from "./process.js";
import type { Op } from "./program.js";
import type { Station } from "./station.js";

/** Who is told when a task's steps have ended. */
export interface TaskOwner {
  onTaskEnd(task: Task): void;
}

/** A task's `turn` while it is not going through its steps. */
export const NOT_RUNNING = 0;

/**
 * The server's side of a request or a probe that has its worker, or one group of steps within it. As an appointment it
 * is the end of a `wait` step that is in no station.
 *
 * The fields that every request uses come first, so that a plain one leaves the rest out of the processor's cache.
 */
export class Task extends Appointment<Task> {
  id = 0;
  size = 1;
  key = NO_KEY;
  priority = 0;
  idempotent = true;

  /** Null while the record is free. */
  process: Process | null = null;
  owner: TaskOwner | null = null;
  /** The call that waits for it; null once that has left. */
  caller: Call | null = null;

  // A request's place in its process.
  door: Door | null = null;
  /** Where the tally counts it while it works. */
  column = 0;

  // Its place in its steps.
  /** Counts the run's starts of tasks. */
  turn = NOT_RUNNING;
  op: Op | null = null;
  /** Times the present step has begun, and how many it must. */
  round = 0;
  rounds = 0;

  // How it has gone so far.
  cause: Cause = OK;
  rootCause: Cause = OK;
  degraded = PLAIN;
  ageMs = -1;
  status = 0;

  // What it holds.
  /** The call that the present step made. */
  call: Call | null = null;
  memoryBytes = 0;
  station: Station | null = null;
  /** Its entry in that station. */
  handle = 0;

  constructor(serial: number) {
    super(onWaited, null, serial);
  }
}

function onWaited(task: Task): void {
  (task.process as Process).executor.proceed(task);
}
