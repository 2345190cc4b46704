import type { Unit } from "../../../sim/metrics/catalog.js";
import { CAUSES } from "../../../sim/metrics/outcomes.js";
import type { Result } from "../../summary.js";
import { CAUSE_COLORS, COLORS, DEGRADED_COLOR, OK_COLOR, STATE_COLORS } from "../charts/palette.js";
import type { Buckets, Merge } from "./buckets.js";

/** One line or layer. `Values` is an array, or its place in a page's data. */
export interface Trace<Values = Float64Array> {
  label: string;
  color: string;
  dashed?: boolean;
  values: Values;
  /** The least and the most of any run. */
  band?: [Values, Values];
}

/** What one panel shows over time. Charts and the page draw the same tracks. */
export interface Track<Values = Float64Array> {
  title: string;
  unit: Unit;
  stacked?: boolean;
  /** `success` may zoom in on the top of its range, and `latency` may turn logarithmic. */
  scale?: "success" | "latency";
  traces: Trace<Values>[];
}

type Bands = Result["bands"];
type Line = [metric: string, label: string, color: string, merge: Merge, dashed?: boolean];

function tracesOf(buckets: Buckets, subject: string, lines: Line[]): Trace[] {
  return lines
    .filter(([metric]) => buckets.has(`${subject}.${metric}`))
    .map(([metric, label, color, merge, dashed]) => {
      return { label, color, dashed, values: buckets.read(`${subject}.${metric}`, merge) };
    });
}

function bandOf(buckets: Buckets, band: Bands[string] | undefined): Trace["band"] {
  return band && [buckets.merged(band.low, "min"), buckets.merged(band.high, "max")];
}

function isEverAboveZero({ values }: Trace): boolean {
  return values.some((value) => value > 0);
}

export function successTrack(buckets: Buckets, client: string, bands: Bands): Track {
  const name = `${client}.success_rate`;
  const values = buckets.read(name, "mean", `${client}.requests`);
  const traces = [{ label: "succeeded", color: COLORS.blue, values, band: bandOf(buckets, bands[name]) }];
  return { title: `${client}: success rate`, unit: "share", scale: "success", traces };
}

/** Failures lie on the axis, where a thin layer can still be seen, and successes on top of them. */
export function outcomeTrack(buckets: Buckets, clients: string[]): Track {
  const rateOf = (metric: string): Float64Array => buckets.rateOfAll(clients.map((client) => `${client}.${metric}`));
  const degraded = rateOf("degraded");
  const traces = [
    ...CAUSES.map((cause) => ({ label: cause, color: CAUSE_COLORS[cause], values: rateOf(`failed.${cause}`) })),
    { label: "degraded", color: DEGRADED_COLOR, values: degraded },
    { label: "ok", color: OK_COLOR, values: rateOf("ok").map((rate, at) => Math.max(0, rate - degraded[at])) },
  ];
  return { title: "Requests by outcome", unit: "per_s", stacked: true, traces: traces.filter(isEverAboveZero) };
}

/** Percentiles cannot be averaged over time, so a step of several buckets shows the highest. Empty if all took no time. */
export function latencyTrack(buckets: Buckets, client: string, bands: Bands = {}): Track {
  const traces = tracesOf(buckets, client, [
    ["p50_ms", "p50", COLORS.blue, "max"],
    ["p90_ms", "p90", COLORS.sky, "max"],
    ["p99_ms", "p99", COLORS.red, "max"],
  ]);
  for (const trace of traces) if (trace.label === "p99") trace.band = bandOf(buckets, bands[`${client}.p99_ms`]);
  return {
    title: `${client}: latency of successes`,
    unit: "ms",
    scale: "latency",
    traces: traces.some(isEverAboveZero) ? traces : [],
  };
}

/** Empty unless the client ever retried or hedged. */
export function attemptTrack(buckets: Buckets, client: string): Track {
  const [attempts, requests] = tracesOf(buckets, client, [
    ["attempts", "attempts", COLORS.orange, "rate"],
    ["requests", "requests", COLORS.blue, "rate"],
  ]);
  const retried = requests && attempts?.values.some((rate, at) => rate > requests.values[at] * 1.001);
  return { title: `${client}: load with retries`, unit: "per_s", traces: retried ? [attempts, requests] : [] };
}

export function saturationTrack(buckets: Buckets, service: string): Track {
  const traces = tracesOf(buckets, service, [
    ["busy", "workers busy", COLORS.blue, "mean"],
    ["cpu", "CPU", COLORS.orange, "mean"],
    ["memory_max", "memory of the fullest instance", COLORS.pink, "max"],
  ]);
  return { title: `${service}: saturation`, unit: "share", traces: traces.filter(isEverAboveZero) };
}

export function waitingTrack(buckets: Buckets, service: string): Track {
  const traces = tracesOf(buckets, service, [["queue_max", "longest queue", COLORS.red, "max"]]);
  return { title: `${service}: waiting for a worker`, unit: "count", traces: traces.filter(isEverAboveZero) };
}

/** Ejection is a proxy's opinion and overlaps the states, so it is a line across them. */
export function fleetTrack(buckets: Buckets, service: string): Track {
  const traces = tracesOf(buckets, service, [
    ["up", "up", OK_COLOR, "mean"],
    ["starting", "starting", STATE_COLORS.starting, "mean"],
    ["down", "down", STATE_COLORS.down, "mean"],
    ["ejected", "out of rotation", STATE_COLORS.ejected, "mean", true],
  ]);
  return { title: `${service}: instances`, unit: "count", stacked: true, traces: traces.filter(isEverAboveZero) };
}

export function depthTrack(buckets: Buckets, queue: string): Track {
  const traces = tracesOf(buckets, queue, [["depth_max", "messages waiting", COLORS.blue, "max"]]);
  return { title: `${queue}: depth`, unit: "count", traces };
}

export function ageTrack(buckets: Buckets, queue: string): Track {
  const traces = tracesOf(buckets, queue, [["oldest_age_max_s", "age of the oldest", COLORS.red, "max"]]);
  return { title: `${queue}: age`, unit: "s", traces };
}

/** Whether a track has anything to tell: a fleet that never changes has not. */
export function varies({ traces }: Track): boolean {
  return traces.length > 1 || traces.some(({ values }) => values.some((value) => Math.abs(value - values[0]) > 1e-6));
}
