import type { AutoscaleConfig, ScalingRules } from "../../scenario/schema/kubernetes.js";

const DOWN_WINDOW_MS = 300_000;
const PERIOD_MS = 15_000;
/** Kubernetes allows no longer window or period. */
const MEMORY_MS = 3_600_000;

const UP_POLICIES: NonNullable<ScalingRules["policies"]> = [
  { type: "pods", value: 4 },
  { type: "percent", value: 100 },
];
const DOWN_POLICIES: NonNullable<ScalingRules["policies"]> = [{ type: "percent", value: 100 }];

interface Entry {
  atMs: number;
  replicas: number;
}

/** Turns the HPA's raw proposals into replica counts: it stabilises them, then limits the rate of change. */
export class Behavior {
  private proposals: Entry[];
  private changes: Entry[] = [];

  /** The first count is remembered as a proposal, so nothing scales down during the first window. */
  constructor(
    private readonly config: Pick<AutoscaleConfig, "min" | "max" | "behavior">,
    nowMs: number,
    replicas: number,
  ) {
    this.proposals = [{ atMs: nowMs, replicas }];
  }

  decide(nowMs: number, current: number, proposal: number): number {
    const { min, max, behavior } = this.config;
    const isRecent = ({ atMs }: Entry): boolean => atMs >= nowMs - MEMORY_MS;
    this.proposals = [...this.proposals.filter(isRecent), { atMs: nowMs, replicas: proposal }];
    const limited = behavior ? this.limitByRules(nowMs, current, behavior) : this.limitByDefault(nowMs, current);
    const replicas = Math.min(Math.max(limited, min), max);
    if (replicas !== current)
      this.changes = [...this.changes.filter(isRecent), { atMs: nowMs, replicas: replicas - current }];
    return replicas;
  }

  /** Without `behavior` Kubernetes takes another path: the highest recent proposal, at most double or 4. */
  private limitByDefault(nowMs: number, current: number): number {
    const recent = this.proposals.filter(({ atMs }) => atMs >= nowMs - DOWN_WINDOW_MS);
    return Math.min(
      recent.reduce((most, { replicas }) => Math.max(most, replicas), 0),
      Math.max(2 * current, 4),
    );
  }

  private limitByRules(
    nowMs: number,
    current: number,
    { scale_up, scale_down }: NonNullable<AutoscaleConfig["behavior"]>,
  ): number {
    const lowest = this.within(nowMs, windowMsOf(scale_up, 0)).reduce((a, b) => Math.min(a, b));
    const highest = this.within(nowMs, windowMsOf(scale_down, DOWN_WINDOW_MS)).reduce((a, b) => Math.max(a, b));
    const stable = Math.min(Math.max(current, lowest), highest);
    if (stable > current) return Math.min(stable, Math.max(current, this.furthest(nowMs, current, scale_up, 1)));
    return Math.max(stable, Math.min(current, this.furthest(nowMs, current, scale_down, -1)));
  }

  private within(nowMs: number, windowMs: number): number[] {
    const last = this.proposals.length - 1;
    return this.proposals
      .filter(({ atMs }, index) => index === last || atMs > nowMs - windowMs)
      .map(({ replicas }) => replicas);
  }

  /** How far the policies let the count move, up for a `sign` of 1 and down for -1. */
  private furthest(nowMs: number, current: number, rules: ScalingRules, sign: number): number {
    if (rules.select_policy === "disabled") return current;
    const limits = (rules.policies ?? (sign > 0 ? UP_POLICIES : DOWN_POLICIES)).map(
      ({ type, value, period, period_seconds }) => {
        const periodMs = period ?? (period_seconds === undefined ? PERIOD_MS : period_seconds * 1000);
        const start = this.changes.reduce(
          (count, change) => (change.atMs > nowMs - periodMs ? count - change.replicas : count),
          current,
        );
        if (type === "pods") return start + sign * value;
        // The order of these operations is Kubernetes' own: 50 pods and 10% give 56.
        return sign > 0 ? Math.ceil(start * (1 + value / 100)) : Math.trunc(start * (1 - value / 100));
      },
    );
    return (rules.select_policy === "max") === sign > 0 ? Math.max(...limits) : Math.min(...limits);
  }
}

function windowMsOf({ stabilization_window, stabilization_window_seconds }: ScalingRules, defaultMs: number): number {
  return (
    stabilization_window ??
    (stabilization_window_seconds === undefined ? defaultMs : stabilization_window_seconds * 1000)
  );
}
