import { quote } from "../sim/scenario/problems.js";
import { parseBytes, parseNumber, parseRatePerS, parseShare, parseTimeMs, ValueError } from "../sim/scenario/units.js";

/** `LO..HI` or `LO..HI:STEP`, as amounts of one unit that the user wrote: `500ms..2s` is 500 to 2000 of `ms`. */
export interface Range {
  low: number;
  high: number;
  step: number | null;
  /** Empty for plain numbers. */
  unit: string;
}

const READERS = [parseShare, parseTimeMs, parseRatePerS, parseBytes];
const RANGE = /^([-+.\d][^:]*?)\s*\.\.\s*([^:]*?)\s*(?::\s*(.*))?$/;

/** Removes the binary noise of a sum such as 0.1 + 0.2. */
export function tidy(amount: number): number {
  return Number(amount.toPrecision(14));
}

export function isRange(text: unknown): text is string {
  return typeof text === "string" && RANGE.test(text.trim());
}

/** What follows the last digit: the `s` of `1m30s`, the `/s` of `100/s`. */
function unitIn(part: string): string {
  return part.replace(/^.*[\d.]\s*/, "");
}

function canRead(read: (text: string) => number, text: string): boolean {
  try {
    return Number.isFinite(read(text));
  } catch (error) {
    if (error instanceof ValueError) return false;
    throw error;
  }
}

/** Amounts of the smallest unit among `parts`. Throws `ValueError` unless all are of one kind. */
export function inOneUnit(parts: string[]): { amounts: number[]; unit: string } {
  const withUnits = parts.filter((part) => unitIn(part) !== "");
  if (withUnits.length === 0) return { amounts: parts.map(parseNumber), unit: "" };
  const read = READERS.find((reader) => canRead(reader, withUnits[0].replace(/^-/, "")));
  if (!read) throw new ValueError(`${quote(withUnits[0])} is not a number, time, rate, size or percentage.`);
  const bases = parts.map(read);
  const [unit] = withUnits.map(unitIn).sort((a, b) => read(`1${a}`) - read(`1${b}`));
  return { amounts: bases.map((base) => tidy(base / read(`1${unit}`))), unit };
}

/** Throws `ValueError`. */
export function parseRange(text: string): Range {
  const [, ...found] = RANGE.exec(text.trim()) ?? [];
  const parts = found.filter((part) => part !== undefined);
  if (parts.length < 2 || parts.includes("") || /\.\.\.|\.\..*\.\./.test(text)) {
    throw new ValueError(`${quote(text)} is not a range. Write LO..HI, such as 0.5..3, 1s..10s or 100/s..900/s.`);
  }
  const { amounts, unit } = inOneUnit(parts);
  const [low, high, step = null] = amounts;
  if (!amounts.every(Number.isFinite)) throw new ValueError(`${quote(text)} has a number that is too large.`);
  if (low === high) throw new ValueError(`Both ends of ${quote(text)} are the same.`);
  if (low > high) throw new ValueError(`A range goes from low to high: write ${parts[1]}..${parts[0]}.`);
  if (step !== null && step <= 0) throw new ValueError(`The step of ${quote(text)} must be more than 0.`);
  if (step !== null && step > tidy(high - low))
    throw new ValueError(`The step of ${quote(text)} is wider than the range.`);
  return { low, high, step, unit };
}

/** An amount as a scenario takes it: a plain number, or text with the unit. */
export function written(amount: number, unit: string): number | string {
  return unit === "" ? amount : `${amount}${unit}`;
}

/** How many amounts lie from `low` to `high` in steps of `step`. */
export function countOf({ low, high }: Range, step: number): number {
  return Math.floor((high - low) / step + 1e-9) + 1;
}

export function amountAt({ low }: Range, step: number, index: number): number {
  const amount = tidy(low + index * step);
  return Math.abs(amount) < step * 1e-9 ? 0 : amount;
}
