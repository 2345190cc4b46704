import { quote } from "../../sim/scenario/problems.js";
import { parseTimeMs, ValueError } from "../../sim/scenario/units.js";
import { amountOf, type Decimal, numberOf } from "./numbers.js";
import type { TrafficOptions } from "./traffic.js";

export const DAY_MS = 86_400_000;
const CELL_LENGTH_MAX = 64;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

const CLOCK = String.raw`(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))? ?(?<half>[ap]\.?m\.?)?`;
const ZONE = String.raw` ?(?<zone>[a-z]{1,5})? ?(?:(?<sign>[-+])(?<zoneHour>\d\d?):?(?<zoneMinute>\d\d)?)?(?: \(?[a-z ]+\)?)?`;
const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
const DATES = [
  String.raw`(?<year>\d{4})[-/.年] ?(?<month>\d\d?)[-/.月] ?(?<day>\d\d?)[.日]?`,
  String.raw`${WEEKDAY}(?<day>\d\d?)[-/. ]+(?<month>[a-z]{3,9})[-/., ]+(?<year>\d{4}|\d\d)`,
  String.raw`${WEEKDAY}(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})`,
  String.raw`(?<first>\d\d?)(?<mark>[-/.])(?<other>\d\d?)\k<mark>(?<year>\d{4}|\d\d)`,
].map((date) => new RegExp(`^${date}(?:(?:[T:_]|,? +(?:@ |at )?)${CLOCK}${ZONE})?$`, "i"));
const COMPACT =
  /^(?<year>20\d\d)(?<month>[01]\d)(?<day>[0-3]\d)(?:T?(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)?(?<zone>Z)?)?$/;
const CLOCK_ALONE = new RegExp(`^${CLOCK}$`, "i");

type Parts = Record<string, string | undefined>;

export interface Time {
  ms: number;
  /** `instant` is on the world's clock, `local` a date in a zone of unknown offset, `elapsed` has a unit. */
  kind: "instant" | "local" | "clock" | "elapsed" | "number";
  /** The name that a local time gave its zone. */
  zone?: string;
}

export interface TimeStyle {
  dates?: TrafficOptions["dates"];
  decimal?: Decimal;
}

function datePartsOf(cell: string): Parts | undefined {
  if (cell.length > CELL_LENGTH_MAX) return undefined;
  for (const pattern of DATES) {
    const match = pattern.exec(cell);
    if (match) return match.groups;
  }
  return COMPACT.exec(cell)?.groups;
}

function elapsedMsOf(cell: string): number | undefined {
  if (!/^\d.*[a-z]$/i.test(cell)) return undefined;
  try {
    return parseTimeMs(cell.toLowerCase());
  } catch {
    return undefined;
  }
}

/** What a cell looks like, whether or not it is valid. */
export function timeFormOf(cell: string): "date" | "date_time" | "clock" | "elapsed" | "number" | undefined {
  const parts = datePartsOf(cell);
  if (parts) return parts.hour ? "date_time" : "date";
  if (CLOCK_ALONE.test(cell)) return "clock";
  if (amountOf(cell)?.unit === "") return "number";
  return elapsedMsOf(cell) === undefined ? undefined : "elapsed";
}

/** The order that these dates prove, as 23/11/2026 does. No country writes the month first with dots. */
export function dateOrderOf(cells: string[], areAll: boolean): TimeStyle["dates"] {
  const days = new Set<string>();
  for (const cell of cells) {
    const [day, first, mark, other] = /^(\d\d?)([-/.])(\d\d?)\2\d{2,4}/.exec(cell) ?? [];
    if (!day) continue;
    if (Number(other) > 12) return "month_first";
    if (Number(first) > 12 || mark === ".") return "day_first";
    days.add(day);
  }
  // Within one day the order changes nothing, since only differences are used.
  return areAll && days.size === 1 ? "day_first" : undefined;
}

function clockMsOf({ hour = "0", minute = "0", second = "0", half }: Parts, cell: string, hourMax: number): number {
  const seconds = Number(second.replace(",", "."));
  if (Number(hour) > (half ? 12 : hourMax) || Number(minute) > 59 || seconds >= 61) {
    throw new ValueError(`${quote(cell)} is not a time of day. Write hours:minutes:seconds.`);
  }
  const hours = half ? (Number(hour) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(hour);
  return ((hours * 60 + Number(minute)) * 60 + seconds) * 1000;
}

function dateMsOf(parts: Parts, cell: string, dates: TimeStyle["dates"]): number {
  const { first, other, year = "" } = parts;
  if (first && !dates) {
    const ways = "Put `dates: day_first` or `dates: month_first` beside `file`.";
    throw new ValueError(`${quote(cell)} could have the day or the month first. ${ways}`);
  }
  const [day, month = ""] = !first ? [parts.day, parts.month] : dates === "day_first" ? [first, other] : [other, first];
  const monthIndex = /^\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3).toLowerCase());
  const date = new Date(Date.UTC(Number(year) + (year.length === 2 ? 2000 : 0), monthIndex, Number(day)));
  if (date.getUTCMonth() === monthIndex) return date.getTime();
  const order = first ? ` with the ${dates === "day_first" ? "day" : "month"} first` : "";
  throw new ValueError(`${quote(cell)} is not a date${order}.`);
}

/** Since 1973 a Unix time has had 9 or 10 digits, so its size gives its unit: s, ms, µs or ns. */
function timeOfNumber(value: number): Time {
  if (value < 1e8) return { ms: value * 1000, kind: "number" };
  const perMs = value < 1e11 ? 1e-3 : value < 1e14 ? 1 : value < 1e17 ? 1e3 : 1e6;
  return { ms: value / perMs, kind: "instant" };
}

/** A small bare number is given as seconds, for the caller to scale. */
export function timeOf(cell: string, style: TimeStyle): Time {
  const parts = datePartsOf(cell);
  if (parts) {
    const ms = dateMsOf(parts, cell, style.dates) + clockMsOf(parts, cell, 24);
    const { zone = "", sign, zoneHour = 0, zoneMinute = 0 } = parts;
    if (!sign && !/^(z|utc|gmt)$/i.test(zone)) return { ms, kind: "local", zone };
    const offsetMs = (Number(zoneHour) * 60 + Number(zoneMinute)) * (sign === "-" ? -60_000 : 60_000);
    return { ms: ms - offsetMs, kind: "instant" };
  }
  const clock = CLOCK_ALONE.exec(cell)?.groups;
  if (clock) return { ms: clockMsOf(clock, cell, clock.second ? 99 : 24), kind: "clock" };
  const amount = amountOf(cell);
  const value = amount?.unit === "" ? numberOf(amount, style.decimal) : Number.NaN;
  if (Math.abs(value) < 1e19) return timeOfNumber(value);
  const elapsedMs = elapsedMsOf(style.decimal === "comma" ? cell.replace(",", ".") : cell);
  if (elapsedMs !== undefined && elapsedMs < 1e14) return { ms: elapsedMs, kind: "elapsed" };
  const what = cell ? `${quote(cell)} is not a time` : "The time is missing";
  throw new ValueError(`${what}. Write 2026-11-23 09:00:00, a Unix time, or the time since the start, as in 90s.`);
}
