import { eventsOf } from "../../sim/scenario/events-by-kind.js";
import { instanceCountOf } from "../../sim/scenario/placement.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { sum } from "./arithmetic.js";

/** One pool, on all instances of the service that has it. */
export interface PoolDemand {
  service: string;
  pool: string;
  to: string;
  /** Connections of the average instance when the pool is full, and when it is idle. */
  size: number;
  idle: number;
}

export function poolsOf(scenario: Scenario): PoolDemand[] {
  return Object.entries(scenario.services).flatMap(([name, service]) => {
    const pools = new Map<string, PoolDemand>();
    const instances = instanceCountOf(service);
    for (const { count, config } of service.groups) {
      const share = instances === 0 ? 1 / service.groups.length : count / instances;
      for (const [pool, { to, size, min_idle = size }] of Object.entries(config.pools ?? {})) {
        const demand = pools.get(`${pool}\n${to}`) ?? { service: name, pool, to, size: 0, idle: 0 };
        demand.size += share * size;
        demand.idle += share * Math.min(size, min_idle);
        pools.set(`${pool}\n${to}`, demand);
      }
    }
    return [...pools.values()];
  });
}

/** The connections that `pools` open when full, given each service's number of instances. */
export function connectionsOf(pools: PoolDemand[], countOf: (service: string) => number): number {
  return Math.round(sum(pools.map(({ service, size }) => size * countOf(service))));
}

/** What a service's instances accept between them, as written; infinite without `max_connections`. */
export function connectionLimitOf(scenario: Scenario, name: string): number {
  const { groups } = scenario.services[name];
  return sum(groups.map(({ count, config }) => (count === 0 ? 0 : count * (config.max_connections ?? Infinity))));
}

/** The most instances that a service has by `instances` and its `scale` events, within its autoscaler's bounds. */
export function writtenCountOf(scenario: Scenario, name: string): number {
  const service = scenario.services[name];
  const scaled = eventsOf(scenario, "scale", name).map(({ to }) => to);
  const { min = 0, max = Infinity } = service.autoscale ?? {};
  return Math.min(Math.max(instanceCountOf(service), min, ...scaled), max);
}
