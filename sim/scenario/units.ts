import { quote } from "./problems.js";

/** A value that cannot be read. The message says how to write it. */
export class ValueError extends Error {}

const NUMBER = String.raw`(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?`;
const PLAIN = new RegExp(`^[-+]?${NUMBER}$`, "i");
const TIME_PART = new RegExp(String.raw`(${NUMBER})\s*([a-zµμ]+)\s*`, "y");
const RATE = new RegExp(
  String.raw`^(${NUMBER})\s*(k?)\s*(?:(rps|qps|tps|rpm)|(?:r|reqs?|requests?|msgs?)?\s*/\s*([a-z]+))$`,
  "i",
);
const SIZE = new RegExp(String.raw`^(${NUMBER})\s*(?:([kKMGT])(i?)B?|B)$`);
const PERCENT = new RegExp(String.raw`^(${NUMBER})\s*%$`);
const TEXT_LENGTH_MAX = 64;

const TIME_UNITS_MS = new Map<string, number>(
  (
    [
      [0.001, "us µs μs"],
      [1, "ms msec"],
      [1000, "s sec secs second seconds"],
      [60_000, "m min mins minute minutes"],
      [3_600_000, "h hr hrs hour hours"],
      [86_400_000, "d day days"],
    ] as const
  ).flatMap(([ms, names]) => names.split(" ").map((name) => [name, ms] as const)),
);

/** Removes the binary noise of a product such as 0.07 * 100, so that `99.9%` equals `0.999`. */
function tidy(value: number): number {
  return Number(value.toPrecision(15));
}

function textOf(value: unknown): string {
  const text = typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
  return text.length > TEXT_LENGTH_MAX ? "" : text;
}

function refuse(value: unknown, what: string, examples: string): never {
  const text = textOf(value);
  if (text.startsWith("-")) throw new ValueError(`${quote(value)} is negative, and ${what} cannot be.`);
  if (PLAIN.test(text)) throw new ValueError(`${text} needs a unit: write ${what} such as ${examples}.`);
  if (/\d,\d/.test(text)) {
    throw new ValueError(`${quote(value)} has a comma, which could mean decimals or thousands. Write 1.5 or 1500.`);
  }
  throw new ValueError(`Expected ${what} such as ${examples}, not ${quote(value)}.`);
}

function isZero(text: string): boolean {
  return PLAIN.test(text) && Number(text) === 0;
}

export function parseTimeMs(value: unknown): number {
  const text = textOf(value);
  if (isZero(text)) return 0;
  let totalMs = 0;
  let lastUnitMs = Infinity;
  TIME_PART.lastIndex = 0;
  do {
    const part = TIME_PART.exec(text);
    const unitMs = TIME_UNITS_MS.get(part?.[2] ?? "");
    if (!part || unitMs === undefined || unitMs >= lastUnitMs) refuse(value, "a time", "500ms, 3s or 1m30s");
    totalMs += Number(part[1]) * unitMs;
    lastUnitMs = unitMs;
  } while (TIME_PART.lastIndex < text.length);
  return tidy(totalMs);
}

export function parseRatePerS(value: unknown): number {
  const text = textOf(value);
  if (isZero(text)) return 0;
  const match = RATE.exec(text);
  const per = match?.[4] ?? (match?.[3]?.toLowerCase() === "rpm" ? "m" : "s");
  const unitMs = TIME_UNITS_MS.get(per);
  if (!match || unitMs === undefined) refuse(value, "a rate", "100/s or 30/m");
  return tidy((Number(match[1]) * (match[2] ? 1000 : 1) * 1000) / unitMs);
}

export function parseBytes(value: unknown): number {
  const text = textOf(value);
  if (isZero(text)) return 0;
  const match = SIZE.exec(text) ?? refuse(value, "a size", "512Mi, 2GiB or 300MB");
  const power = match[2] ? "KMGT".indexOf(match[2].toUpperCase()) + 1 : 0;
  return tidy(Number(match[1]) * (match[3] ? 1024 : 1000) ** power);
}

/** `80%` or `0.8`. A bare number above 1 is refused, since it is more often a percentage that lost its sign. */
export function parseShare(value: unknown): number {
  const text = textOf(value);
  const percent = PERCENT.exec(text);
  if (percent) return tidy(Number(percent[1]) / 100);
  const share = PLAIN.test(text) ? Number(text) : Number.NaN;
  if (share > 1) throw new ValueError(`${text} is more than 1. For a percentage write ${text}%.`);
  return share >= 0 ? share : refuse(value, "a share", "80% or 0.8");
}

/** A number with no unit, quoted or not. */
export function parseNumber(value: unknown): number {
  const text = textOf(value);
  if (PLAIN.test(text)) return Number(text);
  if (/\d,\d/.test(text)) refuse(value, "a number", "3");
  throw new ValueError(`Expected a number, not ${quote(value)}.`);
}

/** A time as a scenario would write it, such as `1m30s`. */
export function formatTime(ms: number): string {
  if (ms < 1000) return ms === 0 ? "0s" : `${Number(ms.toPrecision(6))}ms`;
  const whole = Math.round(ms);
  const parts = { h: Math.floor(whole / 3_600_000), m: Math.floor(whole / 60_000) % 60, s: (whole % 60_000) / 1000 };
  return Object.entries(parts)
    .map(([name, amount]) => (amount > 0 ? `${amount}${name}` : ""))
    .join("");
}
