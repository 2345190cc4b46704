import { allSteps, callsFrom, callsOfStep, configsOf, fallbackCallOf, stepSubjectsOf, targetOf } from "../graph.js";
import type { Path } from "../problems.js";
import type { Scenario } from "../scenario.js";
import { NO_ZONE } from "../schema/references.js";
import type { Report } from "./report.js";

export const DEPTH_MAX = 200;

/** Every `call` that the scenario could name, with the calls that it can make next. */
function everyCall(scenario: Scenario): Map<string, { call: string; path: Path }[]> {
  const calls = Object.entries(scenario.services).flatMap(([name, service]) => [
    name,
    ...Object.keys(service.endpoints ?? {}).map((endpoint) => `${name}/${endpoint}`),
  ]);
  return new Map([...calls, ...Object.keys(scenario.queues)].map((call) => [call, callsFrom(scenario, call)]));
}

/** Reports the first cycle, or a chain too long to follow. A service may not reach itself, by any endpoint. */
export function checkCycles(scenario: Scenario, report: Report): void {
  const edges = new Map<string, { to: string; path: Path }[]>();
  for (const [call, nexts] of everyCall(scenario)) {
    const from = targetOf(scenario, call).name;
    const found = nexts.map((next) => ({ to: targetOf(scenario, next.call).name, path: next.path }));
    edges.set(from, [...(edges.get(from) ?? []), ...found]);
  }
  for (const name of Object.keys(scenario.services)) {
    const own = configsOf(scenario, name).flatMap((config) => allSteps(config, ["services", name]));
    const calls = own.filter(({ serves }) => !serves).flatMap(callsOfStep);
    edges.get(name)?.push(...calls.map(({ call, path }) => ({ to: targetOf(scenario, call).name, path })));
  }
  const depths = new Map<string, number>();
  const visit = (trail: string[]): boolean => {
    const from = trail[trail.length - 1];
    let depth = 1;
    for (const { to, path } of edges.get(from) ?? []) {
      if (trail.includes(to)) {
        report(path, `These calls go round in a cycle: ${[...trail.slice(trail.indexOf(to)), to].join(" -> ")}.`);
        return false;
      }
      if (trail.length + (depths.get(to) ?? 1) > DEPTH_MAX) {
        report(path, `This chain of calls is more than ${DEPTH_MAX} deep.`);
        return false;
      }
      if (!depths.has(to) && !visit([...trail, to])) return false;
      depth = Math.max(depth, 1 + (depths.get(to) ?? 0));
    }
    depths.set(from, depth);
    return true;
  };
  edges.keys().every((name) => depths.has(name) || visit([name]));
}

/** A service whose only work is in its endpoints would answer a plain call in no time, which nobody means. */
export function checkEndpointCalls(scenario: Scenario, report: Report): void {
  const fromClients = Object.entries(scenario.clients).flatMap(([name, client]) => [
    { call: client.call, path: ["clients", name, "call"] },
    { call: fallbackCallOf(client) ?? client.call, path: ["clients", name, client.fallback ? "fallback" : "call"] },
  ]);
  for (const { call, path } of [...fromClients, ...[...everyCall(scenario).values()].flat()]) {
    if (!Object.hasOwn(scenario.services, call)) continue;
    const endpoints = Object.keys(scenario.services[call].endpoints ?? {});
    if (endpoints.length > 0 && configsOf(scenario, call).some((config) => !config.steps && !config.time)) {
      report(path, `"${call}" has no steps of its own. Call one of its endpoints, such as "${call}/${endpoints[0]}".`);
    }
  }
}

export function checkNames(scenario: Scenario, report: Report): void {
  const seen = new Set<string>();
  const claim = (name: string, path: Path): void => {
    if (seen.has(name))
      report(path, `The name "${name}" is used twice. Clients, services, queues and steps share their names.`);
    seen.add(name);
  };
  for (const kind of ["clients", "services", "queues"] as const)
    for (const name of Object.keys(scenario[kind])) claim(name, [kind, name]);
  for (const [name, service] of Object.entries(scenario.services)) {
    for (const subject of stepSubjectsOf(scenario, name)) claim(subject, ["services", name]);
    for (const endpoint of Object.keys(service.endpoints ?? {})) {
      if (seen.has(`${name}/${endpoint}`)) claim(`${name}/${endpoint}`, ["services", name, "endpoints", endpoint]);
    }
  }
  for (const [index, zone] of scenario.zones.entries()) {
    if (zone === NO_ZONE)
      report(["zones", index], `"${NO_ZONE}" means outside every zone, so no zone can have that name.`);
    if (scenario.zones.indexOf(zone) < index) report(["zones", index], `The zone "${zone}" is listed twice.`);
  }
}
