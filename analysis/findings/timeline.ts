import { greatest } from "d3-array";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { Series } from "../summary.js";

/** The buckets from `from` up to, but not including, `to`. */
export interface Span {
  from: number;
  to: number;
}

/** A condition is judged over this long, so that one odd second neither starts nor ends a stretch. */
const WINDOW_S = 5;
const GAP_MAX_S = 15;

/** One run's series. A missing count is 0; an average or a ratio with nothing behind it is NaN, which passes no test. */
export class Timeline {
  /** From `warmup` to `duration`. */
  readonly counted: Span;
  private readonly intervalS: number;
  private readonly durationS: number;
  private readonly totals = new Map<string, { sums: Float64Array; known: Float64Array }>();

  constructor(
    private readonly series: Series,
    scenario: Scenario,
  ) {
    this.intervalS = scenario.interval / 1000;
    this.durationS = scenario.duration / 1000;
    const to = series.time_s?.length ?? 0;
    this.counted = { from: Math.min(to, Math.ceil(scenario.warmup / scenario.interval)), to };
  }

  timeS(bucket: number): number {
    return Math.min(bucket * this.intervalS, this.durationS);
  }

  lengthS({ from, to }: Span): number {
    return this.timeS(to) - this.timeS(from);
  }

  /** The whole buckets between two times. */
  between(fromS: number, toS: number): Span {
    const end = this.counted.to;
    const to = toS >= this.durationS ? end : Math.min(end, Math.max(0, Math.floor(toS / this.intervalS + 1e-9)));
    return { from: Math.min(to, Math.max(0, Math.ceil(fromS / this.intervalS - 1e-9))), to };
  }

  at(name: string, bucket: number): number {
    return this.series[name]?.[bucket] ?? Number.NaN;
  }

  sum(name: string, { from, to }: Span): number {
    const totals = this.totalsOf(name);
    return totals ? totals.sums[to] - totals.sums[from] : 0;
  }

  mean(name: string, span: Span): number {
    const known = this.totalsOf(name)?.known;
    return known ? this.sum(name, span) / (known[span.to] - known[span.from]) : Number.NaN;
  }

  ratio(name: string, whole: string, span: Span): number {
    const total = this.sum(whole, span);
    return total > 0 ? this.sum(name, span) / total : Number.NaN;
  }

  max(name: string, span: Span): number {
    return this.at(name, greatest(this.bucketsOf(span), (bucket) => this.at(name, bucket)) ?? -1);
  }

  bucketsOf({ from, to }: Span): number[] {
    return Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index);
  }

  /** The stretches of counted time, each at least `leastS` long, over which `holds` is true. A short gap is bridged. */
  stretches(holds: (span: Span) => boolean, leastS: number): Span[] {
    const width = Math.ceil(WINDOW_S / this.intervalS);
    const found: Span[] = [];
    for (let from = this.counted.from; from < this.counted.to; from += width) {
      const to = Math.min(from + width, this.counted.to);
      if (!holds({ from, to })) continue;
      const last = found.at(-1);
      if (last && this.lengthS({ from: last.to, to: from }) <= GAP_MAX_S && holds({ from: last.from, to }))
        last.to = to;
      else found.push({ from, to });
    }
    for (const span of found) {
      while (span.to - span.from > 1 && !holds({ from: span.from, to: span.from + 1 })) span.from++;
      while (span.to - span.from > 1 && !holds({ from: span.to - 1, to: span.to })) span.to--;
    }
    return found.filter((span) => this.lengthS(span) >= leastS && holds(span));
  }

  longest(holds: (span: Span) => boolean, leastS: number): Span | undefined {
    return greatest(this.stretches(holds, leastS), (span) => this.lengthS(span));
  }

  /** Running totals, made on first use, so that any span costs two look-ups. */
  private totalsOf(name: string): { sums: Float64Array; known: Float64Array } | undefined {
    let totals = this.totals.get(name);
    const values = this.series[name];
    if (totals || !values) return totals;
    totals = { sums: new Float64Array(this.counted.to + 1), known: new Float64Array(this.counted.to + 1) };
    for (let bucket = 0; bucket < this.counted.to; bucket++) {
      totals.sums[bucket + 1] = totals.sums[bucket] + (values[bucket] ?? 0);
      totals.known[bucket + 1] = totals.known[bucket] + (typeof values[bucket] === "number" ? 1 : 0);
    }
    this.totals.set(name, totals);
    return totals;
  }
}
