import type { ServiceConfig } from "../../scenario/schema/service.js";
import { Alarm } from "../alarm.js";
import type { Scope } from "../scope.js";
import type { Executor } from "./executor.js";
import type { Faults } from "./faults.js";
import type { Memory } from "./memory.js";

/** A cold start's straight fade is followed in this many steps, each at its midpoint. */
const COLD_STEPS = 100;

/** How fast a process works. Faults, a cold start, memory pressure and contention multiply. */
export class Pace {
  /** Whether the requests in progress matter to it. */
  readonly followsLoad: boolean;
  private readonly alpha: number;
  private readonly beta: number;
  private inProgress = 0;
  private coldSlowdown = 1;

  constructor(
    private readonly scope: Scope,
    private readonly config: ServiceConfig,
    private readonly faults: Faults,
    private readonly memory: Memory | null,
    private readonly executor: Executor,
  ) {
    this.alpha = config.contention?.alpha ?? 0;
    this.beta = config.contention?.beta ?? 0;
    this.followsLoad = config.contention !== undefined || config.memory?.pressure !== undefined;
  }

  startCold(): void {
    const { cold } = this.config;
    if (!cold) return;
    let step = 0;
    const fade = new Alarm(this.scope.run.clock, () => {
      this.coldSlowdown = 1 + (cold.slowdown - 1) * Math.max(0, 1 - (step + 0.5) / COLD_STEPS);
      if (step++ < COLD_STEPS) fade.setAfter(cold.for / COLD_STEPS);
      this.update();
    });
    fade.ring();
    this.scope.onClose(() => fade.cancel());
  }

  shiftLoad(by: number): void {
    this.inProgress += by;
    this.update();
  }

  update(): void {
    const others = Math.max(0, this.inProgress - 1);
    const contention = 1 + this.alpha * others + this.beta * this.inProgress * others;
    const slowdown = this.faults.slowdown * this.coldSlowdown * (this.memory?.slowdown ?? 1) * contention;
    this.executor.setSpeed(this.faults.isPaused ? 0 : 1 / slowdown);
  }
}
