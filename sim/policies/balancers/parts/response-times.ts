import { Seat } from "./seats.js";

const SAMPLE_WEIGHT = 0.05;
const KEPT_WEIGHT = 0.95;
/** Because of rounding, a sample that is closer than this to the average never moves it. */
const DEAD_BAND_MS = 10;

/** NGINX's running average of whole milliseconds. */
export function averaged(averageMs: number, sampleMs: number): number {
  return averageMs === 0 ? sampleMs : Math.floor(SAMPLE_WEIGHT * sampleMs + KEPT_WEIGHT * averageMs + 0.5);
}

/** How much of an average is left after n samples, up to the n at which that is nothing. */
const KEPT_AFTER = Float64Array.from({ length: 400 }, (_, samples) => KEPT_WEIGHT ** samples);

/** What `least_time` knows of a peer. All its times are whole milliseconds. */
export class TimedSeat extends Seat {
  /** Idleness halves its average once in this time. */
  readonly periodSeconds: number = this.peer.host.failTimeoutMs / 1000 + 1;
  averageMs = 0;
  /** The average, halved for each `fail_timeout` that the peer has been idle. */
  fadedMs = 0;
  /** The time that its place in the ranking rests on. */
  rankedMs = 0;
  /** When idleness next halves its average, and its entry in the heap of those times. */
  fadeSecond = Infinity;
  fadeHandle = 0;
  /** `inflight`: the running average of how long its open attempts have been open. */
  inflightMs = 0;
  /** Its position among the eligible peers that have open attempts, or -1. */
  busyIndex = -1;
  /** The number of the latest pick that `inflightMs` takes into account. */
  sampledPick = 0;
  private openCount = 0;
  private startsSumMs = 0;
  private meanStartMs = 0;

  /** `change` is 1 for an attempt that opens, and -1 for one that ends. */
  count(startedMs: number, change: number): void {
    this.openCount += change;
    this.startsSumMs += change * startedMs;
    if (this.openCount > 0) this.meanStartMs = Math.ceil(this.startsSumMs / this.openCount);
  }

  /** Averages in the mean age of the open attempts, once for each pick since the last time. */
  sampleInflight(nowMs: number, pick: number): void {
    const missed = pick - this.sampledPick - 1;
    if (missed < 0) return;
    const ageMs = nowMs - this.meanStartMs;
    this.sampledPick = pick;
    this.inflightMs = averaged(this.inflightMs, ageMs);
    const gapMs = this.inflightMs - ageMs;
    if (missed === 0 || Math.abs(gapMs) <= DEAD_BAND_MS) return;
    const leftMs = Math.abs(gapMs) * KEPT_AFTER[Math.min(missed, KEPT_AFTER.length - 1)];
    this.inflightMs = ageMs + Math.sign(gapMs) * Math.max(DEAD_BAND_MS, Math.round(leftMs));
  }
}
