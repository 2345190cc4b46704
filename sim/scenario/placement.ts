import { eventsOf } from "./events-by-kind.js";
import type { InstanceFault, Scenario, Service } from "./scenario.js";

/** An instance as events see it. `zone` is an index into the scenario's `zones`, or `OUTSIDE`. */
export interface Place {
  index: number;
  zone: number;
  /** An index into the service's `groups`. */
  group: number;
}

export const OUTSIDE = -1;

/** The zones that a group's instances may be put in. */
export function zonesOf(scenario: Scenario, service: Service, group: number): number[] {
  const fixed = service.groups[group].zone ?? service.zone;
  return fixed === undefined ? scenario.zones.map((_, zone) => zone) : [scenario.zones.indexOf(fixed)];
}

/** The first of `zones` that has the fewest instances. */
function emptiest(zones: number[], countByZone: number[]): number {
  return zones.reduce((best, zone) => ((countByZone[zone] ?? 0) < (countByZone[best] ?? 0) ? zone : best));
}

/** Where a service's instances are at time 0. */
export function placesOf(scenario: Scenario, name: string): Place[] {
  const service = scenario.services[name];
  const countByZone = scenario.zones.map(() => 0);
  const places: Place[] = [];
  for (const [group, { count }] of service.groups.entries()) {
    const zones = zonesOf(scenario, service, group);
    for (let made = 0; made < count; made++) {
      const zone = emptiest(zones, countByZone);
      if (zone !== OUTSIDE) countByZone[zone]++;
      places.push({ index: places.length, zone, group });
    }
  }
  return places;
}

/** Those of a service's instances that a fault strikes. `places` is in order of number. */
export function victimsAmong<T extends Place>(
  scenario: Scenario,
  fault: InstanceFault,
  service: string,
  places: T[],
): T[] {
  if (fault.service !== undefined && fault.service !== service) return [];
  const matching = places.filter(
    ({ index, zone, group }) =>
      (fault.zone?.includes(scenario.zones[zone]) ?? true) &&
      (fault.instance?.includes(index) ?? true) &&
      (fault.group === undefined || fault.group === scenario.services[service].groups[group].name),
  );
  return matching.slice(0, Math.ceil((fault.share ?? 1) * matching.length - 1e-9));
}

/** The most instances that a service can have at once, a rolling update's surge aside. */
export function instancesMaxOf(scenario: Scenario, name: string): number {
  const service = scenario.services[name];
  const later = [
    ...eventsOf(scenario, "scale", name).map(({ to }) => to),
    ...eventsOf(scenario, "set")
      .flatMap(({ changes }) => changes)
      .filter(({ path }) => path.join("\n") === `services\n${name}\nautoscale\nmax`)
      .map(({ value }) => Number(value)),
  ];
  return Math.max(instanceCountOf(service), service.autoscale?.max ?? 0, ...later);
}

export function instanceCountOf(service: Service): number {
  return service.groups.reduce((sum, group) => sum + group.count, 0);
}
