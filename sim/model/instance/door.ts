import { UNLIMITED } from "../../metrics/server-figures.js";
import { type RateLimiter, REJECT } from "../../policies/rate-limit.js";
import type { Gate } from "./gate.js";
import type { Ops } from "./program.js";

/** Refuses requests of a lower priority than `below` when more than `busyAbove` of a gate's workers are taken. */
export interface ShedRule {
  below: number;
  busyAbove: number;
  gate: Gate;
}

/** One way into a process: its own steps, an endpoint, or the health probe. */
export class Door {
  shedRules: ShedRule[] = [];
  /** Whether it sheds or limits at all. */
  isGuarded = false;
  /** The tally's column for its requests while they work. */
  column = UNLIMITED;
  /** The status of the limit that last refused a request. */
  refusalStatus = 0;

  constructor(
    /** Its place among its process's doors. */
    readonly endpoint: number,
    readonly ops: Ops,
    /** The process's workers; null for a probe that is answered at once. */
    readonly gate: Gate | null,
    readonly bulkhead: Gate | null,
    readonly limiters: RateLimiter[],
    readonly isProbe: boolean,
  ) {}

  /** Whether a request would get a worker at once. */
  get hasRoom(): boolean {
    return (this.gate === null || this.gate.hasRoom) && (this.bulkhead === null || this.bulkhead.hasRoom);
  }

  sheds(priority: number): boolean {
    for (const { below, busyAbove, gate } of this.shedRules) {
      if (priority < below && (gate.inUse + gate.size) / gate.workers > busyAbove) return true;
    }
    return false;
  }

  /** How long to hold a request, or `REJECT`. As in NGINX, one refusal charges no limit, and else the longest hold applies. */
  limit(key: number, nowMs: number): number {
    for (const limiter of this.limiters) {
      this.refusalStatus = limiter.status;
      if (!limiter.allows(key, nowMs)) return REJECT;
    }
    let holdMs = 0;
    for (const limiter of this.limiters) holdMs = Math.max(holdMs, limiter.admit(key, nowMs));
    return holdMs;
  }
}
