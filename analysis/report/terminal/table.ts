import { paint, printable, type Tone, WIDTH, widthOf, wrap } from "./text.js";

export interface Column {
  title: string;
  /** Figures go on the right. Left by default. */
  align?: "left" | "right";
  /** Left out, the last first, when the table would not fit otherwise. */
  optional?: boolean;
}

export type TableCell = string | { text: string; tone?: Tone };

/** A string is a heading across the table; an empty one is a blank line. */
export type TableRow = TableCell[] | string;

const INDENT = "  ";
const GAP = "  ";

function textOf(cell: TableCell | undefined): string {
  return printable(typeof cell === "object" ? cell.text : (cell ?? ""));
}

function lineWidthOf(widths: number[]): number {
  return widths.reduce((sum, width) => sum + width, INDENT.length + GAP.length * (widths.length - 1));
}

/** Names this long still get a line each before any column is dropped for them. */
const NARROWED_FIRST = 32;

/** The columns that are shown, by index, and the width of each. */
function layoutOf(columns: Column[], rows: TableCell[][]): { shown: number[]; widths: number[] } {
  const natural = columns.map(({ title }, index) =>
    rows.reduce((most, row) => Math.max(most, widthOf(textOf(row[index]))), Math.max(1, widthOf(printable(title)))),
  );
  let shown = columns.map((_, index) => index);
  while (lineWidthOf(shown.map((index) => Math.min(natural[index], NARROWED_FIRST))) > WIDTH) {
    const dropped = shown.findLast((index) => columns[index].optional);
    if (dropped === undefined) break;
    shown = shown.filter((index) => index !== dropped);
  }
  const widths = shown.map((index) => Math.min(natural[index], WIDTH));
  while (lineWidthOf(widths) > WIDTH && Math.max(...widths) > 2) widths[widths.indexOf(Math.max(...widths))]--;
  return { shown, widths };
}

/** A table that fits the terminal. Text that is too long wraps in its cell, so nothing is cut off. */
export function table(columns: Column[], rows: TableRow[]): string {
  const { shown, widths } = layoutOf(
    columns,
    rows.filter((row) => typeof row !== "string"),
  );

  function linesOf(row: TableRow): string[] {
    if (typeof row === "string") return wrap(printable(row), WIDTH).map((line) => paint("bold", line));
    const cells = shown.map((index, at) => wrap(textOf(row[index]), widths[at]));
    return Array.from({ length: Math.max(...cells.map((lines) => lines.length)) }, (_, line) => {
      const parts = shown.map((index, at) => {
        const [cell, text] = [row[index], cells[at][line] ?? ""];
        const painted = paint(typeof cell === "object" ? cell.tone : undefined, text);
        const padding = " ".repeat(Math.max(0, widths[at] - widthOf(text)));
        return columns[index].align === "right" ? padding + painted : painted + padding;
      });
      return (INDENT + parts.join(GAP)).trimEnd();
    });
  }

  const header = columns.map(({ title }): TableCell => ({ text: title, tone: "dim" }));
  return [...(columns.some(({ title }) => title !== "") ? [header] : []), ...rows].flatMap(linesOf).join("\n");
}
