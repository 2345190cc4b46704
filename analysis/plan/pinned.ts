import type { Cell } from "../../sim/scenario/cells.js";
import { allSteps } from "../../sim/scenario/graph.js";
import { parseScenario } from "../../sim/scenario/parse.js";
import { type Document, locate, type Values, valueAt, withValueAt } from "../../sim/scenario/paths.js";
import { placesOf } from "../../sim/scenario/placement.js";
import type { Scenario, ScenarioEvent, Window } from "../../sim/scenario/scenario.js";
import { formatTime } from "../../sim/scenario/units.js";
import { groupCountsOf } from "../capacity/fleet.js";
import { isZoneLoss, type Loss } from "./loss.js";

/** Primary instances, by service. */
export type Counts = Map<string, number>;

export type Source = Pick<Cell, "document" | "scenario">;

/** A group of steps has metrics only if it has a name, and its retries have to be measured. */
export function withRetriesNamed(source: Source): Source {
  let { document } = source;
  for (const [name, service] of Object.entries(source.scenario.services)) {
    for (const [index, { step, path, serves }] of allSteps(service, ["services", name]).entries()) {
      if (serves && (step.retry ?? step.hedge) && (step.name ?? step.call) === undefined)
        document = withValueAt(document, [...path, "name"], `retried-step-${index}`);
    }
  }
  return document === source.document ? source : { document, scenario: parseScenario(document) };
}

/** The scenario with these counts from start to end, and with `loss` in place of its own zone losses. */
export function pinnedDocument({ document, scenario }: Source, counts: Counts, loss: Loss): Document {
  let pinned = document;
  for (const [name, count] of counts) {
    const at = ["services", name, "instances"];
    const written = valueAt(document, at);
    const byGroup = groupCountsOf(scenario.services[name], count);
    const hasGroups = Array.isArray(written) && written.length > 0;
    pinned = withValueAt(
      pinned,
      at,
      hasGroups ? written.map((one, group) => ({ ...one, count: byGroup[group] })) : count,
    );
    pinned = withValueAt(pinned, ["services", name, "autoscale"], null);
  }
  const kept = scenario.events.map((event, index) => keptOf(document, event, index, counts));
  const slo = scenario.slo.map(({ text, during, window }) => {
    const index = during && "event" in during ? scenario.events.findIndex(({ name }) => name === during.event) : -1;
    if (index < 0 || kept[index]) return text;
    const follows = isZoneLoss(scenario.events[index]) && loss.zones.length > 0;
    const { fromMs, toMs } = follows ? windowOf(scenario, loss) : window;
    return text.replace(/\sduring\s.*/, ` during ${formatTime(fromMs)}..${formatTime(toMs)}`);
  });
  const length = loss.toMs === Infinity ? {} : { for: formatTime(loss.toMs - loss.fromMs) };
  const injected = { at: formatTime(loss.fromMs), ...length, do: loss.do, zone: loss.zones };
  return { ...pinned, events: [...kept.filter(Boolean), ...(loss.zones.length > 0 ? [injected] : [])], slo };
}

/** An event as it is written, less whatever would change a pinned count. Null if nothing is left. */
function keptOf(document: Document, event: ScenarioEvent, index: number, counts: Counts): Values | null {
  const written = valueAt(document, ["events", index]) as Values;
  if (isZoneLoss(event) || (event.do === "scale" && counts.has(event.service as string))) return null;
  if (event.do !== "set") return written;
  const values = Object.entries(event.values).filter(([dotted]) => {
    const [top, service, key] = locate(document, dotted);
    return !(top === "services" && counts.has(String(service)) && key === "autoscale");
  });
  return values.length === 0 ? null : { ...written, values: Object.fromEntries(values) };
}

/** The counted part of a loss. */
export function windowOf({ warmup, duration }: Scenario, { fromMs, toMs }: Loss): Window {
  return { fromMs: Math.max(warmup, Math.round(fromMs)), toMs: Math.min(duration, toMs) };
}

/** A pinned scenario as it is once the failover is over: the lost zones and their instances are not there at all. */
export function afterFailover(pinned: Scenario, loss: Loss): Scenario {
  const isLost = (zone: string): boolean => loss.zones.includes(zone);
  const services = Object.entries(pinned.services).map(([name, service]) => {
    const left = placesOf(pinned, name).filter(({ zone }) => !isLost(pinned.zones[zone]));
    const groups = service.groups.map((group, index) => ({
      ...group,
      count: left.filter((place) => place.group === index).length,
    }));
    return [name, { ...service, groups }];
  });
  return {
    ...pinned,
    zones: pinned.zones.filter((zone) => !isLost(zone)),
    services: Object.fromEntries(services),
    events: pinned.events.filter(
      (event) => !isZoneLoss(event) && !(event.do === "partition" && event.between.some(isLost)),
    ),
  };
}
