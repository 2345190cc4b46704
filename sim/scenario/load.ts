import { meanOf } from "../kernel/distribution.js";
import { stepsOf, targetOf, workOf } from "./graph.js";
import type { Scenario } from "./scenario.js";
import type { Client } from "./schema/client.js";
import type { Step } from "./schema/step.js";

/** A stretch of time over which a rate changes in a straight line. */
export interface RateSegment {
  fromMs: number;
  toMs: number;
  fromPerS: number;
  toPerS: number;
}

/** An open client's rate from its `at` onwards, times `load`. The last segment ends at infinity or with its `for`. */
export function rateSegmentsOf(client: Client, load: number): RateSegment[] {
  const endMs = client.at + (client.for ?? Infinity);
  const segments: RateSegment[] = [];
  let fromMs = client.at;
  let perS = 0;
  for (const stage of [...(client.rate ?? []), {}]) {
    if (fromMs >= endMs) break;
    const fromPerS = stage.rate === undefined ? perS : stage.rate * load;
    const lengthMs = stage.for ?? Infinity;
    const toMs = Math.min(fromMs + lengthMs, endMs);
    perS = stage.ramp_to === undefined ? fromPerS : stage.ramp_to * load;
    const toPerS = perS === fromPerS ? perS : fromPerS + ((perS - fromPerS) * (toMs - fromMs)) / lengthMs;
    segments.push({ fromMs, toMs, fromPerS, toPerS });
    fromMs = toMs;
  }
  return segments;
}

export function ratePerSAt({ fromMs, toMs, fromPerS, toPerS }: RateSegment, atMs: number): number {
  return fromPerS === toPerS ? toPerS : fromPerS + ((toPerS - fromPerS) * (atMs - fromMs)) / (toMs - fromMs);
}

/** The requests that these segments bring before `untilMs`. */
export function requestsUntil(segments: RateSegment[], untilMs: number): number {
  return segments.reduce((sum, segment) => {
    const toMs = Math.min(segment.toMs, untilMs);
    if (toMs <= segment.fromMs) return sum;
    return sum + ((segment.fromPerS + ratePerSAt(segment, toMs)) * (toMs - segment.fromMs)) / 2000;
  }, 0);
}

/**
 * What one request to a target costs on average, with no failure and no waiting: `steps` taken in all, downstream ones
 * included, and the time until it is answered. Remembers its answers, so a deep graph is walked once.
 */
function idleCosts(scenario: Scenario): (call: string) => { steps: number; timeMs: number } {
  type Cost = { steps: number; timeMs: number };
  const known = new Map<string, Cost>();

  function ofSteps(steps: Step[], together: boolean): Cost {
    const costs = steps.map((step) => {
      const times = step.chance * meanOf(step.repeat);
      const own = step.cpu ?? step.wait;
      const once = own
        ? { steps: 0, timeMs: meanOf(own) }
        : step.call !== undefined
          ? ofCall(step.call)
          : ofSteps(step.steps ?? step.parallel ?? [], !!step.parallel);
      return { steps: times * (1 + once.steps), timeMs: times * once.timeMs };
    });
    return {
      steps: costs.reduce((sum, cost) => sum + cost.steps, 0),
      timeMs: costs.reduce((total, cost) => (together ? Math.max(total, cost.timeMs) : total + cost.timeMs), 0),
    };
  }

  function ofCall(call: string): Cost {
    let cost = known.get(call);
    if (cost) return cost;
    const target = targetOf(scenario, call);
    if (target.kind === "queue") cost = { steps: ofCall(scenario.queues[call].consumer).steps, timeMs: 0 };
    else {
      const { groups } = scenario.services[target.name];
      const costs = groups.map((group) => ofSteps(stepsOf(workOf(group.config, target.endpoint)), false));
      cost = costs.reduce((most, next) => (next.steps > most.steps ? next : most));
    }
    known.set(call, cost);
    return cost;
  }

  return ofCall;
}

/** By client: the steps that its requests are expected to take in one run, with no failure and no waiting. */
export function expectedStepsOf(scenario: Scenario): Map<string, number> {
  const costOf = idleCosts(scenario);
  const entries = Object.entries(scenario.clients).map(([name, client]): [string, number] => {
    const { steps, timeMs } = costOf(client.call);
    const activeMs = Math.max(0, Math.min(scenario.duration - client.at, client.for ?? Infinity));
    const cycleMs = Math.max(1, timeMs + (client.think ? meanOf(client.think) : 0));
    const requests = client.rate
      ? requestsUntil(rateSegmentsOf(client, scenario.load), scenario.duration)
      : (usersOf(client, scenario.load) * activeMs) / cycleMs;
    return [name, requests * Math.max(1, steps)];
  });
  return new Map(entries);
}

/** A closed client's users under `load`. A light load leaves one, or an objective would fail for want of requests. */
export function usersOf({ users = 0 }: Pick<Client, "users">, load: number): number {
  return users * load > 0 ? Math.max(1, Math.round(users * load)) : 0;
}
