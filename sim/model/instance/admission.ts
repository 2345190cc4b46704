import { type Clock, NO_TIMER } from "../../kernel/clock.js";
import { List } from "../../kernel/list.js";
import { QUEUE_FULL, QUEUE_TIMEOUT, RATE_LIMITED, SHED } from "../../metrics/outcomes.js";
import { BUSY, UNLIMITED, WAITING } from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import { type RateLimiter, REJECT } from "../../policies/rate-limit.js";
import type { Endpoint, ServiceConfig } from "../../scenario/schema/service.js";
import { UNAVAILABLE } from "../calls.js";
import { limiterIn } from "../proxy/rate-limit.js";
import { Door, type ShedRule } from "./door.js";
import { Gate, NO_LIMIT } from "./gate.js";
import type { Process } from "./process.js";
import type { Program } from "./program.js";
import { HELD, HUNG, IN_LINE, type Task, UNREAD } from "./task.js";

/** Takes a process's requests from their arrival to a worker: shedding, rate limits, bulkheads and the lines. */
export class Admission {
  /** By endpoint. */
  readonly doors: Door[];
  /** Requests that are in a line or unread. */
  waiting = 0;
  private readonly gate: Gate;
  private readonly gates: Gate[];
  /** Requests that are hung, unread or held. */
  private readonly aside = new List<Task>();
  private readonly clock: Clock;
  private readonly tally: Tally;
  private isShut = false;

  constructor(
    private readonly process: Process,
    private readonly config: ServiceConfig,
    program: Program,
  ) {
    const { scope } = process;
    this.clock = scope.run.clock;
    this.tally = process.tally;
    const newGate = (): Gate => new Gate(this.clock, config.queue, (task) => this.expire(task));
    const limitersOf = ({ rate_limit }: Endpoint): RateLimiter[] =>
      rate_limit ? [limiterIn(scope, rate_limit, scope.name)] : [];
    const shared = limitersOf(config);
    this.gate = newGate();
    this.doors = [
      new Door(program.endpoints[0], this.gate, null, shared, false),
      ...Object.values(config.endpoints ?? {}).map((work, index) => {
        return new Door(program.endpoints[index + 1], this.gate, newGate(), [...shared, ...limitersOf(work)], false);
      }),
      new Door(program.endpoints.at(-1) ?? null, config.health?.steps ? this.gate : null, null, [], true),
    ];
    this.gates = [this.gate, ...this.doors.flatMap(({ bulkhead }) => bulkhead ?? [])];
  }

  /** The workers that `busy` is a share of: the process's, or else those of its bulkheads. */
  get workers(): number {
    const limited = this.gate.workers < NO_LIMIT ? [this.gate] : this.gates.filter(({ workers }) => workers < NO_LIMIT);
    return limited.reduce((sum, { workers }) => sum + workers, 0);
  }

  readSettings(): void {
    const { config } = this;
    const works = [config, ...Object.values(config.endpoints ?? {})];
    const rulesOf = (work: Endpoint, gate: Gate): ShedRule[] =>
      (work.shed ?? []).map((rule) => ({ below: rule.priority_below, busyAbove: rule.when_busy_above, gate }));
    for (const [index, work] of works.entries()) {
      const door = this.doors[index];
      const gate = this.gates[index];
      gate.workers = work.workers ?? NO_LIMIT;
      gate.waitingMax = config.queue?.limit ?? NO_LIMIT;
      door.shedRules = [
        ...rulesOf(config, this.gate),
        ...(index === 0 ? [] : rulesOf(work, work.workers ? gate : this.gate)),
      ];
      door.isGuarded = door.shedRules.length + door.limiters.length > 0;
    }
    for (const door of this.doors) {
      door.column =
        Math.min(door.gate?.workers ?? NO_LIMIT, door.bulkhead?.workers ?? NO_LIMIT) < NO_LIMIT ? BUSY : UNLIMITED;
    }
  }

  admit(task: Task, door: Door): void {
    if (!door.isGuarded) this.enter(task, door);
    else if (door.sheds(task.priority)) this.process.turnAway(task, SHED, UNAVAILABLE);
    else {
      const holdMs = door.limit(task.key, this.clock.nowMs);
      if (holdMs === 0) this.enter(task, door);
      else if (holdMs === REJECT) this.process.turnAway(task, RATE_LIMITED, door.refusalStatus);
      else {
        this.setAside(task, HELD);
        task.timer = this.clock.after(holdMs, this.endHold, task);
      }
    }
  }

  /** `phase` is `HUNG`, `UNREAD` or `HELD`. */
  setAside(task: Task, phase: number): void {
    task.phase = phase;
    this.aside.push(task);
    if (phase === UNREAD) this.shiftWaiting(1);
  }

  /** Takes out a request that has no worker yet. */
  remove(task: Task): void {
    if (task.phase === IN_LINE) (task.gate as Gate).leave(task);
    else {
      task.timer = this.clock.cancel(task.timer);
      this.aside.remove(task);
    }
    if (task.phase === IN_LINE || task.phase === UNREAD) this.shiftWaiting(-1);
    if (task.bulkhead !== null) this.releaseBulkhead(task);
  }

  /** A request has given up its worker. */
  release(task: Task, gate: Gate): void {
    const { bulkhead } = task;
    gate.inUse--;
    // Both go back before either is served: the next request may kill the process, which must then hold nothing.
    if (bulkhead !== null) this.releaseBulkhead(task, false);
    if (gate.size > 0) this.serve(gate);
    if (bulkhead !== null) this.serve(bulkhead);
  }

  /** While it is shut, as in a pause, nobody moves up. */
  setOpen(isOpen: boolean): void {
    this.isShut = !isOpen;
    for (const gate of this.gates) this.serve(gate);
    const unread: Task[] = [];
    for (let task = this.aside.first; task !== null && isOpen; task = task.next)
      if (task.phase === UNREAD) unread.push(task);
    // One of them may exhaust the memory, which shuts it again and frees the rest.
    for (const task of unread) {
      if (this.isShut) return;
      this.remove(task);
      this.admit(task, task.door as Door);
    }
  }

  /** Any one request that has no worker yet. */
  any(): Task | null {
    return this.aside.first ?? this.gates.find(({ size }) => size > 0)?.first ?? null;
  }

  /** Whether it holds a request that could still be served. */
  get hasWork(): boolean {
    for (let task = this.aside.first; task !== null; task = task.next) if (task.phase !== HUNG) return true;
    return this.waiting > 0;
  }

  get slotsInUse(): number {
    return this.gates.reduce((sum, { inUse }) => sum + inUse, 0);
  }

  private enter(task: Task, door: Door): void {
    if (door.bulkhead !== null) this.pass(task, door.bulkhead);
    else if (door.gate !== null) this.pass(task, door.gate);
    else this.process.begin(task);
  }

  private pass(task: Task, gate: Gate): void {
    if (gate.inUse < gate.workers && !this.isShut) this.grant(task, gate);
    else if (gate.join(task)) this.shiftWaiting(1);
    else {
      // Whoever granted the slot just now is serving the bulkhead's line already.
      if (task.bulkhead !== null) this.releaseBulkhead(task, false);
      this.process.turnAway(task, QUEUE_FULL, UNAVAILABLE);
    }
  }

  private grant(task: Task, gate: Gate): void {
    gate.inUse++;
    if (gate === this.gate) this.process.begin(task);
    else {
      task.bulkhead = gate;
      this.pass(task, this.gate);
    }
  }

  private serve(gate: Gate): void {
    while (gate.size > 0 && gate.inUse < gate.workers && !this.isShut) {
      const task = gate.head();
      gate.leave(task);
      this.shiftWaiting(-1);
      this.grant(task, gate);
    }
  }

  private releaseBulkhead(task: Task, servesNext: boolean = true): void {
    const bulkhead = task.bulkhead as Gate;
    task.bulkhead = null;
    bulkhead.inUse--;
    if (servesNext) this.serve(bulkhead);
  }

  private shiftWaiting(by: number): void {
    this.waiting += by;
    this.tally.gauge(WAITING, this.waiting);
  }

  private expire(task: Task): void {
    this.remove(task);
    this.process.turnAway(task, QUEUE_TIMEOUT, UNAVAILABLE);
  }

  private readonly endHold = (task: Task): void => {
    task.timer = NO_TIMER;
    this.aside.remove(task);
    this.enter(task, task.door as Door);
  };
}
