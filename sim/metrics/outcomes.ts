/** Why a call failed. In the model a cause is its place in this list, counted from 1; 0 is success. */
export const CAUSES = [
  "timeout",
  "refused",
  "reset",
  "error",
  "queue_full",
  "queue_timeout",
  "rate_limited",
  "shed",
  "breaker_open",
  "no_upstream",
  "pool_timeout",
  "unfinished",
] as const;
export type CauseName = (typeof CAUSES)[number];
export type Cause = number;

export function causeOf(name: CauseName): Cause {
  return CAUSES.indexOf(name) + 1;
}

export const OK: Cause = 0;
export const TIMEOUT = causeOf("timeout");
export const REFUSED = causeOf("refused");
export const RESET = causeOf("reset");
export const ERROR = causeOf("error");
export const QUEUE_FULL = causeOf("queue_full");
export const QUEUE_TIMEOUT = causeOf("queue_timeout");
export const RATE_LIMITED = causeOf("rate_limited");
export const SHED = causeOf("shed");
export const BREAKER_OPEN = causeOf("breaker_open");
export const NO_UPSTREAM = causeOf("no_upstream");
export const POOL_TIMEOUT = causeOf("pool_timeout");
export const UNFINISHED = causeOf("unfinished");

/** What a degraded success was served from, counted from 1; 0 is a plain success. The later is the worse. */
export const DEGRADATIONS = ["backup", "stale", "fallback"] as const;
export const PLAIN = 0;
export const BACKUP = 1;
export const STALE = 2;
export const FALLBACK = 3;
