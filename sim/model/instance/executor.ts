import type { Clock } from "../../kernel/clock.js";
import { draw, nthId, saltOf, unit } from "../../kernel/random.js";
import { OK, PLAIN } from "../../metrics/outcomes.js";
import type { Tally } from "../../metrics/tally.js";
import type { Call } from "../call.js";
import { NO_AGE } from "../calls.js";
import type { Run } from "../run.js";
import type { Below } from "../stage.js";
import { COMPUTE, type Op, type Ops, WAIT } from "./program.js";
import type { Running } from "./running.js";
import { Station } from "./station.js";
import { NOT_RUNNING, type Task, type TaskOwner } from "./task.js";

const CHANCE_SALT = saltOf("chance");
const ROUNDS_SALT = saltOf("rounds");
const ROUND_SALT = saltOf("round");

/** Takes one process's tasks through their steps. */
export class Executor {
  /** By `Op.index`: the top of each call's or group's chain. */
  readonly chains: Below[] = [];
  /** How many tasks it is running: requests, and the groups within them. */
  taskCount = 0;
  private readonly running: Running;
  private readonly clock: Clock;
  private speed = 1;
  private cores: Station | null = null;
  /** Until the process first changes speed a wait is just a timer, which is cheaper. */
  private waits: Station | null = null;

  constructor(
    private readonly run: Run,
    private readonly coreCount: number,
    private readonly zone: number,
    private readonly tally: Tally,
  ) {
    this.clock = run.clock;
    this.running = run.running;
  }

  /** The oldest first. One that ends meanwhile is left out. */
  tasks(): Iterable<Task> {
    return this.taskCount === 0 ? [] : this.running.in(this);
  }

  /** `owner` is told when the steps have ended, and never before this returns. */
  start(task: Task, ops: Ops, owner: TaskOwner): void {
    task.op = ops;
    task.owner = owner;
    task.round = 0;
    task.rounds = ops?.isIrregular ? roundsOf(ops, task.id) : 1;
    task.cause = OK;
    task.rootCause = OK;
    task.degraded = PLAIN;
    task.ageMs = NO_AGE;
    this.taskCount++;
    this.running.noteStart(task);
    if (!this.beginStep(task)) this.wait(task, 0);
  }

  /** Stops a task wherever it is. Its owner is not told. */
  cancel(task: Task): void {
    const { call } = task;
    this.clock.unset(task);
    task.station?.remove(task);
    this.noteEnd(task);
    if (call === null) return;
    const op = task.op as Op;
    task.call = null;
    this.chains[op.index].withdraw(call);
    op.meter?.abandon(call);
    this.run.calls.free(call);
  }

  /** The answer to a step's call. */
  answer(call: Call): void {
    const task = call.maker as Task;
    (task.op as Op).meter?.end(call);
    task.call = null;
    if (call.cause === OK) {
      task.degraded = Math.max(task.degraded, call.degraded);
      task.ageMs = Math.max(task.ageMs, call.ageMs);
    } else {
      task.cause = call.cause;
      task.rootCause = call.rootCause;
      task.status = call.status;
    }
    this.run.calls.free(call);
    // A frozen process reads the answer when it thaws.
    if (this.speed === 0) this.wait(task, 0);
    else this.proceed(task);
  }

  /** Applies to the steps under way too. */
  setSpeed(speed: number): void {
    if (speed === this.speed) return;
    this.speed = speed;
    this.cores?.setSpeed(speed);
    if (this.waits !== null) {
      this.waits.setSpeed(speed);
      return;
    }
    this.waits = new Station(this.clock, Infinity, speed, null, (task) => this.proceed(task));
    for (const task of this.tasks()) {
      if (!task.isSet) continue;
      this.waits.add(task, task.dueMs - this.clock.nowMs);
      this.clock.unset(task);
    }
  }

  proceed(task: Task): void {
    if (task.cause === OK && this.beginStep(task)) return;
    this.noteEnd(task);
    (task.owner as TaskOwner).onTaskEnd(task);
  }

  private noteEnd(task: Task): void {
    task.turn = NOT_RUNNING;
    this.taskCount--;
  }

  /** False if no step is left. */
  private beginStep(task: Task): boolean {
    let { op } = task;
    if (op === null) return false;
    while (task.round === task.rounds) {
      op = op.next;
      if (op === null) return false;
      task.op = op;
      task.round = 0;
      task.rounds = op.isIrregular ? roundsOf(op, task.id) : 1;
    }
    const bits = nthId(draw(task.id, op.salt), ROUND_SALT, task.round++);
    if (op.kind === WAIT) this.wait(task, op.time.sample(bits));
    else if (op.kind === COMPUTE) (this.cores ?? this.newCores()).add(task, op.time.sample(bits) * task.size);
    else this.delegate(task, op, bits);
    return true;
  }

  private wait(task: Task, ms: number): void {
    if (this.waits === null) this.clock.set(task, this.clock.nowMs + ms);
    else this.waits.add(task, ms);
  }

  private delegate(task: Task, op: Op, id: number): void {
    const call = this.run.calls.make(task, id, task, this.zone);
    task.call = call;
    if (op.meter !== null) op.meter.begin(call);
    this.chains[op.index].take(call);
  }

  private newCores(): Station {
    this.cores = new Station(this.clock, this.coreCount, this.speed, this.tally, (task) => this.proceed(task));
    return this.cores;
  }
}

/** A `repeat` that is not whole is rounded up or down at random, so its mean is kept. */
function roundsOf(op: Op, id: number): number {
  const bits = draw(id, op.salt);
  if (unit(draw(bits, CHANCE_SALT)) >= op.chance) return 0;
  if (op.repeat === null) return 1;
  const roundsBits = draw(bits, ROUNDS_SALT);
  return Math.min(Math.floor(op.repeat.sample(roundsBits) + unit(draw(roundsBits, ROUNDS_SALT))), 2 ** 30) | 0;
}
