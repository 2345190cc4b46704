import { meterNameOf, stepsOf, targetOf, workOf } from "../../sim/scenario/graph.js";
import { instanceCountOf } from "../../sim/scenario/placement.js";
import type { Group, Scenario, Service } from "../../sim/scenario/scenario.js";
import type { CacheConfig } from "../../sim/scenario/schema/call-policy.js";
import type { Client } from "../../sim/scenario/schema/client.js";
import type { Step } from "../../sim/scenario/schema/step.js";
import { mean, sum } from "./arithmetic.js";
import { type KeyedRate, missSharesOf } from "./keys.js";

/** The part of each client's traffic that passes one point of the call graph. Clients that never get there are absent. */
export type Flow = Map<Client, KeyedRate>;

/** What stays the same at every moment of a scenario. */
export interface Graph {
  /** Services and queues, callers first. */
  order: string[];
  bandEnds: number[];
  /** Attempts for each request, by client or step, as in the metrics; 1 for those left out. */
  retryFactors: Record<string, number>;
}

/** Where the clients' requests go while nothing fails. */
export interface Flows {
  /** By service or queue, then by the `call` that names it or its endpoint: what gets past the proxy. */
  arriving: Map<string, Map<string, Flow>>;
  /** For each client, the share that a cache lets through: by the caller that has it, or for a proxy by `call`. */
  passing: Map<object | string, Map<Client, number>>;
}

export function totalOf(flow: Flow): number {
  return sum([...flow.values()].map(sum));
}

function mapped<T>(flow: Flow, change: (bands: KeyedRate, client: Client) => T): Map<Client, T> {
  return new Map([...flow].map(([client, bands]) => [client, change(bands, client)]));
}

function scaled(flow: Flow, factor: number): Flow {
  return factor === 1 ? flow : mapped(flow, (bands) => bands.map((perS) => perS * factor));
}

/** The groups that get traffic while nothing fails. */
export function primariesOf({ groups }: Service): Group[] {
  const primaries = groups.filter((group) => !group.backup);
  return primaries.some(({ count }) => count > 0) ? primaries.filter(({ count }) => count > 0) : [primaries[0]];
}

/** Each primary group with its share of the service's requests. */
export function trafficSharesOf(service: Service): { group: Group; share: number }[] {
  const groups = primariesOf(service);
  const weights = groups.map(({ count, weight }) => Math.max(1, count) * weight);
  const total = sum(weights);
  return groups.map((group, index) => ({ group, share: weights[index] / total }));
}

/** Follows `sent`, each client's own requests, through the call graph. */
export function flowsOf(scenario: Scenario, graph: Graph, sent: KeyedRate[]): Flows {
  const clients = Object.entries(scenario.clients);
  const flows: Flows = { arriving: new Map(graph.order.map((name) => [name, new Map()])), passing: new Map() };
  const callerCounts = new Map<string, Map<string, number>>(graph.order.map((name) => [name, new Map()]));
  const retryFactorOf = (subject: string): number =>
    Object.hasOwn(graph.retryFactors, subject) ? graph.retryFactors[subject] : 1;

  function send(call: string, flow: Flow, caller: string, processes: number): void {
    const { name } = targetOf(scenario, call);
    const calls = flows.arriving.get(name) as Map<string, Flow>;
    const all: Flow = calls.get(call) ?? new Map();
    for (const [client, bands] of flow)
      all.set(client, all.get(client)?.map((perS, band) => perS + bands[band]) ?? bands);
    calls.set(call, all);
    callerCounts.get(name)?.set(caller, processes);
  }

  function pastCache(owner: object | string, cache: CacheConfig | undefined, copies: number, flow: Flow): Flow {
    if (!cache) return flow;
    const looksUp = (client: Client): boolean => client.idempotent && client.keys !== undefined;
    const perS = graph.bandEnds.map(
      (_, band) =>
        sum([...flow].map(([client, bands]) => (looksUp(client) ? (bands[band] ?? 0) : 0))) / Math.max(1, copies),
    );
    // A cache that starts empty cannot have held anything for longer than the run.
    const freshS = Math.min(cache.valid, cache.warm ? Infinity : scenario.duration) / 1000;
    const shares = missSharesOf(cache, freshS, perS, graph.bandEnds);
    const missed = mapped(flow, (bands, client) =>
      bands.map((all, band) => all * (looksUp(client) ? shares[band] : 1)),
    );
    flows.passing.set(
      owner,
      mapped(missed, (bands, client) => sum(bands) / sum(flow.get(client) ?? []) || 0),
    );
    return missed;
  }

  function walk(name: string, copies: number, steps: Step[], flow: Flow): void {
    for (const step of steps) {
      if (step.cpu || step.wait) continue;
      // The policy of `steps` covers all its rounds, and a call's covers each.
      const [before, after] = step.steps ? [1, mean(step.repeat)] : [mean(step.repeat), 1];
      const missed = pastCache(step, step.cache, copies, scaled(flow, step.chance * before));
      const onward = scaled(missed, after * retryFactorOf(`${name}.${meterNameOf(step, true)}`));
      if (step.call === undefined) walk(name, copies, step.steps ?? step.parallel ?? [], onward);
      else send(step.call, onward, name, instanceCountOf(scenario.services[name]));
    }
  }

  function serve(name: string, calls: Map<string, Flow>): void {
    const service = scenario.services[name];
    const { count, rate_limit, cache } = service.proxy;
    const proxies = count === "per_caller" ? sum(callerCounts.get(name)?.values() ?? []) : count;
    const allowedPerS = rate_limit?.per === "all" ? rate_limit.rate * proxies : Infinity;
    const admitted = Math.min(1, allowedPerS / sum([...calls.values()].map(totalOf)));
    for (const [call, offered] of calls) {
      const flow = pastCache(call, cache, proxies, scaled(offered, admitted));
      calls.set(call, flow);
      for (const { group, share } of trafficSharesOf(service)) {
        const steps = stepsOf(workOf(group.config, endpointOf(name, call)));
        walk(name, group.count, steps, scaled(flow, share));
      }
    }
  }

  for (const [index, [name, client]] of clients.entries()) {
    const own: Flow = new Map([[client, sent[index]]]);
    send(
      client.call,
      scaled(pastCache(client, client.cache, client.count, own), retryFactorOf(name)),
      name,
      client.count,
    );
  }
  for (const [name, calls] of flows.arriving) {
    if (Object.hasOwn(scenario.services, name)) serve(name, calls);
    else for (const flow of calls.values()) send(scenario.queues[name].consumer, flow, name, 0);
  }
  return flows;
}

/** The endpoint that a `call` to `service` names, or null for the service's own steps. */
export function endpointOf(service: string, call: string): string | null {
  return call === service ? null : call.slice(service.length + 1);
}
