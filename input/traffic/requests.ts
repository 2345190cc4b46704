import { DDSketch } from "@datadog/sketches-js";
import { sum } from "d3-array";
import { formatTime } from "../../sim/scenario/units.js";
import { rangeWithoutStrays } from "./strays.js";
import { DAY_MS } from "./times.js";
import { counted, type Latency, lineStart, type Reading, type Recording } from "./traffic.js";

const BUCKETS_MAX = 200_000;
const SILENCE_MS = 600_000;
/** Logs round to whole milliseconds, and a distribution cannot be fitted through 0. */
const LATENCY_MIN_MS = 0.5;

interface Bucket {
  requests: number;
  line: number;
}

/** Counts single requests, in any order, by the second in which they began. Its memory is bounded. */
export class RequestTally {
  requests = 0;
  private widthMs = 1000;
  /** Only seconds that have requests, so that a stray time costs one entry. */
  private buckets = new Map<number, Bucket>();
  private readonly latencies = new DDSketch({ relativeAccuracy: 0.002 });

  add(startMs: number, line: number, latencyMs: number | undefined): void {
    this.requests++;
    if (latencyMs !== undefined) this.latencies.accept(Math.max(latencyMs, LATENCY_MIN_MS));
    const index = Math.floor(startMs / this.widthMs);
    const bucket = this.buckets.get(index);
    if (bucket) bucket.requests++;
    else this.buckets.set(index, { requests: 1, line });
    while (this.buckets.size > BUCKETS_MAX) this.widen();
  }

  private widen(): void {
    const wider = new Map<number, Bucket>();
    for (const [index, bucket] of this.buckets) {
      const other = wider.get(Math.floor(index / 2));
      if (other) other.requests += bucket.requests;
      else wider.set(Math.floor(index / 2), bucket);
    }
    this.buckets = wider;
    this.widthMs *= 2;
  }

  private latency(): Latency | undefined {
    const { count, min, max } = this.latencies;
    if (count === 0) return undefined;
    const at = (share: number): string => {
      const ms = Math.min(max, Math.max(min, this.latencies.getValueAtQuantile(share)));
      return formatTime(Number(ms.toPrecision(3)));
    };
    const percentiles = { p10: at(0.1), p50: at(0.5), p90: at(0.9), p99: at(0.99) };
    if (percentiles.p10 === percentiles.p99) return percentiles.p50;
    return count >= 10_000 ? { ...percentiles, p999: at(0.999) } : percentiles;
  }

  /** The buckets in order, without those that a wrong clock put far from the rest. */
  private sorted(reading: Reading): [number, Bucket][] {
    const all = [...this.buckets].sort(([a], [b]) => a - b);
    const atMs = all.map(([index]) => index * this.widthMs);
    const weights = all.map(([, bucket]) => bucket.requests);
    const [first, last] = rangeWithoutStrays(atMs, weights, DAY_MS);
    const strays = [...all.slice(0, first), ...all.slice(last + 1)].map(([, bucket]) => bucket);
    if (strays.length > 0) {
      const requests = sum(strays, (bucket) => bucket.requests);
      const message = `Left out ${counted(requests, "request")} dated more than a day from all the others, such as this.`;
      reading.warn(message, lineStart(strays[0].line));
    }
    return all.slice(first, last + 1);
  }

  recording(reading: Reading): Recording {
    if (this.requests === 0) reading.refuse("The file has no requests.");
    const { widthMs } = this;
    if (widthMs > 1000) reading.warn(`The log is so long that it was counted in steps of ${formatTime(widthMs)}.`);
    const atMs: number[] = [];
    const perS: number[] = [];
    const silence = { ms: 0, line: 1 };
    let endMs = Infinity;
    for (const [index, { requests, line }] of this.sorted(reading)) {
      const startMs = index * widthMs;
      if (startMs > endMs) {
        atMs.push(endMs);
        perS.push(0);
        if (startMs - endMs > silence.ms) Object.assign(silence, { ms: startMs - endMs, line });
      }
      atMs.push(startMs);
      perS.push((requests * 1000) / widthMs);
      endMs = startMs + widthMs;
    }
    if (silence.ms > Math.max(SILENCE_MS, (endMs - atMs[0]) / 4)) {
      const message = `There is no request for ${formatTime(silence.ms)} before this one, and the replay is silent as long.`;
      reading.warn(message, lineStart(silence.line));
    }
    return { atMs: [...atMs, endMs], perS: [...perS, 0], endMs, latency: this.latency() };
  }
}

/** An option that has no effect here would mislead whoever set it. */
export function refuseRateOptions(reading: Reading): void {
  const { column, counter } = reading.options;
  if (column === undefined && !counter) return;
  const key = column === undefined ? "counter" : "column";
  reading.refuse(`This file lists single requests, which are counted. Leave \`${key}\` out.`);
}
