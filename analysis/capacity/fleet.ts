import { withValueAt } from "../../sim/scenario/paths.js";
import { instancesMaxOf, OUTSIDE, type Place, placesOf } from "../../sim/scenario/placement.js";
import type { Scenario, Service } from "../../sim/scenario/scenario.js";
import type { AutoscaleConfig } from "../../sim/scenario/schema/kubernetes.js";
import type { ServiceConfig } from "../../sim/scenario/schema/service.js";
import { greatest, mean, roundUp, sum } from "./arithmetic.js";
import { primariesOf } from "./flows.js";
import type { Load } from "./loads.js";
import { endOfMs, timedEventsOf } from "./stretches.js";

/** Backups aside. */
export function primaryCountOf(service: Service): number {
  return sum(primariesOf(service).map(({ count }) => count));
}

export function backupCountOf({ groups }: Service): number {
  return sum(groups.map(({ backup, count }) => (backup ? count : 0)));
}

/** The most primary instances that the autoscaler and the events can bring. */
export function primariesMaxOf(scenario: Scenario, name: string): number {
  return instancesMaxOf(scenario, name) - backupCountOf(scenario.services[name]);
}

/** Start-up steps are counted without their calls. */
export function startupMsOf({ startup }: ServiceConfig): number {
  if (!Array.isArray(startup)) return mean(startup);
  return sum(startup.map(({ cpu, wait, chance, repeat }) => chance * mean(repeat) * mean(cpu ?? wait ?? NO_TIME)));
}

const NO_TIME = { kind: "constant", value: 0 } as const;

/** The serving primary instances over time, by `instances` and the `scale` events alone. */
export function scheduledCountOf(scenario: Scenario, name: string): (atMs: number) => number {
  const service = scenario.services[name];
  const scalings = timedEventsOf(scenario).flatMap((event) =>
    event.do === "scale" && event.service === name ? [event] : [],
  );
  const askedAt = (atMs: number): number => {
    const latest = scalings.findLast((event) => event.at <= atMs && atMs < endOfMs(event));
    return latest ? Math.max(0, latest.to - backupCountOf(service)) : primaryCountOf(service);
  };
  const startupMs = startupMsOf(service);
  return (atMs) => Math.min(askedAt(atMs), askedAt(atMs - startupMs));
}

/** The HPA's target for CPU, which is 80% if it names no target at all. */
export function cpuTargetOf({ cpu, memory, busy, backlog }: AutoscaleConfig): number | undefined {
  return (memory ?? busy ?? backlog) === undefined ? (cpu ?? 0.8) : cpu;
}

/** Where the autoscaler settles under a steady load. Memory and backlog follow no formula, so they give its maximum. */
export function settledCountOf(service: Service, autoscale: AutoscaleConfig, load: Load): number {
  if (autoscale.memory || autoscale.backlog) return autoscale.max;
  const cpuTarget = cpuTargetOf(autoscale);
  const wanted = Math.max(
    cpuTarget ? (load.perS * load.cpuMs) / 1000 / (service.cpu_request ?? service.cores) / cpuTarget : 0,
    autoscale.busy ? (load.perS * load.holdMs) / 1000 / (service.workers as number) / autoscale.busy : 0,
  );
  return Math.min(Math.max(roundUp(wanted), autoscale.min), autoscale.max);
}

/**
 * The count of each group when a service has `primaries` primary instances: in the proportions as written, with at
 * least one in each group that had any. Backups stay as they are.
 */
export function groupCountsOf(service: Service, primaries: number): number[] {
  const sized = primariesOf(service).map((group) => ({ group, count: 1 }));
  for (let dealt = sized.length; dealt < primaries; dealt++)
    greatest(sized, ({ group, count }) => group.count / (count + 0.5)).count++;
  return service.groups.map((group) => sized.find((entry) => entry.group === group)?.count ?? group.count);
}

/** Where the instances are when a service has `primaries` primary ones. */
export function placesWith(scenario: Scenario, name: string, primaries: number): Place[] {
  const service = scenario.services[name];
  const groups = groupCountsOf(service, primaries).map((count, index) => ({ ...service.groups[index], count }));
  return placesOf(withValueAt(scenario, ["services", name, "groups"], groups), name);
}

/** How many of `places` each zone has, in the scenario's order. */
export function countsByZone(scenario: Scenario, places: Place[]): number[] {
  const counts = scenario.zones.map(() => 0);
  for (const { zone } of places) if (zone !== OUTSIDE) counts[zone]++;
  return counts;
}
