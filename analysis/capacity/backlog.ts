import { targetOf } from "../../sim/scenario/graph.js";
import { placesOf, victimsAmong } from "../../sim/scenario/placement.js";
import { isInstanceFault, type Scenario } from "../../sim/scenario/scenario.js";
import type { QueueConfig } from "../../sim/scenario/schema/document.js";
import { exceeds, mean, sum } from "./arithmetic.js";
import type { Demand } from "./demand.js";
import { scheduledCountOf, settledCountOf, startupMsOf } from "./fleet.js";
import { averageOf, type Part } from "./limits.js";
import type { Load, Loads } from "./loads.js";
import { between, endOfMs, timedEventsOf } from "./stretches.js";

/** A queue as a fluid: messages flow in and out at their mean rates. */
export interface Backlog {
  /** The greatest depth, if nothing expired or was refused. The rest of these figures assume the same. */
  messages: number;
  atMs: number;
  /** The mean rates while it built up. */
  inPerS: number;
  outPerS: number;
  buildS: number;
  /** From the greatest depth until empty, with the last rates going on past `duration`; infinite if it never is. */
  drainS: number;
  /** The longest that a message waits. */
  waitS: number;
  /** Messages that reach the `ttl` before `duration`, with the queue's `limit` and `order` as written. */
  expired: number;
}

/** A short time in which the rates are taken to be steady. */
interface Slice {
  toMs: number;
  lengthS: number;
  inPerS: number;
  outPerS: number;
}

const SLICES = 2000;

/** Null for a queue that no client's requests reach. */
export function backlogOf(scenario: Scenario, demand: Demand, queue: string): Backlog | null {
  if (!demand.stretches[0].first.publishedPerS.has(queue)) return null;
  const slices = slicesOf(scenario, demand, queue);
  const backlog: Backlog = { messages: 0, atMs: 0, inPerS: 0, outPerS: 0, buildS: 0, drainS: 0, waitS: 0, expired: 0 };
  let [depth, published, buildS] = [0, 0, 0];
  for (const { toMs, lengthS, inPerS, outPerS } of slices) {
    const next = depth + (exceeds(inPerS, outPerS) || exceeds(outPerS, inPerS) ? (inPerS - outPerS) * lengthS : 0);
    [published, buildS] = next > 0 ? [published + inPerS * lengthS, buildS + lengthS] : [0, 0];
    if (exceeds(next, backlog.messages)) {
      const rates = { inPerS: published / buildS, outPerS: Math.max(0, published - next) / buildS };
      Object.assign(backlog, { messages: next, atMs: toMs, buildS, drainS: Infinity, ...rates });
    } else if (next <= 0 && backlog.drainS === Infinity) {
      backlog.drainS = (toMs - backlog.atMs) / 1000 - lengthS + depth / (outPerS - inPerS);
    }
    depth = Math.max(0, next);
  }
  const last = slices[slices.length - 1];
  if (backlog.drainS === Infinity && exceeds(last.outPerS, last.inPerS))
    backlog.drainS = (last.toMs - backlog.atMs) / 1000 + depth / (last.outPerS - last.inPerS);
  const { ttl, limit, order } = scenario.queues[queue];
  backlog.waitS = Math.max(followMessages(slices, { order }).waitS, depth > 0 ? depth / last.outPerS : 0);
  backlog.expired = followMessages(slices, { ttl, limit, order }).expired;
  return backlog;
}

/** Keeps the messages of each slice together, to know their age. Priorities are served as if in order of arrival. */
function followMessages(
  slices: Slice[],
  { ttl = Infinity, limit = Infinity, order }: Pick<QueueConfig, "ttl" | "limit" | "order">,
): { waitS: number; expired: number } {
  const batches: { atMs: number; messages: number }[] = [];
  let [depth, expired, waitMs] = [0, 0, 0];
  for (const { toMs, lengthS, inPerS, outPerS } of slices) {
    let room = outPerS * lengthS * (1 + 1e-7);
    const accepted = Math.min(inPerS * lengthS, limit - depth + room);
    if (accepted > 0) batches.push({ atMs: toMs, messages: accepted });
    depth = Math.max(0, depth + accepted - room);
    while (batches.length > 0 && room > 0) {
      const batch = batches[order === "lifo" ? batches.length - 1 : 0];
      [batch.messages, room] = [batch.messages - room, room - batch.messages];
      if (batch.messages <= 0) batches.splice(order === "lifo" ? -1 : 0, 1);
    }
    while (batches.length > 0 && toMs - batches[0].atMs >= ttl) {
      expired += batches[0].messages;
      depth -= batches[0].messages;
      batches.shift();
    }
    if (batches.length > 0) waitMs = Math.max(waitMs, toMs - batches[0].atMs);
  }
  return { waitS: waitMs / 1000, expired };
}

function slicesOf(scenario: Scenario, demand: Demand, queue: string): Slice[] {
  const target = targetOf(scenario, scenario.queues[queue].consumer);
  const [name, endpoint] = [target.name, target.kind === "service" ? target.endpoint : null];
  const scheduledAt = scheduledCountOf(scenario, name);
  const workingAt = workingShareOf(scenario, name);
  const inPerSOf = (loads: Loads): number => loads.publishedPerS.get(queue) as number;
  const startupMs = startupMsOf(scenario.services[name]);
  const edgesMs = timedEventsOf(scenario)
    .flatMap((event) => [event.at, endOfMs(event)])
    .flatMap((ms) => [ms, ms + startupMs]);
  const slices: Slice[] = [];
  for (const stretch of demand.stretches) {
    const service = stretch.scenario.services[name];
    const outflowWith = outflowOf(stretch.last.services.get(name) as Load, endpoint);
    const servicePerSOf = (loads: Loads): number => (loads.services.get(name) as Load).perS;
    for (let fromMs = stretch.fromMs; fromMs < stretch.toMs;) {
      const toMs = Math.min(fromMs + scenario.duration / SLICES, stretch.toMs, ...edgesMs.filter((ms) => ms > fromMs));
      const atMs = (fromMs + toMs) / 2;
      const [inPerS, perS] = [between(stretch, atMs, inPerSOf), between(stretch, atMs, servicePerSOf)];
      const load = { ...(stretch.last.services.get(name) as Load), perS };
      const count = service.autoscale ? settledCountOf(service, service.autoscale, load) : scheduledAt(atMs);
      const outPerS = outflowWith(count * workingAt(atMs), perS, inPerS);
      slices.push({ toMs, lengthS: (toMs - fromMs) / 1000, inPerS, outPerS });
      fromMs = toMs;
    }
  }
  return slices;
}

/** The messages a second that so many consumers can take: their own, and whatever the service's whole load leaves. */
function outflowOf(load: Load, endpoint: string | null): (instances: number, perS: number, inPerS: number) => number {
  const groups = load.groups.map(({ share, parts, limits }) => {
    const own = parts.filter((part) => part.endpoint === endpoint);
    const perMessage = (takenBy: (part: Part) => number): number => averageOf(own, takenBy) / averageOf(own, () => 1);
    const costs = limits.map((limit) => ({ ...limit, perMessage: perMessage(limit.takenBy) }));
    return { share, limits: costs.filter((limit) => limit.perMessage > 0) };
  });
  return (instances, perS, inPerS) => {
    if (instances === 0) return 0;
    const spare = groups.map(({ share, limits }) => {
      const left = limits.map(
        ({ supply, perRequest, perMessage }) => (instances * supply - perS * perRequest) / perMessage,
      );
      return share * Math.min(...left);
    });
    return Math.max(0, inPerS + sum(spare));
  };
}

/** The share of a service's capacity that its faults leave, over time. */
function workingShareOf(scenario: Scenario, name: string): (atMs: number) => number {
  const places = placesOf(scenario, name);
  const losses = timedEventsOf(scenario).flatMap((event) => {
    if (!isInstanceFault(event) || ["latency", "errors", "unhealthy"].includes(event.do)) return [];
    const struck = victimsAmong(scenario, event, name, places).length / Math.max(1, places.length);
    const restartMs = event.do === "crash" || event.do === "blackhole" ? startupMsOf(scenario.services[name]) : 0;
    const left = 1 - struck * (event.do === "slow" ? 1 - 1 / mean(event.factor) : 1);
    return [{ fromMs: event.at, toMs: endOfMs(event) + restartMs, left }];
  });
  return (atMs) =>
    losses.reduce((share, { fromMs, toMs, left }) => share * (fromMs <= atMs && atMs < toMs ? left : 1), 1);
}
