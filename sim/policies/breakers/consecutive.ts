import type { Breaker } from "./breaker.js";

/** Opens after so many failures in a row. After `open_for`, one trial call decides; others are refused meanwhile. */
export class ConsecutiveBreaker implements Breaker {
  open = false;
  private failures = 0;
  private openedMs = 0;
  /** When the trial was admitted; infinity while there is none. */
  private trialMs = Infinity;

  constructor(private readonly options: { failures: number; open_for: number }) {}

  admit(nowMs: number): boolean {
    if (!this.open) return true;
    if (this.trialMs !== Infinity || nowMs - this.openedMs < this.options.open_for) return false;
    this.trialMs = nowMs;
    return true;
  }

  record(nowMs: number, admittedMs: number, ok: boolean): void {
    // A straggler from before it opened neither closes it nor extends the wait.
    if (this.open && admittedMs < this.trialMs) return;
    this.failures = ok ? 0 : this.failures + 1;
    this.trialMs = Infinity;
    this.open = !ok && (this.open || this.failures >= this.options.failures);
    if (this.open) this.openedMs = nowMs;
  }

  release(admittedMs: number): void {
    if (admittedMs >= this.trialMs) this.trialMs = Infinity;
  }
}
