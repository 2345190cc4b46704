import { UserError } from "../../sim/kernel/errors.js";
import { isInstanceFault, type Scenario, type ScenarioEvent } from "../../sim/scenario/scenario.js";
import { NO_ZONE } from "../../sim/scenario/schema/references.js";
import { greatest, sum } from "../capacity/arithmetic.js";
import type { Demand } from "../capacity/demand.js";
import { countsByZone, placesWith, primaryCountOf } from "../capacity/fleet.js";
import { primariesOf } from "../capacity/flows.js";
import { endOfMs, timedEventsOf } from "../capacity/stretches.js";
import { plural } from "../report/format.js";

/** A fault that takes whole zones away. With no `zones` it only marks the time of the peak. */
export interface Loss {
  do: "blackhole" | "crash";
  zones: string[];
  fromMs: number;
  /** Infinite if it lasts. */
  toMs: number;
}

/** With more choices of zones than this, only the fullest zones are taken away. */
const CHOICES_MAX = 10;
/** A peak at the very end still leaves this share of the counted time to the fault. */
const FAULT_SHARE_MIN = 0.25;

export function zonesToLose({ zones }: Scenario, asked: number | undefined): number {
  const count = asked ?? Math.min(1, zones.length - 1);
  if (Number.isInteger(count) && count >= 0 && count < zones.length) return count;
  const allowed = zones.length === 1 ? "0. Add `zones: [a, b, c]` to plan for a loss" : `from 0 to ${zones.length - 1}`;
  throw new UserError(
    `--lose-zones ${count}: the scenario has ${plural(zones.length, "zone")} and one must survive, so it must be ${allowed}.`,
  );
}

/** The plan's own loss stands in for these events; on top of them it would take more zones than were asked for. */
export function isZoneLoss(event: ScenarioEvent): boolean {
  if (event.do !== "crash" && event.do !== "blackhole") return false;
  return event.zone !== undefined && !event.instance && event.group === undefined && (event.share ?? 1) === 1;
}

/** The share of a service's primary instances in each zone. What is left of 1 is outside them all. */
export function zoneSharesOf(scenario: Scenario, name: string): number[] {
  const service = scenario.services[name];
  if (primariesOf(service).every((group) => (group.zone ?? service.zone) === undefined))
    return scenario.zones.map(() => 1 / scenario.zones.length);
  const places = placesWith(scenario, name, Math.max(1, primaryCountOf(service))).filter(
    ({ group }) => !service.groups[group].backup,
  );
  return countsByZone(scenario, places).map((count) => count / places.length);
}

/** Every fault that the instances must come through. */
export function lossesOf(scenario: Scenario, demand: Demand, count: number): Loss[] {
  const own = scenario.events.filter(isZoneLoss);
  const kind = own.length > 0 && own.every((event) => event.do === "crash") ? "crash" : "blackhole";
  const timings = timingsOf(scenario, demand);
  return zoneChoicesOf(scenario, [...demand.services.keys()], count).flatMap((zones) =>
    timings.slice(0, count === 0 ? 1 : undefined).map((timing): Loss => ({ do: kind, zones, ...timing })),
  );
}

function zoneChoicesOf(scenario: Scenario, services: string[], count: number): string[][] {
  const { zones } = scenario;
  const pinned = [
    ...Object.values(scenario.clients).map((client) => client.zone),
    ...Object.values(scenario.services).flatMap((service) => service.groups.map((group) => group.zone ?? service.zone)),
  ];
  const favours = (event: ScenarioEvent): boolean =>
    event.do === "partition" || (isInstanceFault(event) && !isZoneLoss(event) && event.zone !== undefined);
  // Instances are dealt from the first zone on, so among zones that are alike the first are never the emptier.
  if (pinned.every((zone) => zone === undefined || zone === NO_ZONE) && !scenario.events.some(favours))
    return [zones.slice(0, count)];
  let choiceCount = 1;
  for (let taken = 0; taken < count; taken++) choiceCount *= (zones.length - taken) / (taken + 1);
  if (Math.round(choiceCount) <= CHOICES_MAX) return combinations(zones, count);
  const shares = services.map((name) => zoneSharesOf(scenario, name));
  const fullness = (zone: string): number => sum(shares.map((own) => own[zones.indexOf(zone)]));
  return [zones.toSorted((a, b) => fullness(b) - fullness(a)).slice(0, count)];
}

function combinations(items: string[], count: number): string[][] {
  if (count === 0) return [[]];
  return items
    .slice(0, items.length - count + 1)
    .flatMap((item, at) => combinations(items.slice(at + 1), count - 1).map((rest) => [item, ...rest]));
}

/** At the peak of the service that needs most; and once more, from their first peak on, for services that this misses. */
function timingsOf(scenario: Scenario, demand: Demand): Pick<Loss, "fromMs" | "toMs">[] {
  const { warmup, duration } = scenario;
  const peaks = [...demand.services.values()].map(({ peak }) => peak);
  const lastingFrom = (atMs: number): Pick<Loss, "fromMs" | "toMs"> => ({
    fromMs: Math.min(atMs, duration - FAULT_SHARE_MIN * (duration - warmup)),
    toMs: Infinity,
  });
  if (peaks.length === 0) return [lastingFrom(warmup)];
  type Peak = (typeof peaks)[number];
  const meets = ({ fromMs, toMs }: Pick<Loss, "fromMs" | "toMs">, peak: Peak): boolean =>
    peak.spans.some(([startMs, endMs]) => startMs < toMs && (fromMs < endMs || fromMs === startMs));
  const main = greatest(peaks, (peak) => (peaks.some(({ need }) => need > 0) ? peak.need : peak.perS));
  const written = timedEventsOf(scenario)
    .filter(isZoneLoss)
    .map((event) => ({ fromMs: event.at, toMs: endOfMs(event) }))
    .find((timing) => timing.fromMs < duration && meets(timing, main));
  const first = written ?? lastingFrom(main.atMs);
  const missed = peaks.filter((peak) => peak.need > 0 && !meets(first, peak));
  return missed.length === 0 ? [first] : [first, lastingFrom(Math.min(...missed.map(({ atMs }) => atMs)))];
}
