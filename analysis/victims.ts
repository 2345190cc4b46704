import type { Cell } from "../sim/scenario/cells.js";
import { OUTSIDE, type Place, placesOf, victimsAmong } from "../sim/scenario/placement.js";
import { isInstanceFault, type Scenario, type ScenarioEvent } from "../sim/scenario/scenario.js";

/** An event, and what it strikes among the instances that exist at time 0. */
export interface EventVictims {
  /** The first cell in which the event is like this. */
  variant: string;
  case: string;
  event: ScenarioEvent;
  /** Empty for an event that is not aimed at instances. */
  victims: { service: string; instances: number[]; of: number; zones: string[] }[];
}

/** The first cell's events, then those of later cells that are new or strike other instances. */
export function victimsOf(cells: Cell[]): EventVictims[] {
  const distinct = new Map<string, EventVictims>();
  for (const { variant, case: inCase, scenario } of cells) {
    const places = Object.keys(scenario.services).map((service) => [service, placesOf(scenario, service)] as const);
    for (const event of scenario.events) {
      const victims = places.flatMap(([service, all]) => struck(scenario, event, service, all));
      const key = JSON.stringify([{ ...event, configs: null, changes: null }, victims]);
      if (!distinct.has(key)) distinct.set(key, { variant, case: inCase, event, victims });
    }
  }
  return [...distinct.values()];
}

function struck(scenario: Scenario, event: ScenarioEvent, service: string, all: Place[]): EventVictims["victims"] {
  const hit = isInstanceFault(event) ? victimsAmong(scenario, event, service, all) : [];
  if (hit.length === 0) return [];
  const zones = new Set(
    hit.flatMap(({ zone }) => (zone === OUTSIDE || scenario.zones.length === 1 ? [] : scenario.zones[zone])),
  );
  return [{ service, instances: hit.map(({ index }) => index), of: all.length, zones: [...zones] }];
}
