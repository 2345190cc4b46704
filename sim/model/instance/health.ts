import { CPU } from "../../metrics/server-figures.js";
import type { ServiceConfig } from "../../scenario/schema/service.js";
import type { Process } from "./process.js";

/** CPU use means nothing over an instant, so probes that come closer together than this share a reading. */
const CPU_WINDOW_MIN_MS = 1000;

/** What a process tells a probe of itself. */
export class Health {
  private cpuShare = 0;
  private cpuReadMs: number;
  private cpuUsedMs: number;

  constructor(
    private readonly process: Process,
    private readonly config: ServiceConfig,
  ) {
    this.cpuReadMs = process.scope.run.clock.nowMs;
    this.cpuUsedMs = process.tally.total(CPU);
  }

  isGood(): boolean {
    const { memory_above = Infinity, cpu_above, queue_above = Infinity } = this.config.health ?? {};
    const { memory, admission } = this.process;
    const isHot = cpu_above !== undefined && this.readCpuShare() > cpu_above;
    return !isHot && (memory?.share ?? 0) <= memory_above && admission.waiting <= queue_above;
  }

  private readCpuShare(): number {
    const { nowMs } = this.process.scope.run.clock;
    if (nowMs - this.cpuReadMs < CPU_WINDOW_MIN_MS - 1e-6) return this.cpuShare;
    const usedMs = this.process.tally.total(CPU);
    this.cpuShare = Math.min(1, (usedMs - this.cpuUsedMs) / (nowMs - this.cpuReadMs) / this.config.cores);
    this.cpuReadMs = nowMs;
    this.cpuUsedMs = usedMs;
    return this.cpuShare;
  }
}
