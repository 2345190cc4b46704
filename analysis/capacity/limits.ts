import type { Group, Service } from "../../sim/scenario/scenario.js";
import type { ServiceConfig } from "../../sim/scenario/schema/service.js";
import { mean, sum } from "./arithmetic.js";
import type { Cost } from "./costs.js";

/** One client's requests to one endpoint of an instance. */
export interface Part {
  endpoint: string | null;
  /** Of all the service's requests. */
  share: number;
  size: number;
  cost: Cost;
}

/** Something that an instance runs out of. It carries `supply / perRequest` requests a second. */
export interface Limit {
  kind: "cores" | "workers" | "pool" | "memory" | "max_conns" | "rate_limit" | "contention";
  /** The pool, or the endpoint that has its own limit. */
  name: string | null;
  /** Cores, workers, connections, bytes, or requests a second. */
  supply: number;
  /** What the average request takes, times the seconds for which it takes it. */
  perRequest: number;
  perS: number;
  takenBy(part: Part): number;
}

export function averageOf(parts: Part[], amountOf: (part: Part) => number): number {
  return sum(parts.map((part) => part.share * amountOf(part)));
}

/** What bounds the throughput of an instance of `group`, tightest first. Empty if nothing does. */
export function limitsOf({ proxy }: Service, group: Group, parts: Part[]): Limit[] {
  const { config } = group;
  const limits: Limit[] = [];
  const add = (
    kind: Limit["kind"],
    name: string | null,
    supply: number | undefined,
    takenBy: Limit["takenBy"],
  ): void => {
    const perRequest = supply === undefined ? 0 : averageOf(parts, takenBy);
    if (supply && perRequest > 0) limits.push({ kind, name, supply, perRequest, perS: supply / perRequest, takenBy });
  };
  const heldS = ({ cost }: Part): number => cost.holdMs / 1000;
  add("cores", null, config.cores, ({ cost }) => cost.cpuMs / 1000);
  for (const [name, work] of [[null, config] as const, ...Object.entries(config.endpoints ?? {})]) {
    const counted = (part: Part): number => (name === null || part.endpoint === name ? 1 : 0);
    add("workers", name, work.workers, (part) => counted(part) * heldS(part));
    if (work.rate_limit?.per === "all") add("rate_limit", name, work.rate_limit.rate, counted);
  }
  for (const [name, { size }] of Object.entries(config.pools ?? {}))
    add("pool", name, size, ({ cost }) => (cost.poolMs.get(name) ?? 0) / 1000);
  const { memory } = config;
  if (memory?.limit !== undefined)
    add("memory", null, memory.limit - memory.base, (part) => mean(memory.per_request) * part.size * heldS(part));
  if (proxy.count !== "per_caller")
    add("max_conns", null, (group.max_conns ?? proxy.max_conns ?? 0) * proxy.count, heldS);
  add("contention", null, contendedPerS(config, parts), () => 1);
  return limits.sort((a, b) => a.perS - b.perS);
}

/** The top of the Universal Scalability Law's curve, within the workers. */
function contendedPerS({ contention, workers = 1e6, cores }: ServiceConfig, parts: Part[]): number | undefined {
  const [cpuMs, waitMs, holdMs] = (["cpuMs", "waitMs", "holdMs"] as const).map((key) =>
    averageOf(parts, ({ cost }) => cost[key]),
  );
  if (!contention || cpuMs + waitMs === 0) return undefined;
  const perSWith = (n: number): number => {
    const extra = contention.alpha * (n - 1) + contention.beta * n * (n - 1);
    return 1000 * Math.min(n / (holdMs + extra * (cpuMs + waitMs)), cores / (cpuMs * (1 + extra)));
  };
  let bestPerS = perSWith(workers);
  for (let n = 1; n < workers; n = Math.ceil(n * 1.05)) bestPerS = Math.max(bestPerS, perSWith(n));
  return bestPerS;
}

/** Finishes "limited by ...". */
export function describeLimit({ kind, name }: Pick<Limit, "kind" | "name">): string {
  if (kind === "pool") return `the pool "${name}"`;
  const what = kind === "rate_limit" ? "rate limit" : kind;
  return name === null ? `its ${what}` : `the ${what} of "${name}"`;
}
