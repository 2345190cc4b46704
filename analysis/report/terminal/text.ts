import { createRequire } from "node:module";
import type stringWidth from "string-width";
import type wrapAnsi from "wrap-ansi";

// Their Unicode tables take longer to load than `check` takes to do its work, and short ASCII lines need neither.
const require = createRequire(import.meta.url);
const measure: typeof stringWidth = (text) => require("string-width").default(text);
const breakUp: typeof wrapAnsi = (...args) => require("wrap-ansi").default(...args);

/** Terminal output fits this many columns. */
export const WIDTH = 100;

const CODES = { bold: [1, 22], dim: [2, 22], good: [32, 39], bad: [31, 39], warn: [33, 39] };
export type Tone = keyof typeof CODES;

/** Colour only ever repeats what the words say: the command strips it off a terminal, and under `NO_COLOR`. */
export function paint(tone: Tone | undefined, text: string): string {
  return tone && text ? `\x1b[${CODES[tone][0]}m${text}\x1b[${CODES[tone][1]}m` : text;
}

/** A user's text on one line, without the control characters that would let it steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

/** The columns that `text` takes; a Chinese character takes two. */
export function widthOf(text: string): number {
  return /^[ -~±–✓✗]*$/.test(text) ? text.length : measure(text);
}

/** Breaks at spaces, but not before a unit, and inside a word only if it is longer than a line. */
export function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const joined = text.replace(/(?<=\d) (?=(ms|s|min|h|pt)\b)/g, "\u00a0");
  return breakUp(joined, width, { hard: true }).replaceAll("\u00a0", " ").split("\n");
}

/** Running text that fits the terminal. Its later lines hang under the first, after `lead`. */
export function paragraph(text: string, options: { lead?: string; tone?: Tone } = {}): string {
  const { lead = "", tone } = options;
  const hanging = " ".repeat(widthOf(lead));
  const lines = wrap(printable(text).trim(), WIDTH - hanging.length);
  return lines.map((line, index) => (index === 0 ? lead : hanging) + paint(tone, line)).join("\n");
}
