import { group } from "d3-array";
import { INSTANCES_WITH_SERIES, instanceSubject, zoneSubject } from "../../../sim/metrics/catalog.js";
import { allSteps, callsFrom, configsOf, meterNameOf, reachedBy, targetOf } from "../../../sim/scenario/graph.js";
import type { Scenario } from "../../../sim/scenario/scenario.js";
import { Buckets } from "../timeline/buckets.js";
import { gaugeOf, statesOf } from "../timeline/states.js";
import type { Entry } from "../view.js";
import type { ValuePool } from "./pool.js";
import type { BreakerData, FleetData, InstanceData, ReplayData, ServiceData, ZoneData } from "./types.js";

/** The series that a replay stores for each instance. */
export const SERIES_PER_INSTANCE = 5;

interface Source {
  entry: Entry;
  buckets: Buckets;
  pool: ValuePool;
}

/** The worst run, frame by frame. */
export function replayData(entry: Entry, framesMax: number, pool: ValuePool): ReplayData {
  const { scenario } = entry;
  const buckets = new Buckets(entry.result.worst_run.series, scenario, framesMax);
  const source = { entry, buckets, pool };
  return {
    stepS: buckets.stepS,
    durationS: buckets.durationS,
    count: buckets.count,
    clients: Object.entries(scenario.clients).map(([name, { call, breaker }]) => ({
      name,
      calls: call,
      perS: pool.add(buckets.read(`${name}.requests`, "rate")),
      success: pool.add(buckets.read(`${name}.success_rate`, "mean", `${name}.requests`), true),
      breaker: breaker ? breakerData(source, name, "breaker") : null,
    })),
    queues: Object.entries(scenario.queues).map(([name, { consumer }]) => ({
      name,
      consumer,
      depth: pool.add(buckets.read(`${name}.depth_max`, "max")),
      ageS: pool.add(buckets.read(`${name}.oldest_age_max_s`, "max")),
    })),
    services: inCallOrder(scenario).map((name) => serviceData(source, name)),
  };
}

/** Those that clients call first, then what they call in turn. */
function inCallOrder(scenario: Scenario): string[] {
  const reached = Object.keys(scenario.clients).flatMap((client) => [...reachedBy(scenario, client)]);
  const names = [...reached.map((call) => targetOf(scenario, call).name), ...Object.keys(scenario.services)];
  return [...new Set(names)].filter((name) => Object.hasOwn(scenario.services, name));
}

function breakerData({ buckets, pool }: Source, caller: string, name: string): BreakerData {
  return {
    name,
    open: pool.add(buckets.read(`${caller}.breaker_open_s`, "rate"), true),
    refusedPerS: pool.add(buckets.read(`${caller}.failed.breaker_open`, "rate")),
  };
}

function fleetData({ buckets, pool }: Source, subject: string): FleetData {
  const [up, starting, down] = ["up", "starting", "down"].map((state) =>
    buckets.read(`${subject}.${state}`, "mean").map((count) => count || 0),
  );
  return {
    up: pool.add(up.map(Math.round)),
    all: pool.add(up.map((count, step) => Math.round(count + starting[step] + down[step]))),
    perS: pool.add(buckets.read(`${subject}.received`, "rate")),
  };
}

function serviceData(source: Source, name: string): ServiceData {
  const { entry, buckets, pool } = source;
  const { scenario } = entry;
  const places = entry.result.worst_run.instances[name] ?? [];
  const gauge = gaugeOf([buckets], name);
  const instanceData = (index: number): InstanceData => {
    const subject = instanceSubject(name, index);
    return {
      index,
      group: places[index].group,
      state: pool.add(statesOf(buckets, subject)),
      ejected: pool.add(buckets.read(`${subject}.ejected`, "mean"), true),
      gauge: pool.add(buckets.read(`${subject}.${gauge.metric}`, gauge.merge), true),
      queue: pool.add(buckets.read(`${subject}.queue_max`, "max")),
      perS: pool.add(buckets.read(`${subject}.received`, "rate")),
    };
  };
  const byZone = group(places.keys(), (index) => places[index].zone);
  const zones = [...scenario.zones, null].flatMap((zone): ZoneData[] => {
    const indices = byZone.get(zone);
    if (!indices) return [];
    const instances = indices.filter((index) => index < INSTANCES_WITH_SERIES).map(instanceData);
    const others = indices.length - instances.length;
    const subject = zone === null ? null : zoneSubject(name, zone);
    const fleet = others > 0 && subject && buckets.has(`${subject}.up`) ? fleetData(source, subject) : null;
    const label = scenario.zones.length === 1 ? "" : zone === null ? "outside the zones" : `zone ${zone}`;
    return [{ label, instances, others, fleet }];
  });
  const guarded = configsOf(scenario, name)
    .flatMap((config) => allSteps(config))
    .flatMap(({ step, serves }) => (step.breaker && meterNameOf(step, serves)) ?? []);
  const entrances = [name, ...Object.keys(scenario.services[name].endpoints ?? {}).map((one) => `${name}/${one}`)];
  return {
    name,
    ...fleetData(source, name),
    calls: [...new Set(entrances.flatMap((call) => callsFrom(scenario, call).map((next) => next.call)))],
    isCalled: !Object.values(scenario.queues).some(({ consumer }) => entrances.includes(consumer)),
    gauge: gauge.label,
    breakers: [...new Set(guarded)].map((step) => breakerData(source, `${name}.${step}`, `breaker on ${step}`)),
    zones,
  };
}
