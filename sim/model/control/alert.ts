import { METRICS } from "../../metrics/catalog.js";
import type { Figures, Formula } from "../../metrics/figures.js";
import { orNull } from "../../metrics/figures.js";
import { type Bound, limitOf } from "../../metrics/measure.js";
import { rankOf } from "../../metrics/sketch.js";
import { rateSegmentsOf } from "../../scenario/load.js";
import { errorBudgetOf, meets } from "../../scenario/objectives.js";
import type { Scenario } from "../../scenario/scenario.js";
import type { AlertRule } from "../../scenario/schema/rule.js";
import type { Run } from "../run.js";

export const ALERT_PERIOD_MS = 1000;
/** A rate or an average with no `over` is taken over one usual scrape; a burn rate over the usual short window. */
const OVER_MS = 15_000;
const BURN_OVER_MS = 300_000;

const OPENING_MS_MAX = 60_000;

/** The whole seconds at the start of a run in which nothing changes yet. They stand for the time before it. */
function openingSecondsOf({ events, clients, load }: Scenario): number {
  const edgesMs = Object.values(clients).flatMap((client) =>
    client.rate
      ? rateSegmentsOf(client, load)
          .slice(0, 2)
          .flatMap(({ fromMs, toMs }) => [fromMs, toMs])
      : [client.at],
  );
  const changesMs = [...edgesMs.filter((ms) => ms > 0), ...events.flatMap(({ at }) => at ?? [])];
  return Math.floor(changesMs.reduce((a, b) => Math.min(a, b), OPENING_MS_MAX) / ALERT_PERIOD_MS);
}

/**
 * Watches one rule as monitoring would: once a second, from what has ended so far. It fires once. A window that
 * reaches back before time 0 is filled with more of the run's opening, or a long one would fire as soon as a short one.
 */
export class Alert {
  firedMs: number | null = null;
  private holdsSinceMs: number | null = null;
  /** The totals at each of the last seconds, oldest first. A percentile's rows have two more columns. */
  private readonly rows: Float64Array[] = [];
  private readonly secondsMax: number;
  private readonly openingSeconds: number;
  private readonly isCount: boolean;
  private bound: Bound | null = null;

  constructor(
    private readonly run: Run,
    private readonly rule: AlertRule,
  ) {
    this.secondsMax = Math.round(
      (rule.overMs ?? (rule.metric === "burn_rate" ? BURN_OVER_MS : OVER_MS)) / ALERT_PERIOD_MS,
    );
    this.isCount = METRICS.some(
      ({ name, unit, only }) => name === rule.metric && unit === "count" && only !== "series",
    );
    this.openingSeconds = openingSecondsOf(run.scenario);
    const percentile = this.figures()?.percentiles.get(rule.metric);
    const inclusive = rule.operator === ">" || rule.operator === "<=";
    if (percentile) this.bound = percentile.measure.bound(limitOf(rule.value * percentile.unitMs, inclusive));
    this.sample();
  }

  /** True at the moment that it fires. */
  check(): boolean {
    const { nowMs } = this.run.clock;
    if (this.firedMs !== null) return false;
    const figures = this.sample();
    const holds = figures !== undefined && nowMs >= this.run.scenario.warmup && this.holds(figures);
    this.holdsSinceMs = holds ? (this.holdsSinceMs ?? nowMs) : null;
    if (this.holdsSinceMs === null || nowMs - this.holdsSinceMs < this.rule.forMs) return false;
    this.firedMs = nowMs;
    return true;
  }

  /** An instance may not exist yet. */
  private figures(): Figures | undefined {
    return this.run.books.accounts.get(this.rule.subject)?.figures;
  }

  private sample(): Figures | undefined {
    const figures = this.figures();
    if (!figures) return undefined;
    const row = new Float64Array(figures.width + 2);
    figures.readLive(row);
    const measure = figures.percentiles.get(this.rule.metric)?.measure;
    if (measure && this.bound) row.set([measure.countSoFar(this.bound), measure.countSoFar()], figures.width);
    if (this.rows.push(row) > this.secondsMax + 1) this.rows.shift();
    return figures;
  }

  private holds(figures: Figures): boolean {
    const { rows, rule } = this;
    const [first, last] = [rows[0], rows[rows.length - 1]];
    const isLevel = (column: number): boolean => column >= figures.levelsFrom && column < figures.width;
    // A level is read as it stands, or with `over` at its highest.
    const levelOf = (column: number): number =>
      rule.overMs === null ? last[column] : rows.reduce((most, row) => Math.max(most, row[column]), 0);
    const seconds = rows.length - 1;
    const opening = this.openingSeconds > 0 ? rows[this.openingSeconds] : undefined;
    const copies = opening ? (this.secondsMax - seconds) / this.openingSeconds : 0;
    const before = (column: number): number => (opening ? copies * (opening[column] - first[column]) : 0);
    const window = last.map((total, column) =>
      isLevel(column) ? levelOf(column) : total - first[column] + before(column),
    );
    const lengthMs = (opening ? this.secondsMax : seconds) * ALERT_PERIOD_MS;
    // A count over part of its window is low for that reason alone.
    const isPartial = lengthMs < this.secondsMax * ALERT_PERIOD_MS;
    if (isPartial && !rule.operator.startsWith(">") && this.isCount) return false;
    const percentile = figures.percentiles.get(rule.metric);
    if (percentile) {
      const count = percentile.attempted?.(window, lengthMs) ?? window[figures.width + 1];
      const isWithin = window[figures.width] >= rankOf(percentile.share, count);
      return count > 0 && isWithin === rule.operator.startsWith("<");
    }
    const figure = (metric: string): number => (figures.formulas.get(metric) as Formula)(window, lengthMs);
    const value =
      rule.metric === "burn_rate"
        ? (1 - figure("success_rate")) / errorBudgetOf(this.run.scenario, rule.subject)
        : figure(rule.metric);
    return meets(orNull(value), rule);
  }
}
