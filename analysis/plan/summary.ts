import type { Limit } from "../capacity/limits.js";
import type { Head } from "../summary.js";

/** What `plan --json` prints and its `summary.json` holds. Add fields, and change none. A figure with no value is `null`. */
export interface Plan extends Head {
  variant: string;
  case: string;
  zones: string[];
  lose_zones: number;
  /** The zone losses that were injected, each in runs of its own. */
  faults: PlanFault[];
  /** Those that some client's requests reach while nothing fails. */
  services: Record<string, ServicePlan>;
  /** By the service that the pools connect to. */
  connections: Record<string, ConnectionPlan>;
  queues: Record<string, QueuePlan>;
  /** The objectives that no number of instances meets. */
  unreachable: { rule: string; message: string }[];
  /** How the simulation differs from the scenario as written. */
  method: string[];
}

export interface PlanFault {
  do: "blackhole" | "crash";
  zones: string[];
  from_s: number;
  /** Null if it lasts. */
  to_s: number | null;
}

/** Counts of instances leave backups out. */
export interface ServicePlan {
  peak_per_s: number;
  peak_at_s: number;
  retry_factor: number;
  retry_factor_source: "given" | "measured";
  /** The peak times the retry factor. */
  planned_per_s: number;
  /** The zones that it runs in; 0 outside them all. */
  zones: number;
  /** Of its instances, after the worst loss. At 0 the figures that divide by it are null. */
  surviving_share: number;
  /** What its fullest zone must be able to carry. */
  per_zone_per_s: number | null;
  total_per_s: number | null;
  /** Of one wholly busy instance; null if nothing limits it. */
  capacity_per_s: number | null;
  /** What its first group runs out of, tightest first. */
  limits: { kind: Limit["kind"]; name: string | null; supply: number; per_request: number; per_s: number }[];
  instances_as_written: number;
  autoscale_min: number | null;
  autoscale_max: number | null;
  instances_by_formula: number | null;
  /** Null without objectives, or if one is unreachable. */
  instances_by_simulation: number | null;
  /** If only the failover breaks the objectives: the fewest that meet them once the lost zones get no traffic. */
  instances_after_failover: number | null;
  /** The greatest of those three, unless that larger fleet breaks an objective: then the simulation's. */
  instances: number | null;
  cost_per_hour: number | null;
  /** Why the formula and the simulation differ. */
  difference: string;
  /** The capacity of `instances`, in instances and in requests a second. Null if nothing limits it, or below the formula's count. */
  headroom: Headroom | null;
  headroom_per_s: Headroom | null;
}

/** Each part comes on top of the ones before it. */
export interface Headroom {
  /** The quietest steady load. */
  baseline: number;
  /** From there to the peak. */
  traffic: number;
  retry: number;
  /** What the lost zones take with them. */
  failure: number;
  /** The rest: what keeps queues short, covers the scenario's other events, and rounds up to whole instances. */
  operational: number;
}

export interface ConnectionPlan {
  /** Of full pools, on the instances as written and those that `scale` events add. */
  demand: number;
  /** On the most instances that the autoscaler can bring too. */
  demand_at_max: number;
  /** On the instances of this plan. */
  demand_at_plan: number;
  /** As written; null without `max_connections`. */
  limit: number | null;
  pools: { service: string; pool: string; size: number; instances: number; instances_max: number }[];
}

/** For the scenario as written, with no zone taken away. */
export interface QueuePlan {
  in_per_s: number;
  out_per_s: number;
  build_s: number;
  /** By formula, if nothing expired; so are `drain_s` and `wait_s`, which are null if it never drains. */
  backlog: number;
  drain_s: number | null;
  wait_s: number | null;
  ttl_s: number | null;
  expired: number;
  /** The scenario's first run. */
  simulated: { backlog: number | null; drain_s: number | null; wait_s: number | null; expired: number | null };
}
