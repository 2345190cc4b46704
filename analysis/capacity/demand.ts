import { targetOf } from "../../sim/scenario/graph.js";
import type { Scenario, Service } from "../../sim/scenario/scenario.js";
import { exceeds, greatest } from "./arithmetic.js";
import { bandEndsOf } from "./keys.js";
import { type Load, type Loads, loadsOf } from "./loads.js";
import { callersFirst, dependenciesOf } from "./order.js";
import { type Stretch, stretchesOf } from "./stretches.js";

/** The first counted moment at which a service's load needs the most instances. */
export interface Peak extends Load {
  atMs: number;
  /** From when to when it needs as many; the two are equal at the tip of a ramp. */
  spans: [fromMs: number, toMs: number][];
  /** With the settings of that moment. */
  service: Service;
}

export interface ServiceDemand {
  stretches: Stretch<Load>[];
  peak: Peak;
  /** Whether some of its load comes from a queue or from users who wait, and so falls when it cannot keep up. */
  yields: boolean;
}

/** What a scenario asks of its services and queues while nothing fails, by arithmetic alone. */
export interface Demand {
  stretches: Stretch<Loads>[];
  /** Those that some client's requests reach, in the scenario's order. */
  services: Map<string, ServiceDemand>;
}

export function demandOf(scenario: Scenario, retryFactors: Record<string, number> = {}): Demand {
  const clients = Object.values(scenario.clients);
  const called = (callers: { call: string }[]): string[] => callers.map(({ call }) => targetOf(scenario, call).name);
  const graph = { order: callersFirst(scenario, called(clients)), bandEnds: bandEndsOf(scenario), retryFactors };
  const stretches = stretchesOf(scenario).map((stretch): Stretch<Loads> => {
    const first = loadsOf(stretch.scenario, graph, stretch.first);
    const isFlat = stretch.last.every((level, client) => level === stretch.first[client]);
    return { ...stretch, first, last: isFlat ? first : loadsOf(stretch.scenario, graph, stretch.last) };
  });
  const yielding = callersFirst(scenario, [
    ...called(clients.filter(({ users }) => users !== undefined)),
    ...Object.keys(scenario.queues).flatMap((queue) => dependenciesOf(scenario, queue)),
  ]);
  const services = new Map<string, ServiceDemand>();
  for (const name of Object.keys(scenario.services).filter((service) => graph.order.includes(service))) {
    const own = stretches.map((stretch) => ({
      ...stretch,
      first: stretch.first.services.get(name) as Load,
      last: stretch.last.services.get(name) as Load,
    }));
    services.set(name, { stretches: own, peak: peakOf(name, own, scenario.warmup), yields: yielding.includes(name) });
  }
  return { stretches, services };
}

function peakOf(name: string, stretches: Stretch<Load>[], warmupMs: number): Peak {
  const counted = stretches.filter(({ fromMs }) => fromMs >= warmupMs);
  const moments = counted.flatMap(({ fromMs, toMs, first, last, scenario }) => [
    { load: first, atMs: fromMs, scenario },
    { load: last, atMs: toMs, scenario },
  ]);
  const key = moments.some(({ load }) => load.need > 0) ? "need" : "perS";
  const { load, atMs, scenario } = greatest(moments, (moment) => moment.load[key]);
  const spans = counted.flatMap(({ fromMs, toMs, first, last }): Peak["spans"] => {
    const [begins, ends] = [first, last].map((end) => !exceeds(load[key], end[key]));
    return begins || ends ? [[begins ? fromMs : toMs, ends ? toMs : fromMs]] : [];
  });
  return { ...load, atMs, spans, service: scenario.services[name] };
}
