import { formatTime } from "../../sim/scenario/units.js";
import type { Position } from "../source.js";

/** What the comment beside a value says. */
export interface Note {
  from?: Position;
  remark?: string;
}

/** A value that is written on one line. `guess` is the path, within it, of a placeholder: empty for the whole value. */
export class Leaf {
  constructor(
    readonly value: unknown,
    readonly note: Note,
    readonly guess?: string[],
  ) {}
}

/** A map that is written a key to a line. */
export class Block {
  constructor(
    readonly keys: Keys,
    readonly note: Note = {},
  ) {}
}

/** A scenario in the making: its values still know where they came from. */
export type Draft = Leaf | Block | Draft[];
export type Keys = Record<string, Draft | undefined>;

export function noted(value: unknown, from?: Position, remark?: string): Leaf {
  return new Leaf(value, { from, remark });
}

/** A value that configuration cannot tell. `remark` says what belongs there. */
export function guessed(value: unknown, remark: string, from?: Position): Leaf {
  return new Leaf(value, { from, remark }, []);
}

export function entriesOf({ keys }: Block): [string, Draft][] {
  return Object.entries(keys).filter((entry): entry is [string, Draft] => entry[1] !== undefined);
}

/** The plain data, as a YAML reader would give it. */
export function plain(draft: Draft | undefined): unknown {
  if (draft instanceof Block) return Object.fromEntries(entriesOf(draft).map(([key, child]) => [key, plain(child)]));
  return Array.isArray(draft) ? draft.map(plain) : draft?.value;
}

/** Without the keys that have no value. */
export function defined<T extends object>(keys: T): T {
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined)) as T;
}

/** The longest time that a scenario can hold. Configuration writes far longer ones to mean "never". */
export const NEVER_MS = 366 * 86_400_000;

export function timeText(ms: number): string {
  return ms >= NEVER_MS ? "366d" : formatTime(ms);
}

export function bytesText(bytes: number): string {
  const whole = Math.ceil(bytes);
  if (whole === 0) return "0Mi";
  const units = { Gi: 2 ** 30, Mi: 2 ** 20, GB: 1e9, MB: 1e6, Ki: 2 ** 10, B: 1 };
  const [name, size] = Object.entries(units).find(([, size]) => whole % size === 0) ?? ["B", 1];
  return `${whole / size}${name}`;
}

export function percentText(percent: number): string {
  return `${Number(percent.toPrecision(6))}%`;
}

/** A name that dotted paths, `service/endpoint` and `service[0]` can all carry. */
function safeName(name: string): string {
  const words = name.slice(0, 150).split(".").filter(Boolean).join(".");
  return words.replace(/[^\p{L}\p{M}\p{N}_.:-]+/gu, "-").replace("__proto__", "proto") || "service";
}

/** Hands out names, each once: a second `api` becomes `api-2`. */
export function namer(): (wanted: string) => string {
  const uses = new Map<string, number>();
  return (wanted) => {
    const base = safeName(wanted.normalize());
    let [name, count] = [base, uses.get(base) ?? 1];
    while (uses.has(name)) name = `${base}-${++count}`;
    uses.set(name, 1).set(base, count);
    return name;
  };
}
