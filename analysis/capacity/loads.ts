import type { Group, Scenario } from "../../sim/scenario/scenario.js";
import type { Client } from "../../sim/scenario/schema/client.js";
import { mean, sum } from "./arithmetic.js";
import { type Costs, costsOf } from "./costs.js";
import { endpointOf, type Flow, flowsOf, type Graph, primariesOf, totalOf } from "./flows.js";
import { popularityOf } from "./keys.js";
import { averageOf, type Limit, limitsOf, type Part } from "./limits.js";

export interface GroupLoad {
  group: Group;
  /** Of the service's primary instances. */
  share: number;
  parts: Part[];
  limits: Limit[];
}

/** What reaches a service at one moment while nothing fails, and what its instances can carry of that mix. */
export interface Load {
  perS: number;
  /** Of the average instance; infinite if nothing limits it. */
  capacityPerS: number;
  /** Instances that it keeps wholly busy. */
  need: number;
  /** Of the average request. */
  cpuMs: number;
  holdMs: number;
  groups: GroupLoad[];
}

export interface Loads {
  /** Only those that some client's requests reach. */
  services: Map<string, Load>;
  publishedPerS: Map<string, number>;
}

/** A silent client still sends this much, so that the mix of requests, and with it capacity, is always defined. */
const TRACE_PER_S = 1e-12;
const CLOSED_LOOP_ROUNDS = 8;

function withoutTrace(perS: number): number {
  return Number(perS.toFixed(6));
}

/** `levels` has each open client's rate and each closed client's users. */
export function loadsOf(scenario: Scenario, graph: Graph, levels: number[]): Loads {
  const clients = Object.values(scenario.clients);
  const popularity = clients.map((client) => popularityOf(client, graph.bandEnds));
  let ratesPerS = levels;
  for (let round = 0; ; round++) {
    const sent = popularity.map((shares, index) => shares.map((share) => share * (ratesPerS[index] + TRACE_PER_S)));
    const flows = flowsOf(scenario, graph, sent);
    const costs = new Map(clients.map((client) => [client, costsOf(scenario, flows, client)]));
    // Users who never queue send at this rate. Behind a cache it changes the time of an answer, hence the rounds.
    const next = [...costs].map(([{ users, think }, own], index) =>
      users === undefined
        ? levels[index]
        : (1000 * levels[index]) / Math.max(1, (think ? mean(think) : 0) + own.responseMs()),
    );
    if (round === CLOSED_LOOP_ROUNDS || next.every((perS, index) => perS === ratesPerS[index])) {
      const loads: Loads = { services: new Map(), publishedPerS: new Map() };
      for (const [name, calls] of flows.arriving) {
        const perS = sum([...calls.values()].map(totalOf));
        if (Object.hasOwn(scenario.queues, name)) loads.publishedPerS.set(name, withoutTrace(perS));
        else loads.services.set(name, loadOf(scenario, name, calls, costs, perS));
      }
      return loads;
    }
    ratesPerS = next;
  }
}

function loadOf(
  scenario: Scenario,
  name: string,
  calls: Map<string, Flow>,
  costs: Map<Client, Costs>,
  perS: number,
): Load {
  const service = scenario.services[name];
  const primaries = primariesOf(service);
  const instances = sum(primaries.map(({ count }) => count));
  const groups = primaries.map((group): GroupLoad => {
    const parts = [...calls].flatMap(([call, flow]) =>
      [...flow].flatMap(([client, bands]): Part[] => {
        if (sum(bands) === 0) return [];
        const endpoint = endpointOf(name, call);
        const cost = (costs.get(client) as Costs).onInstance(name, group.config, endpoint);
        return [{ endpoint, share: sum(bands) / perS, size: mean(client.size), cost }];
      }),
    );
    return { group, share: group.count / instances || 1, parts, limits: limitsOf(service, group, parts) };
  });
  const overGroups = (amountOf: (group: GroupLoad) => number): number =>
    sum(groups.map((group) => group.share * amountOf(group)));
  const capacityPerS = overGroups(({ limits }) => limits[0]?.perS ?? Infinity);
  return {
    perS: withoutTrace(perS),
    capacityPerS,
    need: withoutTrace(perS) / capacityPerS,
    cpuMs: overGroups(({ parts }) => averageOf(parts, ({ cost }) => cost.cpuMs)),
    holdMs: overGroups(({ parts }) => averageOf(parts, ({ cost }) => cost.holdMs)),
    groups,
  };
}
