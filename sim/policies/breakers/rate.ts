import type { WallClock } from "../../kernel/wall-clock.js";
import type { BreakerConfig } from "../../scenario/schema/call-policy.js";
import type { Breaker } from "./breaker.js";
import { SlidingWindow } from "./window.js";

const CALLS = 0;
const FAILURES = 1;
const SLOW = 2;

/** Resilience4j's breaker: opens on the share of failed or slow calls in a window, and closes on a batch of trials. */
export class RateBreaker implements Breaker {
  open = false;
  private onTrial = false;
  private openedMs = 0;
  private permits = 0;
  private readonly window: SlidingWindow;
  private readonly trials: SlidingWindow;
  private readonly byTime: boolean;
  private readonly callsMin: number;

  constructor(
    private readonly options: BreakerConfig & { type: "rate" },
    private readonly wall: WallClock,
  ) {
    const { window, min_calls } = options;
    this.byTime = "seconds" in window;
    this.window = new SlidingWindow("seconds" in window ? window.seconds : window.calls);
    this.callsMin = "seconds" in window ? min_calls : Math.min(min_calls, window.calls);
    this.trials = new SlidingWindow(1);
  }

  admit(nowMs: number): boolean {
    if (!this.open) return true;
    if (!this.onTrial) {
      if (nowMs <= this.openedMs + this.options.open_for) return false;
      this.onTrial = true;
      this.permits = this.options.trials;
      this.trials.clear();
    }
    if (this.permits === 0) return false;
    this.permits--;
    return true;
  }

  /** A result goes to the state that it finds, so a straggler from before the breaker opened counts as a trial. */
  record(nowMs: number, admittedMs: number, ok: boolean): void {
    if (this.open && !this.onTrial) return;
    const window = this.onTrial ? this.trials : this.window;
    if (!this.onTrial) {
      if (this.byTime) window.advanceTo(this.wall.secondAt(nowMs));
      else window.advance();
    }
    window.add(CALLS);
    if (!ok) window.add(FAILURES);
    // The margin keeps a call of exactly `slow_after` from counting through rounding.
    if (nowMs - admittedMs > this.options.slow_after + 1e-6) window.add(SLOW);
    const { totals } = window;
    if (totals[CALLS] < (this.onTrial ? Math.min(this.options.min_calls, this.options.trials) : this.callsMin)) return;
    const wasOnTrial = this.onTrial;
    this.onTrial = false;
    this.open =
      reaches(totals[FAILURES], totals[CALLS], this.options.threshold) ||
      reaches(totals[SLOW], totals[CALLS], this.options.slow_threshold);
    if (this.open) this.openedMs = nowMs;
    else if (wasOnTrial) this.window.clear();
  }

  release(): void {
    if (this.onTrial) this.permits++;
  }
}

/** Resilience4j compares percentages as 32-bit floats. */
function reaches(count: number, calls: number, threshold: number): boolean {
  return count > 0 && Math.fround((count * 100) / calls) >= Math.fround(threshold * 100);
}
