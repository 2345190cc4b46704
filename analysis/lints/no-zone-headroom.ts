import { placesOf } from "../../sim/scenario/placement.js";
import { exceeds, roundUp } from "../capacity/arithmetic.js";
import { countsByZone, placesWith, primariesMaxOf, scheduledCountOf, settledCountOf } from "../capacity/fleet.js";
import { formatNumber, plural } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

export function* noZoneHeadroom({ scenario, demand }: Subject): Iterable<Warning> {
  const zones = scenario.zones.length;
  if (zones < 2) return;
  for (const [name, { peak, yields }] of demand.services) {
    const { service } = peak;
    // A service that cannot carry the peak with every zone up has its own warning.
    if (peak.perS === 0 || (!yields && exceeds(peak.need, primariesMaxOf(scenario, name)))) continue;
    const scheduled = scheduledCountOf(scenario, name)(peak.spans[peak.spans.length - 1][1] - 1);
    const primaries = Math.max(scheduled, service.autoscale ? settledCountOf(service, service.autoscale, peak) : 0);
    const places = primaries > 0 ? placesWith(scenario, name, primaries) : placesOf(scenario, name);
    const counts = countsByZone(scenario, places);
    const lost = Math.max(...counts);
    const left = places.length - lost;
    if (lost === 0 || (left > 0 && (yields || !exceeds(peak.need, left)))) continue;
    const zone = scenario.zones[counts.indexOf(lost)];
    const perZone = Math.max(1, roundUp(peak.need / (zones - 1)));
    const remedy = `Run at least ${formatNumber(perZone * zones)}, ${formatNumber(perZone)} in each zone`;
    yield {
      path: ["services", name, service.autoscale ? "autoscale" : "instances"],
      message:
        left === 0
          ? `All of "${name}" is in zone "${zone}", so the loss of that zone leaves 0 instances. ${remedy}, or set ` +
            "`zone: none` if it is a managed service that fails over by itself."
          : `"${name}" has no headroom for the loss of a zone. Without zone "${zone}", ${plural(left, "instance")} of ` +
            `${formatNumber(places.length)} can carry ${formatNumber(left * peak.capacityPerS)}/s, and the peak is ` +
            `${formatNumber(peak.perS)}/s. ${remedy}; \`plan\` adds what retries and the objectives need.`,
    };
  }
}
