import { runOf } from "./scenarios.js";

/**
 * Sends single requests to the service `api`, each from a client of its own: `r0`, `r1` and so on. A request is a time
 * in ms, or `{ atMs }` with client keys. `outcomes` has "ok", a kind of degraded answer or a cause for each, with the
 * ms that it took.
 */
export function trace(api, requests, { services, clients, seed = 1, ...rest } = {}) {
  const senders = requests.map((request, index) => {
    const { atMs, ...keys } = typeof request === "number" ? { atMs: request } : request;
    return [`r${index}`, { call: "api", users: 1, at: `${atMs}ms`, for: "1ms", ...keys }];
  });
  const written = { clients: { ...Object.fromEntries(senders), ...clients }, services: { api, ...services } };
  const result = runOf({ duration: "100s", ...written, ...rest }, {}, seed);
  return { ...result, outcomes: senders.map(([name]) => outcomeOf(result.metrics, name)) };
}

/** How a client's one request ended, and the ms that it took. */
export function outcomeOf(metrics, client) {
  const isKind = (name) => name.startsWith(`${client}.failed.`) || name.startsWith(`${client}.degraded.`);
  const kind = Object.keys(metrics).find((name) => isKind(name) && metrics[name] > 0);
  const ms = metrics[`${client}.mean_ms`] ?? metrics[`${client}.failed_p50_ms`];
  return [kind?.split(".")[2] ?? "ok", ...(ms === null ? [] : [Math.round(ms)])].join(" ");
}

/** Even arrivals from the client `web` to the service `api`: the first comes half a gap after the start. */
export function steady(web, api, { services, clients, seed = 1, ...rest } = {}) {
  const written = {
    clients: { web: { call: "api", arrivals: "even", ...web }, ...clients },
    services: { api, ...services },
  };
  return runOf({ duration: "100s", ...written, ...rest }, {}, seed);
}

/** The start, in seconds, of each bucket in which a series is above 0. */
export function timesOf({ timeline }, name) {
  return timeline.time_s.filter((_, bucket) => timeline.series[name]?.[bucket] > 0).map(rounded);
}

/** A series as `[second, value]` wherever its value changes. */
export function changesOf({ timeline }, name) {
  const values = Array.from(timeline.series[name], rounded);
  return values.flatMap((value, bucket) =>
    Object.is(value, values[bucket - 1]) ? [] : [[rounded(timeline.time_s[bucket]), value]],
  );
}

/** One metric of each instance of a service, in order of number. */
export function perInstance({ metrics, timeline }, name, service = "api") {
  return timeline.instances[service].map((_, index) => metrics[`${service}[${index}].${name}`]);
}

/** For what has a random phase, such as a probe. */
export const SEEDS = [1, 2, 3, 4, 5, 6];

function rounded(value) {
  return Number(value.toFixed(6));
}
