import type { RetryConfig } from "../scenario/schema/call-policy.js";

/** The wait before each retry, with the jitters of the AWS Architecture Blog's "Exponential Backoff And Jitter". */
export class Backoff {
  private readonly baseMs: number;
  private readonly capMs: number;
  private readonly multiplier: number;
  private readonly jitter: RetryConfig["jitter"];

  constructor(options: Pick<RetryConfig, "backoff" | "multiplier" | "max_backoff" | "jitter">) {
    this.baseMs = options.backoff;
    // With no cap, thirty years keeps the arithmetic finite.
    this.capMs = options.max_backoff ?? 1e12;
    this.multiplier = options.multiplier;
    this.jitter = options.jitter;
  }

  /** `retry` counts from 1. `previousMs` is the wait before the retry before, which only `decorrelated` reads. */
  waitMs(retry: number, previousMs: number, random: number): number {
    const { baseMs, capMs, jitter } = this;
    if (baseMs === 0) return 0;
    if (jitter === "decorrelated") {
      return Math.min(capMs, baseMs + random * (3 * (retry === 1 ? baseMs : Math.max(previousMs, baseMs)) - baseMs));
    }
    const ceilingMs = Math.min(capMs, retry === 1 ? baseMs : baseMs * this.multiplier ** (retry - 1));
    if (jitter === "none") return ceilingMs;
    return jitter === "full" ? random * ceilingMs : (ceilingMs * (1 + random)) / 2;
  }
}
