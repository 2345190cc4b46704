import { describeMetric, type Unit } from "../../sim/metrics/catalog.js";
import { timelyShareOf } from "../../sim/scenario/objectives.js";
import type { Objective } from "../../sim/scenario/schema/rule.js";
import { formatTime } from "../../sim/scenario/units.js";
import type { Interval, ObjectiveResult } from "../summary.js";

/** Stands for a figure that has no value, which must never read as 0. */
export const NO_VALUE = "–";

type Value = number | null | undefined;

export function hasValue(value: Value): value is number {
  return typeof value === "number" && Number.isFinite(value);
}

/** Written without `Intl`, so that the same result gives the same bytes in every locale. */
function withDecimals(value: number, decimals: number): string {
  const [whole, fraction = ""] = (Math.round(value * 10 ** decimals) / 10 ** decimals).toFixed(decimals).split(".");
  const kept = fraction.replace(/0+$/, "");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (kept && `.${kept}`);
}

/** `digits` significant digits, and every digit before the point: `0.00123`, `12.3`, `12,346`. */
export function formatNumber(value: Value, digits: number = 3): string {
  if (!hasValue(value)) return NO_VALUE;
  if (value === 0) return "0";
  const size = Math.abs(value);
  if (size < 1e-9 || size >= 1e18) return value.toExponential(digits - 1);
  return withDecimals(value, numberDecimals(size, digits));
}

export function numberDecimals(size: number, digits: number = 3): number {
  return Math.max(0, digits - 1 - Math.floor(Math.log10(size)));
}

/** Decimals of a percentage: one, or two within a point of 0 or 100%, or as many as show that it is not there. */
export function shareDecimals(share: number): number {
  const gapPoints = 100 * Math.min(Math.abs(share), Math.abs(1 - share));
  if (gapPoints >= 1 || gapPoints < 1e-10) return 1;
  return gapPoints >= 0.01 ? 2 : Math.ceil(-Math.log10(gapPoints) - 1e-9);
}

/** Reads `100%` only if nothing failed, and `0%` only if nothing did: 0.99996 is `99.996%`. */
export function formatShare(share: Value, moreDigits: number = 0): string {
  return hasValue(share) ? `${withDecimals(share * 100, shareDecimals(share) + moreDigits)}%` : NO_VALUE;
}

/** A length of time: `850 ms`, `1.25 s`, `12.5 min`, `3.2 h`. */
export function formatMs(ms: Value, digits: number = 3): string {
  if (!hasValue(ms)) return NO_VALUE;
  const size = Math.abs(Number(ms.toPrecision(digits)));
  if (size < 1000) return `${formatNumber(ms, digits)} ms`;
  if (size < 600_000) return `${formatNumber(ms / 1000, digits)} s`;
  return size < 7_200_000 ? `${formatNumber(ms / 60_000, digits)} min` : `${formatNumber(ms / 3_600_000, digits)} h`;
}

export function formatSeconds(seconds: Value, digits: number = 3): string {
  if (!hasValue(seconds)) return NO_VALUE;
  return seconds === 0 ? "0 s" : formatMs(seconds * 1000, digits);
}

/** A moment of a run, as a scenario would write it: `2m30s`. */
export function formatMoment(seconds: number): string {
  return formatTime(seconds * 1000);
}

export function formatBytes(bytes: Value, digits: number = 3): string {
  if (!hasValue(bytes)) return NO_VALUE;
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, Math.abs(bytes))) / 10));
  return `${formatNumber(bytes / 1024 ** power, digits)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** A `flag` reads as the share of runs in which it was set. */
export function formatValue(value: Value, unit: Unit, moreDigits: number = 0): string {
  if (!hasValue(value)) return NO_VALUE;
  const digits = 3 + moreDigits;
  switch (unit) {
    case "share":
    case "flag":
      return formatShare(value, moreDigits);
    case "ms":
      return formatMs(value, digits);
    case "s":
      return formatSeconds(value, digits);
    case "per_s":
      return `${formatNumber(value, digits)}/s`;
    case "bytes":
      return formatBytes(value, digits);
    case "cost":
      return formatNumber(value, digits + 1);
    default:
      return formatNumber(value, digits);
  }
}

/** The unit of a full name such as `uploads.p99_ms`; a plain number for a name that is no metric. */
export function unitOf(fullName: string): Unit {
  return describeMetric(fullName)?.unit ?? "ratio";
}

export function formatMetric(fullName: string, value: Value): string {
  return formatValue(value, unitOf(fullName));
}

/** With enough digits to tell it from `bound`, so that 99.496% does not read as the 99.5% that it misses. */
export function formatAgainst(value: Value, bound: number, unit: Unit): string {
  for (let more = 0; more <= 6; more++) {
    const text = formatValue(value, unit, more);
    if (text !== formatValue(bound, unit, more)) return text;
  }
  return formatValue(value, unit);
}

/** What an objective's worst run measured. */
export function formatWorst({ worst }: ObjectiveResult, rule: Objective): string {
  const unit = unitOf(`.${rule.metric}`);
  if (worst === null) return timelyShareOf(rule) === null ? "no value" : "too many failed";
  if (unit === "flag") return worst === 1 ? "yes" : "no";
  return formatAgainst(worst, rule.value, unit);
}

/** `99.4% to 99.6%`; empty if there is no interval, or its ends read the same. */
export function formatRange({ low, high }: Pick<Interval, "low" | "high">, unit: Unit): string {
  return rangeOf(low, high, (end) => formatValue(end, unit));
}

/** `99.5% (99.4% to 99.6%)`, or the mean alone. */
export function formatInterval(interval: Interval | undefined, unit: Unit): string {
  return interval ? withRange(formatValue(interval.mean, unit), formatRange(interval, unit)) : NO_VALUE;
}

/** A difference with its sign. One between shares is in percentage points: `+1.2 pt`. */
export function formatChange(change: Value, unit: Unit): string {
  if (!hasValue(change)) return NO_VALUE;
  const size = formatValue(Math.abs(change), unit).replace("%", " pt");
  return change === 0 ? size : `${change > 0 ? "+" : "-"}${size}`;
}

/** `+1.2 pt (+0.8 pt to +1.6 pt)`, or the mean alone. */
export function formatDifference(difference: Interval | undefined, unit: Unit): string {
  if (!difference) return NO_VALUE;
  const signed = (change: Value): string => formatChange(change, unit);
  return withRange(signed(difference.mean), rangeOf(difference.low, difference.high, signed));
}

function rangeOf(low: Value, high: Value, format: (end: number) => string): string {
  if (!hasValue(low) || !hasValue(high)) return "";
  return format(low) === format(high) ? "" : `${format(low)} to ${format(high)}`;
}

function withRange(mean: string, range: string): string {
  return range ? `${mean} (${range})` : mean;
}

/** A case's name where it stands beside a variant's, since both can be `base`. */
export function caseLabel(name: string): string {
  return name === "base" ? "base case" : name;
}

/** `1 run`, `1,000 runs`. */
export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}
