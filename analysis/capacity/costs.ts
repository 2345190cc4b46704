import { Backoff } from "../../sim/policies/backoff.js";
import { stepsOf, targetOf, workOf } from "../../sim/scenario/graph.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { Client } from "../../sim/scenario/schema/client.js";
import { NO_ZONE } from "../../sim/scenario/schema/references.js";
import type { ServiceConfig } from "../../sim/scenario/schema/service.js";
import type { Step } from "../../sim/scenario/schema/step.js";
import { mean, sum } from "./arithmetic.js";
import { type Flows, trafficSharesOf } from "./flows.js";

/** What one request takes of an instance on average, if it never has to queue. */
export interface Cost {
  cpuMs: number;
  /** In `wait` steps. */
  waitMs: number;
  /** From taking a worker to the answer, calls included. */
  holdMs: number;
  /** The time for which it borrows a connection, by pool. */
  poolMs: Map<string, number>;
}

/** Costs differ between clients, since their requests differ in size and in how often a cache answers them. */
export interface Costs {
  onInstance(service: string, config: ServiceConfig, endpoint: string | null): Cost;
  /** Until the client has its answer. */
  responseMs(): number;
}

export function costsOf(scenario: Scenario, { passing }: Flows, client: Client): Costs {
  const size = mean(client.size);
  const answerMs = new Map<string, number>();
  const passingShare = (owner: object | string): number => passing.get(owner)?.get(client) ?? 1;

  /** Adds the steps' use to `cost`, `times` over, and returns how long they take once. */
  function add(cost: Cost, service: string, steps: Step[], times: number, together: boolean): number {
    const takenMs = steps.map((step) => {
      const rounds = step.chance * mean(step.repeat) * passingShare(step);
      let onceMs: number;
      if (step.cpu) {
        cost.cpuMs += times * rounds * mean(step.cpu) * size;
        onceMs = (mean(step.cpu) * size) / Math.min(1, scenario.services[service].cores);
      } else if (step.wait) {
        onceMs = mean(step.wait);
        cost.waitMs += times * rounds * onceMs;
      } else if (step.call !== undefined) onceMs = callMs(step.call, scenario.services[service].zone !== NO_ZONE);
      else onceMs = add(cost, service, step.steps ?? step.parallel ?? [], times * rounds, !!step.parallel);
      if (step.pool) cost.poolMs.set(step.pool, (cost.poolMs.get(step.pool) ?? 0) + times * rounds * onceMs);
      return rounds * withRetriesMs(step, onceMs);
    });
    return together ? Math.max(0, ...takenMs) : sum(takenMs);
  }

  /** Only the failures that the target has while nothing is wrong, its `error_rate`, are known here. */
  function withRetriesMs({ call, retry }: Step, onceMs: number): number {
    const service = call === undefined ? undefined : scenario.services[targetOf(scenario, call).name];
    if (!retry || !service || (retry.on && !retry.on.some((on) => on === "error" || on === service.status)))
      return onceMs;
    const backoff = new Backoff(retry);
    let [totalMs, waitMs, chance] = [onceMs, 0, service.error_rate];
    for (let nth = 1; nth < Math.min(retry.attempts, 1000) && chance > 1e-9; nth++) {
      waitMs = backoff.waitMs(nth, waitMs, 0.5);
      totalMs += chance * (waitMs + onceMs);
      chance *= service.error_rate;
    }
    return totalMs;
  }

  function onInstance(service: string, config: ServiceConfig, endpoint: string | null): Cost {
    const cost: Cost = { cpuMs: 0, waitMs: 0, holdMs: 0, poolMs: new Map() };
    cost.holdMs = add(cost, service, stepsOf(workOf(config, endpoint)), 1, false);
    return cost;
  }

  function callMs(call: string, isFromAZone: boolean): number {
    const target = targetOf(scenario, call);
    if (target.kind === "queue") return 0;
    const service = scenario.services[target.name];
    if (!answerMs.has(call)) {
      const parts = trafficSharesOf(service).map(
        ({ group, share }) => share * onInstance(target.name, group.config, target.endpoint).holdMs,
      );
      answerMs.set(call, sum(parts));
    }
    const { same_zone, cross_zone } = scenario.network;
    const local =
      !isFromAZone || service.zone === NO_ZONE ? 0 : service.proxy.prefer_zone ? 1 : 1 / scenario.zones.length;
    const roundTripMs = 2 * (local * mean(same_zone) + (1 - local) * mean(cross_zone));
    return passingShare(call) * (roundTripMs + (answerMs.get(call) as number));
  }

  return { onInstance, responseMs: () => passingShare(client) * callMs(client.call, client.zone !== undefined) };
}
