import * as z from "zod";
import { quote, suggest } from "../problems.js";
import { parseBytes, parseNumber, parseRatePerS, parseShare, parseTimeMs, ValueError } from "../units.js";

/** One value, read by a function that throws `ValueError`. `editor` is what the JSON Schema says of it. */
export function field<T>(read: (value: unknown) => T, editor: Record<string, unknown>) {
  return z
    .unknown()
    .meta(editor)
    .transform((value, context): T => {
      try {
        if (value === undefined) throw new ValueError(MISSING);
        return read(value);
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        context.issues.push({ code: "custom", message: error.message, input: value });
        return z.NEVER;
      }
    });
}

export const MISSING = "This key is required.";

/** A map with fixed keys. The message for unknown keys has one line for each, in order. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== "unrecognized_keys") return undefined;
      return issue.keys.map((key) => `Unknown key ${quote(key)}.${suggest(key, Object.keys(shape))}`).join("\n");
    },
  });
}

export type Reader = (value: unknown) => number;

/** Adds bounds to a reader. `wanted` finishes the sentence "It must be ...". */
export function bounded(read: Reader, low: number, high: number, wanted: string): Reader {
  return (value) => {
    const amount = read(value);
    if (amount >= low && amount <= high) return amount;
    throw new ValueError(`${quote(value)} is out of range: it must be ${wanted}.`);
  };
}

const YEAR_MS = 366 * 86_400_000;
const COUNT_MAX = 2_000_000_000;

export const readTimeMs = bounded(parseTimeMs, 0, YEAR_MS, "at most 366d");
export const readBytes = bounded(parseBytes, 0, 2 ** 50, "at most 1024Ti");
export const readFactor = bounded(parseNumber, 0, 1e9, "from 0 to 1e9");

const WITH_UNIT = { anyOf: [{ type: "string" }, { const: 0 }] };
const NUMERIC = { type: ["string", "number"] };
export const TIME = { ...WITH_UNIT, title: "time" };
export const SIZE = { ...WITH_UNIT, title: "size" };
export const NUMBER = { type: "number", title: "number" };

/** Times are read as milliseconds, rates as per second, sizes as bytes, and shares as 0 to 1. */
export const time = field(readTimeMs, TIME);
export const positiveTime = field(bounded(readTimeMs, 0.001, Infinity, "more than 0"), TIME);
/** For what repeats: anything shorter would only spin. */
export const period = field(bounded(readTimeMs, 1, Infinity, "at least 1ms"), TIME);
export const rate = field(bounded(parseRatePerS, 0, 1e9, "at most 1e9/s"), { ...WITH_UNIT, title: "rate" });
export const size = field(readBytes, SIZE);
export const share = field(bounded(parseShare, 0, 1, "at most 100%"), { ...NUMERIC, title: "share" });
/** A share that may pass 100%, such as CPU against its request. */
export const utilisation = field(bounded(parseShare, 0.01, 100, "from 1% to 10000%"), { ...NUMERIC, title: "share" });
export const flag = z.boolean();

export function number(low: number, high: number) {
  return field(bounded(parseNumber, low, high, `from ${low} to ${high}`), { ...NUMBER, minimum: low, maximum: high });
}

export function readWhole(low: number, high: number = COUNT_MAX): Reader {
  const read = bounded(parseNumber, low, high, `from ${low} to ${high}`);
  return (value) => {
    if (!Number.isInteger(read(value))) throw new ValueError(`Expected a whole number, not ${quote(value)}.`);
    return read(value);
  };
}

export function whole(low: number, high: number = COUNT_MAX) {
  return field(readWhole(low, high), { type: "integer", title: "integer", minimum: low, maximum: high });
}

export const status = whole(400, 599);

function readChoice<const T extends string>(choices: readonly T[], value: unknown): T {
  const found = choices.find((choice) => typeof value === "string" && choice === value.trim().toLowerCase());
  if (found !== undefined) return found;
  throw new ValueError(`${quote(value)} is not a choice here.${suggest(String(value), choices)}`);
}

export function choice<const T extends string>(...choices: T[]) {
  return field((value) => readChoice(choices, value), { enum: choices });
}

/** A list, or one entry on its own. */
export function oneOrList<T extends z.ZodType>(entry: T) {
  return z.union([z.array(entry), entry.transform((value): z.output<T>[] => [value])]);
}

/** A list of the given words and of HTTP statuses, which may also be spelt as NGINX does: `http_503`. */
export function conditions<const T extends string>(words: readonly T[]) {
  const read = (value: unknown): T | number => {
    const code = /^(?:http_)?(\d+)$/.exec(String(value));
    return code ? readWhole(400, 599)(code[1]) : readChoice(words, value);
  };
  return oneOrList(field(read, { anyOf: [{ enum: words }, { type: "integer", title: "status" }] }));
}

export function readName(value: unknown): string {
  const name = typeof value === "number" ? String(value) : value;
  if (typeof name !== "string" || name.trim() === "") throw new ValueError(`Expected a name, not ${quote(value)}.`);
  if (name.length > 200) throw new ValueError("A name has at most 200 characters.");
  if (/\p{Cc}/u.test(name) || name === "__proto__") throw new ValueError(`${quote(name)} cannot be used as a name.`);
  return name;
}

export const name = field(readName, { type: ["string", "number"], title: "name" });

/** A map from users' own names to `entry`. */
export function named<T extends z.ZodType>(entry: T) {
  return z.record(z.string(), entry);
}

export const values = z.record(z.string(), z.unknown()).meta({ title: "paths and values" });
