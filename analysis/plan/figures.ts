import type { RunResult } from "../../sim/metrics/run-result.js";
import { instancesMaxOf } from "../../sim/scenario/placement.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { backlogOf } from "../capacity/backlog.js";
import { connectionLimitOf, connectionsOf, poolsOf, writtenCountOf } from "../capacity/connections.js";
import type { Demand } from "../capacity/demand.js";
import { instancesIn } from "./ample.js";
import type { Counts } from "./pinned.js";
import type { ConnectionPlan, Plan, QueuePlan } from "./summary.js";

/** Without the noise of floating point, so that 6,000 times 1.4 reads 8400. */
export function tidy(value: number): number {
  return Number(value.toPrecision(9));
}

export function tidyOrNull(value: number): number | null {
  return Number.isFinite(value) ? tidy(value) : null;
}

type CountKey = "instances" | "instances_by_formula" | "instances_by_simulation" | "instances_after_failover";

/** One of the plan's counts, for the services that have it. */
export function countsBy(services: Plan["services"], key: CountKey): Counts {
  return new Map(
    Object.entries(services).flatMap(([name, { [key]: count }]) => (count === null ? [] : [[name, count]])),
  );
}

export function connectionPlansOf(scenario: Scenario, planned: Counts): Record<string, ConnectionPlan> {
  const all = poolsOf(scenario);
  const [writtenOf, mostOf] = [writtenCountOf.bind(null, scenario), instancesMaxOf.bind(null, scenario)];
  const plans = [...new Set(all.map(({ to }) => to))].map((to): [string, ConnectionPlan] => {
    const pools = all.filter((pool) => pool.to === to);
    const plan = {
      demand: connectionsOf(pools, writtenOf),
      demand_at_max: connectionsOf(pools, mostOf),
      demand_at_plan: connectionsOf(pools, (name) => instancesIn(scenario, planned, name)),
      limit: tidyOrNull(connectionLimitOf(scenario, to)),
      pools: pools.map(({ service, pool, size }) => {
        return { service, pool, size: tidy(size), instances: writtenOf(service), instances_max: mostOf(service) };
      }),
    };
    return [to, plan];
  });
  return Object.fromEntries(plans);
}

/** `run` is of the scenario as written. */
export function queuePlansOf(scenario: Scenario, demand: Demand, { metrics }: RunResult): Record<string, QueuePlan> {
  const plans = Object.entries(scenario.queues).flatMap(([name, { ttl }]): [string, QueuePlan][] => {
    const backlog = backlogOf(scenario, demand, name);
    if (!backlog) return [];
    const plan = {
      in_per_s: tidy(backlog.inPerS),
      out_per_s: tidy(backlog.outPerS),
      build_s: tidy(backlog.buildS),
      backlog: Math.round(backlog.messages),
      drain_s: tidyOrNull(backlog.drainS),
      wait_s: tidyOrNull(backlog.waitS),
      ttl_s: ttl === undefined ? null : ttl / 1000,
      expired: Math.round(backlog.expired),
      simulated: {
        backlog: metrics[`${name}.depth_max`],
        drain_s: metrics[`${name}.drain_s`],
        wait_s: metrics[`${name}.oldest_age_max_s`],
        expired: metrics[`${name}.expired`],
      },
    };
    return [[name, plan]];
  });
  return Object.fromEntries(plans);
}
