import { stream, unit } from "./random.js";

/** How far into a wall-clock second the run with this seed begins. */
export function phaseMsOf(seed: number): number {
  return 1000 * unit(stream(seed, "wall clock").int32());
}

/** NGINX and Resilience4j keep some times in whole wall-clock seconds. Each run begins somewhere inside one. */
export class WallClock {
  /** The latest answer, and when its second began on the wall. Most questions are about the same second. */
  private second = FIRST_SECOND;
  private startMs = -1000.5;

  constructor(readonly phaseMs: number) {}

  /** Whole seconds. Like the real clock it starts far from 0, so a time that was never set lies long ago. */
  secondAt(nowMs: number): number {
    const wallMs = nowMs + this.phaseMs;
    const intoMs = wallMs - this.startMs;
    if (!(intoMs >= 0 && intoMs < 1000)) {
      const seconds = Math.floor(wallMs / 1000);
      this.second = seconds + FIRST_SECOND;
      this.startMs = 1000 * seconds;
    }
    return this.second;
  }

  /** The simulated time at which `second` begins, rounded up so that `secondAt` agrees. */
  startOfSecondMs(second: number): number {
    return (second - FIRST_SECOND) * 1000 - this.phaseMs + 1e-6;
  }
}

const FIRST_SECOND = 100_000_000;
