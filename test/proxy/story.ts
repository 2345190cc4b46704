import { runOf } from "../support/scenarios.js";
import { outcomeOf } from "../support/trace.js";

/** A fault from the start of the run, unless `rest` says otherwise. */
export const fault = (kind, instance, rest = {}) => ({ do: kind, service: "pool", instance, at: 0, ...rest });

/**
 * Sends single requests to `pool`, each from a client of its own. A request is a time in ms, or that and client keys.
 * `outcomes` has "ok", a kind of degraded answer or a cause for each, with the ms that it took.
 */
export function story(pool, requests, { events = [], services = {}, duration = "200s", seed = 1 } = {}) {
  const clients = requests.map((request, index) => {
    const { atMs, ...keys } = typeof request === "number" ? { atMs: request } : request;
    const once = { rate: "1000/s", arrivals: "even", at: `${atMs}ms`, for: "1ms" };
    return [`r${index}`, { call: "pool", keys: { count: 1 }, ...once, ...keys }];
  });
  const document = { name: "story", duration, clients: Object.fromEntries(clients), services: { pool, ...services } };
  const { metrics, timeline } = runOf({ ...document, events }, {}, seed);
  const outcomes = clients.map(([name]) => outcomeOf(metrics, name));
  const received = timeline.instances.pool.map((_, index) => metrics[`pool[${index}].received`]);
  return { outcomes, received, metrics, timeline };
}

// NGINX keeps some times in whole seconds, and each seed begins somewhere else in one.
export { SEEDS } from "../support/trace.js";
