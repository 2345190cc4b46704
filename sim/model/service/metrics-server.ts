import { BUSY, CPU } from "../../metrics/server-figures.js";
import type { PodSample } from "../../policies/autoscale/proposal.js";
import type { Instance } from "../instance/instance.js";

export type Resource = "cpu" | "memory" | "busy";

/** metrics-server gives no rate for a container younger than this at its first scrape. */
const FIRST_WINDOW_MIN_MS = 10_000;
// The HPA controller's own settings.
const CPU_INITIALISATION_MS = 300_000;
const INITIAL_READINESS_MS = 30_000;

interface Scrape {
  /** The life that it belongs to. */
  startedMs: number;
  atMs: number;
  cpuMs: number;
  busyMs: number;
  /** Null until there are two scrapes to take a rate between. */
  usage: (Record<Resource, number> & { sinceMs: number }) | null;
}

/** What the autoscaler can know of instances: their last scrapes, and not their present state. */
export class MetricsServer {
  private scrapes = new Map<Instance, Scrape>();

  constructor(private readonly resolutionMs: number) {}

  scrape(instances: Iterable<Instance>, nowMs: number): void {
    const before = this.scrapes;
    this.scrapes = new Map();
    for (const instance of instances) {
      if (instance.state === "down") continue;
      const { startedMs, tally } = instance;
      const known = before.get(instance);
      const last = known?.startedMs === startedMs ? known : { atMs: Math.max(startedMs, 0), ...instance.usedAtStart };
      const scrape: Scrape = {
        startedMs,
        atMs: nowMs,
        cpuMs: tally.total(CPU),
        busyMs: tally.total(BUSY),
        usage: null,
      };
      const windowMs = nowMs - last.atMs;
      if (windowMs >= Math.min(FIRST_WINDOW_MIN_MS, this.resolutionMs) - 1e-6) {
        const memory = instance.serving?.memory?.usedBytes ?? instance.config.memory?.base ?? 0;
        scrape.usage = {
          cpu: (scrape.cpuMs - last.cpuMs) / windowMs,
          busy: (scrape.busyMs - last.busyMs) / windowMs,
          memory,
          sinceMs: last.atMs,
        };
      }
      this.scrapes.set(instance, scrape);
    }
  }

  sampleOf(instance: Instance, resource: Resource, nowMs: number): PodSample {
    const { config } = instance;
    const requests = {
      cpu: config.cpu_request ?? config.cores,
      memory: config.memory?.request ?? config.memory?.limit,
      busy: config.workers,
    };
    const request = Math.round(1000 * (requests[resource] ?? 0));
    const scrape = this.scrapes.get(instance);
    const usage = scrape?.startedMs === instance.startedMs ? scrape.usage : null;
    // A pod that has never served stands for one that is Pending.
    if (!instance.hasServed) return { state: "unready", usage: 0, request };
    if (!usage) return { state: "missing", usage: 0, request };
    const isWarmingUp = resource === "cpu" && isCpuUntrusted(instance, usage.sinceMs, nowMs);
    return { state: isWarmingUp ? "unready" : "counted", usage: Math.round(1000 * usage[resource]), request };
  }
}

/** The HPA sets aside the CPU of a young pod unless all of the sample is from after it became ready. An old pod that lost readiness counts. */
function isCpuUntrusted(
  { isReady, startedMs, readyChangedMs }: Instance,
  sampledSinceMs: number,
  nowMs: number,
): boolean {
  if (nowMs - startedMs < CPU_INITIALISATION_MS) return !isReady || sampledSinceMs < readyChangedMs;
  return !isReady && readyChangedMs < startedMs + INITIAL_READINESS_MS;
}
