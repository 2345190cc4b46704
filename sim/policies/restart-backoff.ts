const FIRST_MS = 10_000;
const CAP_MS = 300_000;
const RESET_AFTER_MS = 600_000;

/** The kubelet's CrashLoopBackOff: 0, 10, 20, 40 ... 300 s, and from the top after ten minutes without a restart. */
export class RestartBackoff {
  private nextMs = 0;
  private restartedMs = -Infinity;

  /** The wait after an exit at `exitMs`. */
  delayMs(exitMs: number): number {
    const delayMs = exitMs - this.restartedMs > RESET_AFTER_MS ? 0 : this.nextMs;
    this.nextMs = Math.min(Math.max(2 * delayMs, FIRST_MS), CAP_MS);
    this.restartedMs = exitMs + delayMs;
    return delayMs;
  }
}
