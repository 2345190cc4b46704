import { instanceCountOf, OUTSIDE, type Place, zonesOf } from "../../scenario/placement.js";
import type { Scenario, Service } from "../../scenario/scenario.js";
import type { Instance } from "../instance/instance.js";

/** Where `count` more instances go, beside `present`: each to the zone with the fewest, and to no zone that is `lost` if there is a choice. */
export function placeMore(
  scenario: Scenario,
  service: Service,
  present: Place[],
  count: number,
  lost: Set<number>,
): Omit<Place, "index">[] {
  const inZone = countBy(present, "zone");
  const inGroup = countBy(present, "group");
  const keepsGroups = present.length + count >= instanceCountOf(service);
  const options = service.groups.flatMap((_, group) =>
    zonesOf(scenario, service, group).map((zone) => ({ zone, group })),
  );
  const costOf = ({ zone, group }: Omit<Place, "index">): number[] => {
    const written = service.groups[group];
    const has = inGroup.get(group) ?? 0;
    // A replacement keeps its group's place. Growth goes to the primaries, in the proportions that they were written in.
    const isMissing = keepsGroups && has < written.count;
    return [
      Number(lost.has(zone)),
      Number(!isMissing),
      Number(written.backup),
      inZone.get(zone) ?? 0,
      has / (written.count || 1e-9),
    ];
  };
  return Array.from({ length: count }, () => {
    const best = options.reduce((least, option) => (compare(costOf(option), costOf(least)) < 0 ? option : least));
    inZone.set(best.zone, (inZone.get(best.zone) ?? 0) + 1);
    inGroup.set(best.group, (inGroup.get(best.group) ?? 0) + 1);
    return best;
  });
}

/** The `count` instances to remove first: unready ones, then from the fullest zone, newest first; backups last. */
export function pickSurplus(instances: Instance[], count: number): Instance[] {
  const seen = new Map<number, number>();
  const ranked = instances.map((instance) => {
    const zone = instance.backup ? OUTSIDE - 1 : instance.zone;
    const depth = (seen.get(zone) ?? 0) + Number(instance.isReady);
    seen.set(zone, depth);
    return { instance, cost: [Number(instance.isReady), Number(instance.backup), -depth, -instance.index] };
  });
  return ranked
    .sort((a, b) => compare(a.cost, b.cost))
    .slice(0, count)
    .map(({ instance }) => instance);
}

function countBy(places: Place[], key: "zone" | "group"): Map<number, number> {
  const counts = new Map<number, number>();
  for (const place of places) counts.set(place[key], (counts.get(place[key]) ?? 0) + 1);
  return counts;
}

function compare(a: number[], b: number[]): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : a[at] - b[at];
}
