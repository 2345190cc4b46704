import { constant } from "../kernel/distribution.js";
import { eventsOf } from "./events-by-kind.js";
import type { Path } from "./problems.js";
import type { Scenario } from "./scenario.js";
import type { CallPolicy } from "./schema/call-policy.js";
import type { Endpoint, ServiceConfig } from "./schema/service.js";
import type { Step } from "./schema/step.js";

export type Target = { kind: "service"; name: string; endpoint: string | null } | { kind: "queue"; name: string };

/** What the text of a `call` refers to. The schema has already seen that it exists. */
export function targetOf(scenario: Scenario, call: string): Target {
  if (Object.hasOwn(scenario.services, call)) return { kind: "service", name: call, endpoint: null };
  if (Object.hasOwn(scenario.queues, call)) return { kind: "queue", name: call };
  const name = Object.keys(scenario.services).find(
    (service) =>
      call.startsWith(`${service}/`) &&
      Object.hasOwn(scenario.services[service].endpoints ?? {}, call.slice(service.length + 1)),
  ) as string;
  return { kind: "service", name, endpoint: call.slice(name.length + 1) };
}

/** The keys that describe the work of a request to `endpoint`, or to the service itself for null. */
export function workOf(config: ServiceConfig, endpoint: string | null): Endpoint {
  return endpoint === null ? config : (config.endpoints?.[endpoint] ?? config);
}

/** The steps of a service or an endpoint, with `time` spelt out. */
export function stepsOf(work: Endpoint): Step[] {
  return work.time ? [{ wait: work.time, chance: 1, repeat: constant(1) }] : (work.steps ?? []);
}

export interface PlacedStep {
  step: Step;
  path: Path;
  /** Whether users' requests run it, as opposed to probes and start-ups. */
  serves: boolean;
}

/** These steps and all that are nested in them. */
export function flatten(steps: Step[] | undefined, at: Path = [], serves: boolean = true): PlacedStep[] {
  return (steps ?? []).flatMap((step, index) => [
    { step, path: [...at, index], serves },
    ...flatten(step.steps, [...at, index, "steps"], serves),
    ...flatten(step.parallel, [...at, index, "parallel"], serves),
  ]);
}

/** Every step of a service, with its path below `at`. */
export function allSteps(config: ServiceConfig, at: Path = []): PlacedStep[] {
  return [
    ...flatten(config.steps, [...at, "steps"]),
    ...Object.entries(config.endpoints ?? {}).flatMap(([name, work]) =>
      flatten(work.steps, [...at, "endpoints", name, "steps"]),
    ),
    ...flatten(config.health?.steps, [...at, "health", "steps"], false),
    ...flatten(Array.isArray(config.startup) ? config.startup : [], [...at, "startup"], false),
  ];
}

/** The name that a step's metrics go by, if it has any. Steps of one name in one service are counted together. */
export function meterNameOf(step: Step, serves: boolean): string | undefined {
  if (step.cpu || step.wait) return undefined;
  return step.name ?? (serves ? step.call : undefined);
}

export function fallbackCallOf(policy: CallPolicy): string | undefined {
  return typeof policy.fallback === "object" ? policy.fallback.call : undefined;
}

/** Every version of a service that a run can have: each group's, and each deploy's. */
export function configsOf(scenario: Scenario, service: string): ServiceConfig[] {
  const deployed = eventsOf(scenario, "deploy", service).flatMap(({ configs }) => configs);
  return [...new Set([...scenario.services[service].groups.map((group) => group.config), ...deployed])];
}

/** The prefixes of a service's step metrics, such as `api.db`. */
export function stepSubjectsOf(scenario: Scenario, service: string): string[] {
  const steps = configsOf(scenario, service).flatMap((config) => allSteps(config));
  const names = steps.flatMap(({ step, serves }) => meterNameOf(step, serves) ?? []);
  return [...new Set(names)].map((name) => `${service}.${name}`);
}

/** The calls that a request to `call` can make next, each with the path of the key that names it. */
export function callsFrom(scenario: Scenario, call: string): { call: string; path: Path }[] {
  const target = targetOf(scenario, call);
  if (target.kind === "queue") return [{ call: scenario.queues[call].consumer, path: ["queues", call, "consumer"] }];
  const at = ["services", target.name];
  const stepsAt = target.endpoint === null ? [...at, "steps"] : [...at, "endpoints", target.endpoint, "steps"];
  const calls = configsOf(scenario, target.name)
    .flatMap((config) => flatten(workOf(config, target.endpoint).steps, stepsAt))
    .flatMap(callsOfStep);
  const instead = scenario.services[target.name].proxy.fallback?.call;
  return instead === undefined ? calls : [...calls, { call: instead, path: [...at, "proxy", "fallback", "call"] }];
}

export function callsOfStep({ step, path }: PlacedStep): { call: string; path: Path }[] {
  const instead = fallbackCallOf(step);
  return [
    ...(step.call === undefined ? [] : [{ call: step.call, path: [...path, "call"] }]),
    ...(instead === undefined ? [] : [{ call: instead, path: [...path, "fallback", "call"] }]),
  ];
}

/** Every `call` that a client's requests can reach, its own included. Without `pastQueues`, only those that it waits for. */
export function reachedBy(scenario: Scenario, client: string, pastQueues: boolean = true): Set<string> {
  const config = scenario.clients[client];
  const reached = new Set([config.call, fallbackCallOf(config) ?? config.call]);
  for (const call of reached) {
    if (!pastQueues && Object.hasOwn(scenario.queues, call)) continue;
    for (const next of callsFrom(scenario, call)) reached.add(next.call);
  }
  return reached;
}

/** `names` and all that they lead to, each after what it leads to. */
export function leavesFirst(names: string[], nextOf: (name: string) => string[]): string[] {
  const seen = new Set<string>();
  const ordered: string[] = [];
  const visit = (name: string): void => {
    if (seen.has(name)) return;
    seen.add(name);
    nextOf(name).forEach(visit);
    ordered.push(name);
  };
  names.forEach(visit);
  return ordered;
}

/** The services, each after those that it may need in order to start: the ones that it calls or has a pool to. */
export function startOrderOf(scenario: Scenario): string[] {
  const needsOf = (service: string): string[] =>
    configsOf(scenario, service).flatMap((config) => [
      ...Object.values(config.pools ?? {}).map(({ to }) => to),
      ...allSteps(config)
        .flatMap(callsOfStep)
        .map(({ call }) => targetOf(scenario, call))
        .flatMap(({ kind, name }) => (kind === "service" ? [name] : [])),
    ]);
  return leavesFirst(Object.keys(scenario.services), needsOf);
}
