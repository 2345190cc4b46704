import type { Scenario } from "../../sim/scenario/scenario.js";
import { roundUp } from "../capacity/arithmetic.js";
import { connectionLimitOf, connectionsOf, poolsOf } from "../capacity/connections.js";
import type { Demand } from "../capacity/demand.js";
import { backupCountOf, primaryCountOf } from "../capacity/fleet.js";
import { primariesOf } from "../capacity/flows.js";
import type { Counts } from "./pinned.js";
import { worksheetOf } from "./worksheet.js";

/** Multiples of the formula's answer. The last leaves instances nearly idle while nothing goes wrong. */
const GENEROSITY = [1.5, 4, 16];
/** A flush, a slow-down or a burst can need far more than the calm peak does, so one last fleet is larger still. */
const LAST_RESORT = 128;
const LAST_RESORT_INSTANCES_MAX = 1000;

/** All of a service's instances, given its primary ones in `counts` or else as written. */
export function instancesIn(scenario: Scenario, counts: Counts, name: string): number {
  const service = scenario.services[name];
  return (counts.get(name) ?? primaryCountOf(service)) + backupCountOf(service);
}

/** Where a search begins and ends. The formula is taken without retries, which seldom all land on the survivors. */
export function searchBoundsOf(
  scenario: Scenario,
  demand: Demand,
  loseZones: number,
): { least: Counts; guess: Counts; ample: Counts[] } {
  const rows = [...demand.services].map(([name, own]) => {
    const service = scenario.services[name];
    const sheet = worksheetOf(scenario, name, own, 1, loseZones);
    const need = own.peak.need / (sheet.survivingShare || 1);
    const least = primariesOf(service).length;
    const guess = Math.max(least, sheet.survivingShare > 0 ? sheet.instances : roundUp(need));
    // More of a database would raise its connection limit, and hide the very thing that pools run into.
    const isDatabase = sheet.zones === 0 && service.max_connections !== undefined;
    const floorAt = (times: number): number => (isDatabase ? 0 : Math.max(1, sheet.zones) * Math.ceil(times / 2));
    const written = sheet.zones === 0 ? primaryCountOf(service) : 0;
    const ampleAt = (times: number): number => Math.max(guess, written, floorAt(times), roundUp(need * times));
    return { name, least, guess, ampleAt, written: Math.max(least, primaryCountOf(service)) };
  });
  const countsBy = (countOf: (row: (typeof rows)[number]) => number): Counts =>
    new Map(rows.map((row) => [row.name, countOf(row)]));
  const [least, guess] = [countsBy((row) => row.least), countsBy((row) => row.guess)];
  const generous = GENEROSITY.map((times) => countsBy((row) => row.ampleAt(times)));
  // Pools that open on demand may never fill, so a fleet too large for the connections still gets its turn.
  const fleets = [
    ...generous.map((counts) => withinConnections(scenario, counts, least, guess)),
    ...generous,
    countsBy(({ ampleAt }) =>
      Math.max(ampleAt(GENEROSITY[2]), Math.min(ampleAt(LAST_RESORT), LAST_RESORT_INSTANCES_MAX)),
    ),
    guess,
    countsBy((row) => row.written),
  ];
  return { least, guess, ample: [...new Map(fleets.map((counts) => [[...counts.values()].join(), counts])).values()] };
}

/** Takes instances from the services that are furthest above the formula, until their full pools fit. */
function withinConnections(scenario: Scenario, generous: Counts, least: Counts, guess: Counts): Counts {
  const counts = new Map(generous);
  const countOf = (name: string): number => instancesIn(scenario, counts, name);
  const all = poolsOf(scenario);
  for (const to of new Set(all.map((pool) => pool.to))) {
    const pools = all.filter((pool) => pool.to === to);
    const limit = (connectionLimitOf(scenario, to) * countOf(to)) / instancesIn(scenario, new Map(), to);
    const excessOf = (name: string): number => (counts.get(name) as number) / (guess.get(name) as number);
    while (connectionsOf(pools, countOf) > limit) {
      const shrinkable = pools
        .map(({ service }) => service)
        .filter((name) => (counts.get(name) ?? 0) > (least.get(name) ?? 0));
      const [name] = shrinkable.sort((a, b) => excessOf(b) - excessOf(a));
      if (name === undefined) break;
      counts.set(name, (counts.get(name) as number) - 1);
    }
  }
  return counts;
}
