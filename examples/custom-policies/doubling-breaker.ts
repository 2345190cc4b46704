import type { Breaker } from "brownout-sim";

/**
 * Opens after `failures` in a row. It tries again after `first_wait_ms`, and doubles the wait each time that fails: a
 * blip costs little, and a long outage is left in peace.
 */
export function doublingBreaker(options: Record<string, unknown>): Breaker {
  const failuresMax = Number(options.failures ?? 5);
  const firstWaitMs = Number(options.first_wait_ms ?? 250);
  const waitMaxMs = Number(options.max_wait_ms ?? 8000);
  let failures = 0;
  let waitMs = firstWaitMs;
  let openedMs = -Infinity;
  let onTrial = false;

  return {
    get open() {
      return failures >= failuresMax;
    },
    admit(nowMs) {
      if (!this.open) return true;
      if (onTrial || nowMs < openedMs + waitMs) return false;
      onTrial = true;
      return true;
    },
    record(nowMs, admittedMs, ok) {
      // Attempts from before it opened say nothing new.
      if (admittedMs <= openedMs) return;
      waitMs = onTrial && !ok ? Math.min(2 * waitMs, waitMaxMs) : firstWaitMs;
      failures = ok ? 0 : failures + 1;
      onTrial = false;
      if (this.open) openedMs = nowMs;
    },
    release(admittedMs) {
      if (admittedMs > openedMs) onTrial = false;
    },
  };
}
