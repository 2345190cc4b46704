import { configsOf } from "../../sim/scenario/graph.js";
import { instancesMaxOf, placesOf, victimsAmong } from "../../sim/scenario/placement.js";
import type { Path } from "../../sim/scenario/problems.js";
import { type InstanceFault, isInstanceFault, type Scenario, type Service } from "../../sim/scenario/scenario.js";
import type { RateLimitConfig } from "../../sim/scenario/schema/proxy.js";
import type { Demand } from "../capacity/demand.js";

export function servicesOf(scenario: Scenario): { name: string; service: Service; at: Path }[] {
  return Object.entries(scenario.services).map(([name, service]) => ({ name, service, at: ["services", name] }));
}

export function isSingleServer(scenario: Scenario, name: string): boolean {
  return instancesMaxOf(scenario, name) === 1;
}

export function hasPassiveCheck({ proxy, groups }: Service): boolean {
  return groups.some((group) => (group.max_fails ?? proxy.max_fails ?? 0) > 0);
}

export function isProbed(scenario: Scenario, name: string): boolean {
  const hasPodProbe = configsOf(scenario, name).some(({ kubernetes }) => kubernetes?.readiness ?? kubernetes?.liveness);
  return hasPodProbe || scenario.services[name].proxy.health_check !== undefined;
}

/** The faults that strike some of the instances that a service starts with. */
export function faultsOn(scenario: Scenario, name: string): InstanceFault[] {
  const faults = scenario.events.filter(isInstanceFault);
  const places = faults.length > 0 ? placesOf(scenario, name) : [];
  return faults.filter((fault) => victimsAmong(scenario, fault, name, places).length > 0);
}

/** The rate limits that a request to an endpoint of a service meets, or to the service's own steps for null. */
export function rateLimitsOn(
  scenario: Scenario,
  { name, endpoint }: { name: string; endpoint: string | null },
): { limit: RateLimitConfig; path: Path }[] {
  const service = scenario.services[name];
  const limits: [RateLimitConfig | undefined, Path][] = [
    [service.proxy.rate_limit, ["proxy"]],
    [service.rate_limit, []],
    [endpoint === null ? undefined : service.endpoints?.[endpoint].rate_limit, ["endpoints", String(endpoint)]],
  ];
  return limits.flatMap(([limit, at]) => (limit ? [{ limit, path: ["services", name, ...at, "rate_limit"] }] : []));
}

/** The mean time of an idle instance: the quickest group's, for the client whose requests are smallest. 0 if unused. */
export function workMsOf(demand: Demand, { name, endpoint }: { name: string; endpoint: string | null }): number {
  const parts = (demand.services.get(name)?.peak.groups ?? []).flatMap((group) => group.parts);
  const timesMs = parts.flatMap((part) => (part.endpoint === endpoint ? [part.cost.holdMs] : []));
  return timesMs.length > 0 ? Math.min(...timesMs) : 0;
}
