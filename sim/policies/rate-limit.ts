import type { RateLimitConfig } from "../scenario/schema/proxy.js";
import { ABSENT, KeyTable } from "./key-table.js";

export const REJECT = -1;

const EXCESS = 0;
const LAST_MS = 1;

/** NGINX's `limit_req`: a leaky bucket in thousandths of a request, on a clock of whole milliseconds. */
export class RateLimiter {
  status = 0;
  private leakPerS = 0;
  private excessMax = 0;
  private excessUnheld = 0;
  private perKey = false;
  private readonly buckets: KeyTable;

  constructor(config: RateLimitConfig, onGrow: () => void) {
    this.buckets = new KeyTable(2, onGrow);
    this.configure(config);
  }

  configure({ rate, burst, delay, nodelay, per, status }: RateLimitConfig): void {
    // NGINX rounds down, so 1r/m is really one request in 62.5 s.
    this.leakPerS = Math.floor(rate * 1000 + 1e-6);
    this.excessMax = burst * 1000;
    this.excessUnheld = nodelay ? Infinity : delay * 1000;
    this.perKey = per === "key";
    this.status = status;
  }

  /** Whether `admit` would, without charging the request. */
  allows(key: number, nowMs: number): boolean {
    return this.excessAt(this.buckets.find(this.perKey ? key : 0), Math.floor(nowMs)) <= this.excessMax;
  }

  /** How long to hold the request, or `REJECT`. A rejected request leaves the bucket as it was. */
  admit(key: number, nowMs: number): number {
    // NGINX skips the limit for a request without a key, such as a probe's own call.
    if (this.perKey && key < 0) return 0;
    const { buckets } = this;
    const wholeMs = Math.floor(nowMs);
    const found = buckets.find(this.perKey ? key : 0);
    const excess = this.excessAt(found, wholeMs);
    if (excess > this.excessMax) return REJECT;
    const bucket = found === ABSENT ? this.newBucket(this.perKey ? key : 0, wholeMs) : found;
    if (this.perKey) buckets.touch(bucket);
    buckets.set(bucket, EXCESS, excess);
    buckets.set(bucket, LAST_MS, wholeMs);
    return excess > this.excessUnheld ? Math.floor(((excess - this.excessUnheld) * 1000) / this.leakPerS) : 0;
  }

  private excessAt(bucket: number, wholeMs: number): number {
    if (bucket === ABSENT) return 0;
    const leaked = Math.floor((this.leakPerS * (wholeMs - this.buckets.get(bucket, LAST_MS))) / 1000);
    return Math.max(0, this.buckets.get(bucket, EXCESS) - leaked + 1000);
  }

  /** A bucket that has run dry acts like one that was never there, so it makes way for the new one. */
  private newBucket(key: number, wholeMs: number): number {
    const oldest = this.buckets.oldest();
    if (oldest !== ABSENT && this.excessAt(oldest, wholeMs) === 0 && this.buckets.get(oldest, LAST_MS) < wholeMs)
      this.buckets.remove(oldest);
    return this.buckets.add(key);
  }
}
