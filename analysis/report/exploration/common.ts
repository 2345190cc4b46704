import type { Values } from "../../../sim/scenario/paths.js";
import { type Exploration, valueText } from "../../family.js";
import { plural } from "../format.js";
import type { Column } from "../html.js";
import { placeholdersText } from "../terminal/notes.js";
import { heading } from "../terminal/subjects.js";
import { type TableCell, table } from "../terminal/table.js";
import { paragraph } from "../terminal/text.js";

/** Gives the quoted words of the `run` command with these flags. */
export type RunCommand = (flags: string[]) => string[];

/** Text in rows and columns, which the terminal, the page and the Markdown each draw in their own way. */
export interface Sheet {
  columns: (Column & { optional?: boolean })[];
  rows: string[][];
}

export const HOLDS = "✓";
export const BROKEN = "✗";

export function markOf(holds: boolean | null): string {
  return holds === null ? "" : holds ? HOLDS : BROKEN;
}

/** Whether a cell of a sheet begins with a mark, and which. */
export function holdsIn(text: string): boolean | null {
  return text.startsWith(HOLDS) ? true : text.startsWith(BROKEN) ? false : null;
}

export function sheetText({ columns, rows }: Sheet): string {
  const toned = (text: string): TableCell =>
    holdsIn(text) === null ? text : { text, tone: holdsIn(text) ? "good" : "bad" };
  return table(
    columns.map(({ label, numeric, optional }) => ({ title: label, align: numeric ? "right" : "left", optional })),
    rows.map((row) => row.map(toned)),
  );
}

/** `10 runs each, 3 cases, seed 1` */
export function scopeOf({ runs, cases, seed }: Exploration): string {
  const where =
    cases.length > 1 ? `, ${plural(cases.length, "case")}` : cases[0] === "base" ? "" : `, case ${cases[0]}`;
  return `${plural(runs, "run")} each${where}, seed ${seed}`;
}

/** The blocks that an exploration's terminal text begins with. */
export function openingText(summary: Exploration): string[] {
  return [
    `${heading(summary.scenario, scopeOf(summary))}\n${paragraph(summary.verdict)}`,
    ...placeholdersText(summary.placeholders),
    ...summary.notes.map((note) => paragraph(note, { lead: "! ", tone: "warn" })),
  ];
}

/** The flags that make `run` do one cell of an exploration. */
export function cellFlags(variant: string, inCase: string, values: Values): string[] {
  return [
    ...(variant === "base" ? [] : ["--variant", variant]),
    ...(inCase === "base" ? [] : ["--case", inCase]),
    ...Object.entries(values).flatMap(([path, value]) => ["--set", `${path}=${valueText(value)}`]),
  ];
}
