import type { Clock } from "../../kernel/clock.js";
import { Sampler } from "../../kernel/distribution.js";
import { draw, saltOf } from "../../kernel/random.js";
import { OK, REFUSED } from "../../metrics/outcomes.js";
import {
  BUSY,
  COST_PER_HOUR,
  CPU,
  DOWN,
  EJECTED,
  EJECTIONS,
  FAILED_WITH,
  IMPAIRED,
  OOMS,
  RESTARTS,
  STARTING,
  UP,
} from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import type { Host } from "../../policies/upstream/types.js";
import type { ServiceConfig } from "../../scenario/schema/service.js";
import { Alarm } from "../alarm.js";
import type { Call } from "../call.js";
import { BAD_GATEWAY, setFailure } from "../calls.js";
import type { Seat } from "../queue/consumers.js";
import type { Service } from "../service/service.js";
import type { Slot } from "../service/slots.js";
import { Faults, type Strike } from "./faults.js";
import { Pod } from "./pod.js";
import { reply } from "./port.js";
import { OWN_REQUEST } from "./prober.js";
import { Process } from "./process.js";
import type { Task } from "./task.js";

/** `gone` is for good. */
export type State = "up" | "starting" | "down" | "gone";

const STARTUP_SALT = saltOf("startup");
const FAIL_TIMEOUT_MS = 10_000;
/** Outside Kubernetes, the least time from one start to the next: after a kill, and after a start that failed. */
const RESTART_GAP_MS = 1;
const FAILED_START_GAP_MS = 1000;

/** One machine or pod, through all its starts and deaths. */
export class Instance implements Host {
  readonly index: number;
  readonly zone: number;
  readonly group: number;
  readonly tally: Tally;
  readonly weight: number;
  readonly backup: boolean;
  readonly maxConns: number;
  readonly maxFails: number;
  readonly failTimeoutMs: number;
  readonly faults: Faults;
  readonly pod: Pod | null;
  /** Its places among the consumers of queues. */
  readonly seats: Seat[] = [];
  state: State = "down";
  /** The process, once it is up. */
  serving: Process | null = null;
  /** Whether proxies may use it. Only Kubernetes ever says no. */
  listed = true;
  isDark = false;
  isRetiring = false;
  /** When its present life began, and when it last became ready or stopped being so. */
  startedMs = -Infinity;
  readyChangedMs = -Infinity;
  /** Its tally's totals of CPU and busy time when that life began. */
  usedAtStart = { cpuMs: 0, busyMs: 0 };
  /** Whether it has ever been up. */
  hasServed = false;
  private process: Process | null = null;
  private starts = 0;
  private ejectedBy = 0;
  private readonly id: number;
  private readonly clock: Clock;
  /** For whatever comes next in its life: a restart, or the end of a start-up. */
  private readonly alarm: Alarm;

  /** `version` counts the service's deploys. */
  constructor(
    readonly service: Service,
    readonly slot: Slot,
    readonly config: ServiceConfig,
    readonly version: number,
  ) {
    const { run } = service;
    const { proxy, groups } = service.config;
    const group = groups[slot.group];
    const failTimeoutMs = group.fail_timeout ?? proxy.fail_timeout;
    this.index = slot.index;
    this.zone = slot.zone;
    this.group = slot.group;
    this.tally = slot.tally;
    this.weight = group.weight;
    this.backup = group.backup;
    this.maxConns = group.max_conns ?? proxy.max_conns ?? 0;
    this.maxFails = group.max_fails ?? proxy.max_fails ?? (failTimeoutMs === undefined ? 0 : 1);
    this.failTimeoutMs = failTimeoutMs ?? FAIL_TIMEOUT_MS;
    this.clock = run.clock;
    this.id = draw(draw(service.id, slot.index), slot.uses);
    this.faults = new Faults(this.id);
    this.alarm = new Alarm(run.clock, () => (this.state === "down" ? this.start() : this.boot()));
    this.pod = config.kubernetes ? new Pod(this, config.kubernetes) : null;
    this.tally.hold(COST_PER_HOUR, config.cost ?? 0);
  }

  /** Whether it counts as available to a rolling update and the autoscaler. */
  get isReady(): boolean {
    return this.pod === null ? this.state === "up" : this.listed;
  }

  take(call: Call): void {
    if (this.serving !== null) this.serving.take(call);
    else if (!this.isDark) {
      if (call.endpoint !== this.service.probeEndpoint) this.tally.count(FAILED_WITH + REFUSED);
      setFailure(call, REFUSED, BAD_GATEWAY);
      call.waitTimer = this.clock.soon(reply, call);
    }
  }

  withdraw(call: Call): void {
    if (call.task !== null) call.task.process?.disconnect(call.task);
    else if (call.line !== null) call.line.process.admission.disconnect(call, call.line);
    else call.waitTimer = this.clock.cancel(call.waitTimer);
  }

  /** At time 0 it is up and warm. */
  beginWarm(): void {
    this.process = new Process(this);
    this.serve(this.process);
  }

  /** It is added during the run, under the faults that hold in its zone. */
  begin(strikes: Strike[]): void {
    // A new pod is not an endpoint until it is ready.
    this.listed = this.pod === null;
    for (const strike of strikes) this.faults.add(strike);
    this.onFaultsChanged();
  }

  /** Starts, unless a fault or a back-off stands in the way. */
  private start(): void {
    if (this.state !== "down" || this.alarm.isSet || this.faults.isCrashed || this.isDark) {
      this.setState(this.state);
      return;
    }
    if (this.hasServed || this.starts > 0) this.tally.count(RESTARTS);
    this.starts++;
    this.startedMs = this.clock.nowMs;
    this.usedAtStart = { cpuMs: this.tally.total(CPU), busyMs: this.tally.total(BUSY) };
    this.setState("starting");
    this.pod?.onStart();
    const { startup } = this.config;
    const startupMs = Array.isArray(startup)
      ? 0
      : new Sampler(startup).sample(draw(this.id, STARTUP_SALT + this.starts));
    if (startupMs > 0) this.alarm.setAfter(startupMs);
    else this.boot();
  }

  runOutOfMemory(): void {
    this.tally.count(OOMS);
    this.exit(RESTART_GAP_MS);
  }

  /** The process ends or is killed, and is started again: by the kubelet's back-off, or `gapMs` after it last was. */
  exit(gapMs: number = RESTART_GAP_MS): void {
    this.stop();
    if (this.state === "down")
      this.alarm.setAfter(this.pod?.restartDelayMs() ?? this.startedMs + gapMs - this.clock.nowMs);
  }

  strike(strike: Strike): void {
    this.faults.add(strike);
    this.onFaultsChanged();
  }

  lift(strike: Strike): void {
    if (this.faults.remove(strike)) this.onFaultsChanged();
  }

  /** Ends it for good. */
  dispose(): void {
    this.isRetiring = true;
    this.stop();
  }

  setListed(listed: boolean): void {
    if (listed === this.listed) return;
    this.listed = listed;
    this.readyChangedMs = this.clock.nowMs;
    if (!listed && this.hasServed && !this.isRetiring) this.tally.count(EJECTIONS);
    this.noteRotation();
    this.service.onListed(this);
  }

  /** A proxy has taken it out of rotation, or put it back. */
  noteEjection(ejected: boolean): void {
    this.ejectedBy += ejected ? 1 : -1;
    if (ejected) this.tally.count(EJECTIONS);
    this.noteRotation();
  }

  /** Tells the queues that it consumes that it may have a free worker. */
  offerWorkers(): void {
    for (const seat of this.seats) seat.offer();
  }

  /** Its start-up's steps have ended. */
  onTaskEnd(task: Task): void {
    const process = this.process as Process;
    const succeeded = task.cause === OK;
    process.freeTask(task);
    if (succeeded) this.serve(process);
    else this.exit(FAILED_START_GAP_MS);
  }

  private boot(): void {
    const process = new Process(this);
    const ops = this.service.programOf(this.config).startup;
    this.process = process;
    if (!process.pools.values().every((pool) => pool.connectOnce())) this.exit(FAILED_START_GAP_MS);
    else if (ops === null) this.serve(process);
    else {
      const request = { id: draw(this.id, STARTUP_SALT + this.starts), ...OWN_REQUEST };
      process.executor.start(process.newTask(request, null), ops, this);
    }
  }

  private serve(process: Process): void {
    this.serving = process;
    process.open();
    if (this.starts > 0) process.pace.startCold();
    if (this.starts > 0 && this.pod === null) this.readyChangedMs = this.clock.nowMs;
    this.hasServed = true;
    this.setState("up");
    this.pod?.onServing(this.starts === 0);
    this.service.onServing(this);
    this.offerWorkers();
  }

  private stop(): void {
    const { process } = this;
    if (this.state === "gone") return;
    if (this.state === "up" && this.pod === null) this.readyChangedMs = this.clock.nowMs;
    if (this.state !== "down") this.faults.cureHangs();
    this.process = null;
    this.serving = null;
    this.alarm.cancel();
    process?.kill(!this.isDark);
    this.pod?.onStop(this.isRetiring);
    this.setState(this.isRetiring ? "gone" : "down");
    this.service.onStopped(this);
  }

  private onFaultsChanged(): void {
    if (this.state === "gone") return;
    const wasDark = this.isDark;
    this.isDark = this.faults.isDark;
    if (this.isDark || this.faults.isCrashed) this.stop();
    if (this.isDark !== wasDark && !this.isRetiring) this.pod?.onDarkChanged();
    this.process?.onFaultsChanged();
    this.start();
  }

  private setState(state: State): void {
    const { tally } = this;
    // A number that is free may be another instance's by now.
    if (this.state === "gone") return;
    this.state = state;
    tally.hold(UP, Number(state === "up"));
    tally.hold(STARTING, Number(state === "starting"));
    tally.hold(DOWN, Number(state === "down"));
    tally.hold(IMPAIRED, Number(state === "up" && this.faults.any));
    if (state !== "gone") return;
    tally.hold(COST_PER_HOUR, 0);
    tally.hold(EJECTED, 0);
  }

  private noteRotation(): void {
    if (this.state === "gone") return;
    const isUnlisted = !this.listed && this.hasServed && !this.isRetiring;
    this.tally.hold(EJECTED, isUnlisted ? 1 : Math.min(1, this.ejectedBy / Math.max(1, this.service.proxies.size)));
  }
}
