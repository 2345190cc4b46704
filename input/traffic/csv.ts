import { pipeline } from "node:stream/promises";
import { Parser } from "csv-parse";
import { CsvError, type Options, parse } from "csv-parse/sync";
import { LINE_LENGTH_MAX, piecesOf, plainText } from "./text.js";
import { lineStart, type Reading } from "./traffic.js";

/** A comma comes last, since it also stands inside the numbers of files that use another. */
export const DELIMITERS = ["\t", ";", "|", ","];
const HEAD_ROWS = 100;
/** What a spreadsheet's last row has in place of a time. */
export const SUMMARY = /^(?:grand |sub ?)?(?:totals?|sum|summe|gesamt|average|avg|mean|min|max)\b/i;

export interface Row {
  cells: string[];
  line: number;
}

export function csvOptions(delimiter: string): Options {
  return {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    ltrim: true,
    max_record_size: LINE_LENGTH_MAX,
  };
}

/** An empty row, a ruled line or a comment. */
export function isBlank(cells: string[]): boolean {
  return cells[0].startsWith("#") || cells.every((cell) => /^[\s=_*-]*$/.test(cell));
}

export function forEachRow(text: string, options: Options, take: (row: Row) => void): void {
  parse(text, {
    ...options,
    on_record: (cells: string[], { lines }) => {
      take({ cells: cells.map(plainText), line: lines });
      return null;
    },
  });
}

/** Takes rows as the parser pushes them: `on_record` would copy the parser's whole state for each. */
export async function streamRows(
  reading: Reading,
  delimiter: string,
  take: (cells: string[], line: number) => void,
): Promise<void> {
  const parser = new Parser(csvOptions(delimiter));
  parser.on("data", (cells: string[]) => {
    try {
      take(cells, parser.info.lines);
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  await pipeline(piecesOf(reading), parser).catch((error) => refuseCsv(error, reading));
}

/** The first rows, as far as they can be read with this delimiter. */
export function rowsOfHead(head: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  if (!head.includes(delimiter)) return rows;
  try {
    forEachRow(head, { ...csvOptions(delimiter), to: HEAD_ROWS }, (row) => rows.push(row));
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
  }
  return rows;
}

export function refuseCsv(error: unknown, reading: Reading): never {
  const { code, lines } = error as { code?: string; lines?: number };
  if (typeof lines !== "number") throw error;
  const cause = code === "CSV_MAX_RECORD_SIZE" ? "This row is longer than 1 MiB" : "A row does not end";
  return reading.refuse(`${cause}. Look for a quotation mark, here or above, that is not closed.`, lineStart(lines));
}
