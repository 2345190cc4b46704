import type { Breaker } from "./breaker.js";
import { SlidingWindow } from "./window.js";

const REQUESTS = 0;
const ACCEPTS = 1;

/**
 * Adaptive throttling from Google's SRE book: refuses a call with probability (requests - k * accepts) / (requests + 1),
 * counted for each priority apart. A call counts when it ends, so calls that are merely under way throttle nothing.
 */
export class AdaptiveBreaker implements Breaker {
  open = false;
  private readonly windows = new Map<number, SlidingWindow>();

  constructor(private readonly options: { k: number; window: number }) {}

  admit(nowMs: number, random: number, priority: number): boolean {
    const window = this.windowAt(nowMs, priority);
    const { totals } = window;
    const chance = (totals[REQUESTS] - this.options.k * totals[ACCEPTS]) / (totals[REQUESTS] + 1);
    if (chance > 0 !== this.open) this.open = chance > 0 || this.throttlesAny(nowMs);
    if (random >= chance) return true;
    window.add(REQUESTS);
    return false;
  }

  record(nowMs: number, _admittedMs: number, ok: boolean, priority: number): void {
    const window = this.windowAt(nowMs, priority);
    window.add(REQUESTS);
    if (ok) window.add(ACCEPTS);
  }

  release(): void {}

  private throttlesAny(nowMs: number): boolean {
    for (const priority of this.windows.keys()) {
      const { totals } = this.windowAt(nowMs, priority);
      if (totals[REQUESTS] > this.options.k * totals[ACCEPTS]) return true;
    }
    return false;
  }

  private windowAt(nowMs: number, priority: number): SlidingWindow {
    let window = this.windows.get(priority);
    if (window === undefined) {
      window = new SlidingWindow(this.options.window / 1000);
      this.windows.set(priority, window);
    }
    window.advanceTo(Math.floor(nowMs / 1000));
    return window;
  }
}
