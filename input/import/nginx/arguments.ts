import { ValueError } from "../../../sim/scenario/units.js";
import { TEMPLATE } from "../log.js";
import type { Directive } from "./parse.js";

/** Reads one argument, or throws `ValueError`. `what` names it in the message, which never repeats the text. */
export type Reader<T> = (text: string, what: string) => T;

export function invalid(text: string, message: string): never {
  throw new ValueError(/\$\{|\$[A-Z_]{2}/.test(text) ? `${TEMPLATE}: NGINX fills in no variable here.` : message);
}

const DAY_MS = 86_400_000;
const UNITS_MS = { y: 365 * DAY_MS, M: 30 * DAY_MS, w: 7 * DAY_MS, d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Whole numbers with units, largest first; a number left over at the end is seconds. */
function timeReader(units: (keyof typeof UNITS_MS)[], wanted: string): Reader<number> {
  const pattern = new RegExp(`^${units.map((unit) => `(?:(\\d*)${unit}(?!s) *)?`).join("")}(\\d*) *$`);
  return (text, what) => {
    const amounts = (/\d/.test(text) && pattern.exec(text)?.slice(1)) || invalid(text, `${what} needs ${wanted}.`);
    return amounts.reduce((ms, amount, index) => ms + Number(amount ?? 0) * UNITS_MS[units[index] ?? "s"], 0);
  };
}

export const timeMs = timeReader(["w", "d", "h", "m", "s", "ms"], "a time in whole units, such as 500ms or 1m30s");
export const secondsMs = timeReader(["y", "M", "w", "d", "h", "m", "s"], "a time in whole seconds, such as 10s or 5m");

function bytesReader(units: string): Reader<number> {
  return (text, what) => {
    const match = new RegExp(`^(\\d+)([${units}]?)$`).exec(text.toLowerCase());
    if (!match) invalid(text, `${what} needs a whole number of bytes, or of ${[...units].join(", ")}.`);
    return Number(match[1]) * 1024 ** (match[2] ? units.indexOf(match[2]) + 1 : 0);
  };
}

export const size = bytesReader("km");
export const offset = bytesReader("kmg");

export function wholeNumber(low: number, high: number = Infinity): Reader<number> {
  const wanted = high < Infinity ? ` from ${low} to ${high}` : low > 0 ? ` of at least ${low}` : "";
  return (text, what) =>
    /^\d{1,18}$/.test(text) && Number(text) >= low && Number(text) <= high
      ? Number(text)
      : invalid(text, `${what} needs a whole number${wanted}.`);
}

export function oneOf(...words: string[]): Reader<string> {
  return (text, what) =>
    words.find((word) => word === text.toLowerCase()) ?? invalid(text, `${what} takes: ${words.join(", ")}.`);
}

export const flag: Reader<boolean> = (text, what) => oneOf("on", "off")(text, what) === "on";
export const anyText: Reader<string> = (text) => text;

/** The first argument. */
export function firstOf<T>({ name, args }: Directive, read: Reader<T>): T {
  return read(args[0] ?? "", `\`${name}\``);
}

type Parameters = Record<string, Reader<unknown> | true>;
type Read<P extends Parameters> = { [Key in keyof P]?: P[Key] extends Reader<infer T> ? T : true };

/** The arguments from `skip` on, as `key=value` for a key with a reader and as a bare word for one with `true`. */
export function parametersOf<P extends Parameters>(directive: Directive, skip: number, known: P): Read<P> {
  const values: Record<string, unknown> = {};
  for (const text of directive.args.slice(skip)) {
    const [key] = text.split("=", 1);
    const read = Object.hasOwn(known, key) ? known[key] : undefined;
    if (read === undefined || (read === true) !== (key === text)) {
      const choices = Object.entries(known).map(([name, reader]) => (reader === true ? name : `${name}=`));
      invalid(text, `\`${directive.name}\` has an invalid parameter. It takes: ${choices.join(", ")}.`);
    }
    values[key] = read === true || read(text.slice(key.length + 1), `\`${key}=\``);
  }
  return values as Read<P>;
}
