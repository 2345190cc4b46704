/** Decides whether a caller may try. One is made for each calling process; it must draw on nothing but its arguments. */
export interface Breaker {
  /** Whether it is holding traffic back, trials aside. Read after every call below, for the metrics. */
  readonly open: boolean;
  /** `random` is between 0 and 1, and is the attempt's own. */
  admit(nowMs: number, random: number, priority: number): boolean;
  /** An attempt that was admitted at `admittedMs` has ended. */
  record(nowMs: number, admittedMs: number, ok: boolean, priority: number): void;
  /** An admitted attempt was abandoned, as a hedge's loser is, and will never be recorded. */
  release(admittedMs: number, priority: number): void;
}

/** Makes a user's own breaker from the `options` that the scenario gives it. */
export type BreakerFactory = (options: Record<string, unknown>) => Breaker;
