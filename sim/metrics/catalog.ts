import { CAUSES, DEGRADATIONS } from "./outcomes.js";

/** A `caller` is a client (`C.`) or a call step (`S.STEP.`); an instance is `S[0].`; an alert is `alerts.NAME.`. */
export type Subject = "caller" | "service" | "instance" | "queue" | "alert";

/** A `share` is 0 to 1, and a `flag` is 0 or 1 in each run. A `ratio` has no upper bound. */
export type Unit = "count" | "share" | "flag" | "ratio" | "ms" | "s" | "per_s" | "bytes" | "cost";

export interface Metric {
  name: string;
  of: readonly Subject[];
  unit: Unit;
  meaning: string;
  better: "higher" | "lower" | "neither";
  /** `run`: one figure for the whole run, so no series and no `during`. `series`: a timeline only. */
  only?: "run" | "series";
}

const CALLER: Subject[] = ["caller"];
const SERVER: Subject[] = ["service", "instance"];
const SERVICE: Subject[] = ["service"];
const QUEUE: Subject[] = ["queue"];
const ALERT: Subject[] = ["alert"];

/** The latency percentiles of a caller, by metric name. */
export const PERCENTILES: Record<string, number> = {
  p50_ms: 0.5,
  p90_ms: 0.9,
  p95_ms: 0.95,
  p99_ms: 0.99,
  p999_ms: 0.999,
  max_ms: 1,
};

type Row = [name: string, unit: Unit, better: Metric["better"], meaning: string, only?: Metric["only"]];

function metricsOf(of: Subject[], rows: Row[]): Metric[] {
  return rows.map(([name, unit, better, meaning, only]) => ({ name, of, unit, better, meaning, only }));
}

export const METRICS: readonly Metric[] = [
  ...metricsOf(CALLER, [
    ["requests", "count", "neither", "Requests started; always `ok` + `failed`"],
    ["ok", "count", "higher", "Requests that succeeded, degraded ones included"],
    ["degraded", "count", "lower", "The part of `ok` that was not the real, fresh answer"],
    ...DEGRADATIONS.map((kind): Row => [`degraded.${kind}`, "count", "lower", `Successes served as \`${kind}\``]),
    ["failed", "count", "lower", "Requests that did not succeed"],
    ...CAUSES.map((cause): Row => [`failed.${cause}`, "count", "lower", `Failures with the root cause \`${cause}\``]),
    ["success_rate", "share", "higher", "`ok` / `requests`"],
    ["degraded_rate", "share", "lower", "`degraded` / `requests`"],
    ["attempts", "count", "lower", "The caller's tries: retries, hedges and those its breaker refused included"],
    ["retry_factor", "ratio", "lower", "`attempts` / `requests`"],
    ["goodput", "per_s", "higher", "Successes per second, by the time they ended"],
    ["breaker_opens", "count", "lower", "Times a closed breaker opened, in any process; a failed trial is not one"],
    ["breaker_open_s", "s", "lower", "Time a breaker was open or on trial, averaged over the caller's processes"],
    ["data_age_p99_s", "s", "lower", "99th percentile of the age of what was served; null if no cache was met"],
    ["pool_wait_p99_ms", "ms", "lower", "99th percentile of the wait for a connection; null without a pool"],
    ["mean_ms", "ms", "lower", "Mean latency of successes, from the start of the first attempt"],
    ...Object.entries(PERCENTILES).map(([name, share]): Row => {
      return [name, "ms", "lower", share === 1 ? "Slowest success" : `Latency that ${share * 100}% of successes beat`];
    }),
    ["failed_p50_ms", "ms", "neither", "Median time to fail, `unfinished` requests aside"],
    ["failed_p99_ms", "ms", "neither", "99th percentile of the time to fail"],
    ["recovered", "flag", "higher", "Whether the success rate came back to its level before the first fault", "run"],
    ["recovery_s", "s", "lower", "From the last fault's end until the success rate was back for good", "run"],
  ]),
  ...metricsOf(SERVER, [
    ["received", "count", "neither", "Requests that reached a live process"],
    ["completed", "count", "neither", "Requests whose work ran to its end, errors included"],
    ["wasted", "count", "lower", "The part of `completed` that ended after the caller had left"],
    ["lost", "count", "lower", "Requests held by a process when it was killed or crashed"],
    ...CAUSES.map(
      (cause): Row => [`failed.${cause}`, "count", "lower", `Failures of kind \`${cause}\` that arose here`],
    ),
    ["ooms", "count", "lower", "Kills for running out of memory"],
    ["restarts", "count", "lower", "Restarts after a kill, a crash or a failed start"],
    ["ejections", "count", "lower", "Times a proxy or Kubernetes took an instance out of rotation"],
    ["busy", "share", "neither", "Share of live workers in use, averaged over time; null without `workers`"],
    ["cpu", "share", "neither", "Share of live cores in use, averaged over time"],
    ["memory_max", "share", "lower", "Most memory on one instance, as a share of its limit; null without one"],
    ["memory_max_bytes", "bytes", "lower", "Most memory on one instance; null without `memory`"],
    ["queue_max", "count", "lower", "Longest wait for a worker on one instance, in requests"],
    ["in_progress", "ratio", "neither", "Requests that hold a worker, averaged over time"],
    ["up", "ratio", "neither", "Instances whose process is serving, averaged over time", "series"],
    ["starting", "ratio", "neither", "Instances that are starting", "series"],
    ["down", "ratio", "neither", "Instances that are crashed, gone dark or waiting to restart", "series"],
    ["impaired", "ratio", "neither", "Instances that are up but under a fault, such as `hang` or `slow`", "series"],
    ["ejected", "ratio", "neither", "Instances out of rotation, averaged over the proxies", "series"],
  ]),
  ...metricsOf(SERVICE, [
    ["instances_max", "count", "neither", "Most instances at once, starting ones included"],
    ["connections_max", "count", "lower", "Most pooled connections open to the service at once"],
    ["cost", "cost", "lower", "Instance-hours times `cost`; null without it"],
  ]),
  ...metricsOf(
    ["service", "caller"],
    [
      [
        "cache_hit_rate",
        "share",
        "higher",
        "Fresh hits among look-ups, in the caches that hold this service's answers or in this caller's own",
      ],
      ["cache_evictions", "count", "lower", "Entries dropped for `max_entries` or `inactive`"],
    ],
  ),
  ...metricsOf(QUEUE, [
    ["published", "count", "neither", "Messages offered, dropped ones included"],
    ["consumed", "count", "higher", "Messages processed and acknowledged"],
    ["expired", "count", "lower", "Messages dropped undelivered at their `ttl`"],
    ["dropped", "count", "lower", "Messages refused because the queue was at its `limit`"],
    ["duplicates", "count", "lower", "Times a message was processed to success again"],
    ["dead_lettered", "count", "lower", "Messages given up after `max_deliveries`"],
    ["pending", "count", "lower", "Messages still waiting or with a consumer at the end"],
    ["success_rate", "share", "higher", "`consumed`, of the messages that ended or were left waiting"],
    ["p50_ms", "ms", "lower", "Median time from publishing to done"],
    ["p99_ms", "ms", "lower", "99th percentile of the time from publishing to done"],
    ["depth_max", "count", "lower", "Most messages waiting at once"],
    ["oldest_age_max_s", "s", "lower", "Greatest age that a waiting message reached"],
    ["drain_s", "s", "lower", "From the deepest point until empty; null if it never emptied", "run"],
  ]),
  ...metricsOf(ALERT, [
    ["fired", "flag", "neither", "Whether the alert fired", "run"],
    ["fired_s", "s", "neither", "When it first fired", "run"],
    ["lead_s", "s", "higher", "How long before users were hurt it fired; negative if after", "run"],
  ]),
];

export function metricOf(subject: Subject, name: string): Metric | undefined {
  return METRICS.find((metric) => metric.name === name && metric.of.includes(subject));
}

const LONGEST_FIRST = METRICS.toSorted((a, b) => b.name.length - a.name.length);

/** The entry for a full name such as `uploads.failed.timeout`. Entries that share a name share a unit. */
export function describeMetric(fullName: string): Metric | undefined {
  return LONGEST_FIRST.find((metric) => fullName.endsWith(`.${metric.name}`));
}

/** Series are kept for this many instances of each service. */
export const INSTANCES_WITH_SERIES = 32;

export function instanceSubject(service: string, index: number): string {
  return `${service}[${index}]`;
}

/** The prefix of a service's series in one zone, as in `resizer@b.received`. */
export function zoneSubject(service: string, zone: string): string {
  return `${service}@${zone}`;
}

export function alertSubject(alert: string): string {
  return `alerts.${alert}`;
}
