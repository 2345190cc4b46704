import type { Clock } from "../../kernel/clock.js";
import { assert } from "../../kernel/errors.js";
import { draw, unit } from "../../kernel/random.js";
import type { Records } from "../../kernel/records.js";
import { type Cause, ERROR, OK, RESET } from "../../metrics/outcomes.js";
import { COMPLETED, CORES, FAILED_WITH, LOST, RECEIVED, WASTED, WORKERS } from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import type { ServiceConfig } from "../../scenario/schema/service.js";
import type { Answerable, Call } from "../call.js";
import { BAD_GATEWAY, type NumberedRequest, SUCCESS, setFailure, setSuccess, UNAVAILABLE } from "../calls.js";
import { Scope } from "../scope.js";
import { Admission } from "./admission.js";
import { buildChains } from "./chains.js";
import type { Door } from "./door.js";
import { Executor } from "./executor.js";
import type { Faults } from "./faults.js";
import { Health } from "./health.js";
import type { Instance } from "./instance.js";
import { Memory } from "./memory.js";
import { Pace } from "./pace.js";
import { Pool } from "./pool.js";
import { reply } from "./port.js";
import type { Task, TaskOwner } from "./task.js";

/** One life of an instance, from a start to the kill or crash that ends it. A restart makes a new one, so nothing carries over. */
export class Process implements TaskOwner {
  readonly scope: Scope;
  readonly tally: Tally;
  readonly executor: Executor;
  readonly admission: Admission;
  readonly memory: Memory | null;
  readonly pools: Map<string, Pool>;
  readonly pace: Pace;
  readonly cancelsWork: boolean;
  private readonly config: ServiceConfig;
  private readonly faults: Faults;
  private readonly health: Health;
  private readonly clock: Clock;
  private readonly tasks: Records<Task>;
  private readonly mainDoor: Door;
  // What every request would otherwise look up in other objects. With many instances each of those is a cache miss.
  private readonly followsLoad: boolean;
  private ignoresRequests = false;
  private mayErr = false;
  private readonly feedsQueues: boolean;
  private isServing = false;

  constructor(readonly instance: Instance) {
    const { config, tally, service, zone } = instance;
    const { run } = service;
    this.scope = new Scope(run, service.name, zone);
    this.clock = run.clock;
    this.tasks = run.tasks;
    this.config = config;
    this.tally = tally;
    this.faults = instance.faults;
    this.cancelsWork = config.on_disconnect === "cancel";
    this.memory = config.memory ? new Memory(config.memory, tally) : null;
    this.executor = new Executor(run, config.cores, zone, tally);
    this.admission = new Admission(this, config, service.programOf(config));
    this.pace = new Pace(this.scope, config, this.faults, this.memory, this.executor);
    this.mainDoor = this.admission.doors[0];
    this.followsLoad = this.pace.followsLoad;
    this.feedsQueues = service.consumers.hasQueues;
    this.health = new Health(this, config);
    this.pools = new Map(
      Object.entries(config.pools ?? {}).map(([name, pool]) => [name, new Pool(this.scope, pool, tally)]),
    );
    // Its start-up's steps use the cores too.
    tally.hold(CORES, config.cores);
    this.scope.onClose(() => tally.hold(CORES, 0));
    this.scope.readSettings(() => this.readSettings());
    buildChains(this, service.programOf(config));
    this.onFaultsChanged();
  }

  /** Its start-up is over. */
  open(): void {
    this.isServing = true;
    this.noteCapacity();
  }

  take(call: Call): void {
    const door = call.endpoint === 0 ? this.mainDoor : this.admission.doors[call.endpoint];
    if (!door.isProbe) this.tally.count(RECEIVED);
    if (this.ignoresRequests) this.admission.setAside(call, this.faults.isHung);
    else this.admission.admit(call, call, door);
  }

  /** The task's caller has left. */
  disconnect(task: Task): void {
    (task.caller as Call).task = null;
    task.caller = null;
    if (!this.cancelsWork) return;
    this.executor.cancel(task);
    this.vacate(task);
    this.freeTask(task);
  }

  /** A request has its worker. */
  begin(request: NumberedRequest, caller: Call | null, door: Door): void {
    const task = this.newTask(request, caller);
    task.door = door;
    task.column = door.column;
    this.tally.move(task.column, 1);
    if (this.memory !== null && door.gate !== null) {
      this.memory.take(task);
      if (this.memory.isExhausted) {
        this.executor.start(task, null, this);
        this.instance.runOutOfMemory();
        return;
      }
    }
    if (this.followsLoad && door.gate !== null) this.pace.shiftLoad(1);
    this.executor.start(task, door.ops, this);
  }

  onTaskEnd(task: Task): void {
    if ((task.door as Door).isProbe) {
      this.endProbe(task);
      return;
    }
    const call = task.caller;
    const status = this.statusOfRequest(task);
    if (call !== null) setAnswer(call, task, status);
    this.vacate(task);
    this.freeTask(task);
    if (call !== null) (call.sender as Answerable).answer(call);
  }

  /** Refuses a request that has no task or ticket. */
  turnAway(call: Call | null, door: Door, cause: Cause, status: number): void {
    if (!door.isProbe) this.tally.count(FAILED_WITH + cause);
    if (call === null) return;
    setFailure(call, cause, status);
    call.fromInstance = cause !== RESET;
    call.waitTimer = this.clock.soon(reply, call);
  }

  newTask(request: NumberedRequest, caller: Call | null): Task {
    const task = this.tasks.take();
    task.id = request.id;
    task.size = request.size;
    task.key = request.key;
    task.priority = request.priority;
    task.idempotent = request.idempotent;
    task.process = this;
    task.door = null;
    task.caller = caller;
    if (caller !== null) caller.task = task;
    return task;
  }

  freeTask(task: Task): void {
    if (task.caller !== null) task.caller.task = null;
    task.caller = null;
    task.process = null;
    this.tasks.free(task);
  }

  onFaultsChanged(): void {
    this.copyFlags();
    this.pace.update();
    this.admission.setOpen(!this.faults.isPaused);
    this.instance.offerWorkers();
  }

  get isIdle(): boolean {
    return this.executor.taskCount === 0 && !this.admission.hasWork;
  }

  /** Ends the process. Its callers get a reset, unless the host has vanished with it. */
  kill(resets: boolean): void {
    const { executor, admission } = this;
    this.isServing = false;
    this.noteCapacity();
    admission.setOpen(false);
    for (const pool of this.pools.values()) pool.close();
    // A group is started after its request and stopped with it, so one that comes first is a cache's own refresh.
    for (const task of executor.tasks()) this.loseTask(task, resets);
    admission.clear((caller, door) => this.lose(caller, door, resets));
    this.memory?.shift(-this.memory.usedBytes);
    this.scope.close();
    assert(
      executor.taskCount + admission.slotsInUse + admission.ticketCount + admission.waiting === 0,
      "a killed process holds no work",
    );
    for (const pool of this.pools.values())
      assert(pool.inUse + pool.waiters.size === 0, "a killed process holds no connection");
  }

  private loseTask(task: Task, resets: boolean): void {
    const { door } = task;
    this.executor.cancel(task);
    if (door !== null) this.vacate(task);
    const { caller } = task;
    this.freeTask(task);
    if (door !== null) this.lose(caller, door, resets);
  }

  private lose(caller: Call | null, door: Door, resets: boolean): void {
    if (!door.isProbe) this.tally.count(LOST);
    if (resets && caller !== null) this.turnAway(caller, door, RESET, BAD_GATEWAY);
  }

  private vacate(task: Task): void {
    const door = task.door as Door;
    this.tally.move(task.column, -1);
    if (door.gate === null) return;
    if (this.memory !== null) this.memory.shift(-task.memoryBytes);
    if (this.followsLoad && this.isServing) this.pace.shiftLoad(-1);
    this.admission.release(door, door.gate);
    if (this.feedsQueues) this.instance.offerWorkers();
  }

  /** Counts a finished request. */
  private statusOfRequest(task: Task): number {
    this.tally.count(COMPLETED);
    if (task.caller === null) this.tally.count(WASTED);
    if (task.cause !== OK) return this.config.status;
    if (!this.mayErr) return SUCCESS;
    const bits = draw(task.id, this.instance.service.errorSalt);
    const status =
      unit(bits) < this.config.error_rate ? this.config.status : this.faults.errorStatus(bits, this.config.status);
    if (status !== SUCCESS) this.tally.count(FAILED_WITH + ERROR);
    return status;
  }

  /** The answer leaves first: the request that takes the worker may kill the process, and the kubelet then withdraws its probes. */
  private endProbe(task: Task): void {
    const call = task.caller;
    if (call !== null) {
      const passes = task.cause === OK && !this.faults.isUnhealthy && this.health.isGood();
      setAnswer(call, task, passes ? SUCCESS : UNAVAILABLE);
      call.task = null;
      task.caller = null;
      call.waitTimer = this.clock.soon(reply, call);
    }
    this.vacate(task);
    this.freeTask(task);
  }

  private copyFlags(): void {
    this.ignoresRequests = this.faults.ignoresRequests;
    this.mayErr = this.config.error_rate > 0 || this.faults.addsErrors;
  }

  private noteCapacity(): void {
    this.tally.hold(WORKERS, this.isServing ? this.admission.workers : 0);
  }

  private readSettings(): void {
    this.admission.readSettings();
    this.memory?.readSettings();
    this.copyFlags();
    if (!this.isServing) return;
    this.noteCapacity();
    if (this.memory?.isExhausted) this.instance.runOutOfMemory();
    else this.onFaultsChanged();
  }
}

/** To its caller, any failure of a request that ran is an `error`. The root cause travels on for the reports. */
function setAnswer(call: Call, task: Task, status: number): void {
  if (status === SUCCESS) setSuccess(call, task.degraded, task.ageMs);
  else {
    setFailure(call, ERROR, status);
    if (task.cause !== OK) call.rootCause = task.rootCause;
  }
  call.fromInstance = true;
}
