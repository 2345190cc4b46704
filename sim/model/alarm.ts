import { type Clock, NO_TIMER, type Timer } from "../kernel/clock.js";

/** One timer with one job, for what is not on the hot path. */
export class Alarm {
  private timer: Timer = NO_TIMER;

  constructor(
    private readonly clock: Clock,
    private readonly action: () => void,
  ) {}

  get isSet(): boolean {
    return this.timer !== NO_TIMER;
  }

  /** Replaces any earlier setting. */
  setAfter(delayMs: number): void {
    this.clock.cancel(this.timer);
    this.timer = delayMs > 0 ? this.clock.after(delayMs, ring, this) : this.clock.soon(ring, this);
  }

  /** Rings at this instant, once, however often it is asked. */
  setSoon(): void {
    if (this.timer === NO_TIMER) this.timer = this.clock.soon(ring, this);
  }

  cancel(): void {
    this.timer = this.clock.cancel(this.timer);
  }

  ring(): void {
    this.timer = NO_TIMER;
    this.action();
  }
}

function ring(alarm: Alarm): void {
  alarm.ring();
}

/** Does `action` after `firstMs` and then every `periodMs`, until the alarm is cancelled. */
export function every(clock: Clock, firstMs: number, periodMs: number, action: () => void): Alarm {
  const alarm = new Alarm(clock, () => {
    alarm.setAfter(periodMs);
    action();
  });
  alarm.setAfter(firstMs);
  return alarm;
}
