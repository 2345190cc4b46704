import { allSteps, flatten, targetOf } from "../../sim/scenario/graph.js";
import { instancesMaxOf } from "../../sim/scenario/placement.js";
import type { Path } from "../../sim/scenario/problems.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { CallPolicy } from "../../sim/scenario/schema/call-policy.js";
import type { ProxyConfig } from "../../sim/scenario/schema/proxy.js";
import type { Step } from "../../sim/scenario/schema/step.js";

/** A client, or a step that serves requests and may have a call policy. */
export interface Caller {
  /** As a message names it. */
  label: string;
  path: Path;
  policy: CallPolicy;
  /** The service that it calls; null for a queue or a group of steps. */
  target: { name: string; endpoint: string | null } | null;
  /** The callers whose work it waits for: the steps of its target, or its own. */
  beneath: Caller[];
}

export function callersOf(scenario: Scenario): Caller[] {
  const bySteps = new Map<Step, Caller>();
  const callerOf = (label: string, path: Path, policy: CallPolicy & { call?: string }): Caller => {
    const target = policy.call === undefined ? null : targetOf(scenario, policy.call);
    return { label, path, policy, target: target?.kind === "service" ? target : null, beneath: [] };
  };
  for (const [name, service] of Object.entries(scenario.services)) {
    for (const { step, path, serves } of allSteps(service, ["services", name])) {
      if (!serves || step.cpu || step.wait) continue;
      const [first] = flatten([step]).flatMap((placed) => placed.step.name ?? placed.step.call ?? []);
      bySteps.set(step, callerOf(first === undefined ? `a step of "${name}"` : `"${name}.${first}"`, path, step));
    }
  }
  const clients = Object.entries(scenario.clients).map(([name, own]) => callerOf(`"${name}"`, ["clients", name], own));
  const callers = [...clients, ...bySteps.values()];
  for (const caller of callers) {
    const { target, policy } = caller;
    const service = target && scenario.services[target.name];
    const work = target?.endpoint == null ? service : service?.endpoints?.[target.endpoint];
    const steps = work ? work.steps : ((policy as Step).steps ?? (policy as Step).parallel);
    caller.beneath = (steps ?? []).flatMap((step) => bySteps.get(step) ?? []);
  }
  return callers;
}

export function callersTo(callers: Caller[], service: string): Caller[] {
  return callers.filter(({ target }) => target?.name === service);
}

/** How long a caller waits for one attempt; infinite if it never gives up. */
export function patienceMsOf({ policy: { timeout = Infinity, deadline = Infinity } }: Caller): number {
  return Math.min(timeout, deadline);
}

/** The key that sets that time. */
export function patienceKeyOf(caller: Caller): string {
  return caller.policy.timeout === patienceMsOf(caller) ? "timeout" : "deadline";
}

/** The failures after which a proxy tries another instance. */
export function resentOn({ next_upstream }: ProxyConfig): (string | number)[] {
  return next_upstream ? next_upstream.on : [];
}

/** The most instances that a service's proxy sends one request to. */
export function proxyTriesOf(scenario: Scenario, name: string): number {
  const { next_upstream } = scenario.services[name].proxy;
  return next_upstream ? Math.min(next_upstream.tries || Infinity, instancesMaxOf(scenario, name)) : 1;
}

/** Works a figure out once for each caller, however many paths lead to it. */
export function remembered<T>(figureOf: (caller: Caller) => T): (caller: Caller) => T {
  const known = new Map<Caller, T>();
  return (caller) => known.getOrInsertComputed(caller, figureOf);
}
