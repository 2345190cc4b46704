import { quote } from "../../sim/scenario/problems.js";
import { ValueError } from "../../sim/scenario/units.js";
import { csvOptions, DELIMITERS, forEachRow, isBlank, type Row, refuseCsv, rowsOfHead, SUMMARY } from "./csv.js";
import { amountOf } from "./numbers.js";
import { wordsOf } from "./rate-units.js";
import { LINE_END, wholeTextOf } from "./text.js";
import { timeFormOf } from "./times.js";
import { lineStart, type Place, type Reading } from "./traffic.js";

const ROWS_MAX = 200_000;
const CELLS_MAX = 4_000_000;
const TIME_NAME =
  /^[#@ ]*(?:(?:time|date|datetime|timestamp|epoch|unix|elapsed|offset|zeit|datum|t|ts)\b|(?:second|sec|minute|min|hour|day)s?$)/;

export interface TableLayout {
  delimiter: string;
  /** One for each column, empty without a header. */
  names: string[];
  /** The column of times, or that of dates and that of times of day. */
  timeColumns: number[];
  /** Data begins after this line. */
  headerLine: number;
}

function filled({ cells }: Row): number {
  return cells.filter((cell) => cell !== "").length;
}

/** Has a time, and a number in another cell. */
function isData({ cells }: Row): boolean {
  if (isBlank(cells)) return false;
  const numbers = cells.flatMap((cell, index) => (amountOf(cell) ? [index] : []));
  return numbers.length > 0 && cells.some((cell, index) => (numbers[0] !== index || numbers[1]) && timeFormOf(cell));
}

function isTimeName(name: string): boolean {
  return TIME_NAME.test(wordsOf(name));
}

/** Dates are the surest sign, then the header, then a Unix time. */
function timeColumnsOf(names: string[], { cells }: Row): number[] {
  const forms = cells.map(timeFormOf);
  const [date, clock] = [forms.indexOf("date"), forms.indexOf("clock")];
  if (date >= 0 && clock >= 0) return [date, clock];
  const candidates = [
    forms.indexOf("date_time"),
    names.findIndex((name, index) => isTimeName(name) && forms[index]),
    Math.max(date, clock),
    names.findIndex(isTimeName),
    cells.findIndex((cell) => /^1\d{9}(?:\d{3})*$/.test(cell)),
    forms.findIndex((form) => form),
  ];
  return [candidates.find((index) => index >= 0) ?? 0];
}

function layoutIn(rows: Row[], delimiter: string): TableLayout {
  const firstData = rows.findIndex(isData);
  const data = rows[firstData];
  const above = rows.slice(0, firstData);
  const hasWordsOnly = (row: Row): boolean => !row.cells.some((cell) => timeFormOf(cell));
  const named = above.findLast(
    (row) => filled(row) > 1 && row.cells.some((cell, index) => isTimeName(cell) && data.cells[index]),
  );
  const unnamed = above.findLast((row) => row.cells.length > 1 && !isBlank(row.cells) && hasWordsOnly(row));
  const header = named ?? (unnamed?.cells.slice(1).some((cell) => cell) ? unnamed : undefined);
  const names = [...(header?.cells ?? data.cells.map(() => ""))];
  let headerLine = header?.line ?? above.findLast(hasWordsOnly)?.line ?? 0;
  // A second row of words gives the units.
  const units = header && above[above.indexOf(header) + 1];
  if (units && !isBlank(units.cells) && !units.cells.some((cell) => amountOf(cell)) && hasWordsOnly(units)) {
    for (const [index, unit] of units.cells.entries()) if (unit) names[index] = `${names[index] ?? ""} (${unit})`;
    headerLine = units.line;
  }
  const dense = Array.from(names, (name) => name ?? "");
  return { delimiter, names: dense, timeColumns: timeColumnsOf(dense, data), headerLine };
}

/** Takes the delimiter under which most rows hold a time and a number. */
export function tableLayoutOf(head: string): TableLayout | undefined {
  let best: { delimiter: string; rows: Row[]; score: number } | undefined;
  for (const delimiter of DELIMITERS) {
    const rows = rowsOfHead(head, delimiter);
    const score = rows.filter(isData).length;
    if (score > (best?.score ?? 0)) best = { delimiter, rows, score };
  }
  return best && layoutIn(best.rows, best.delimiter);
}

/** The rows of data in a CSV of times and rates. */
export class Table {
  readonly rows: Row[] = [];

  private constructor(
    readonly layout: TableLayout,
    readonly reading: Reading,
    private readonly text: string,
  ) {}

  static async read(layout: TableLayout, reading: Reading): Promise<Table> {
    const table = new Table(layout, reading, await wholeTextOf(reading));
    let cells = 0;
    try {
      forEachRow(table.text, csvOptions(layout.delimiter), (row) => {
        cells += Math.max(row.cells.length, layout.names.length);
        if (table.rows.length >= ROWS_MAX || cells > CELLS_MAX) {
          const message = "A table of rates may have 200,000 rows and 4 million cells. Export less, or a longer step.";
          reading.refuse(message, lineStart(row.line));
        }
        if (row.line > layout.headerLine && !isBlank(row.cells)) table.add(row);
      });
    } catch (error) {
      refuseCsv(error, reading);
    }
    return table;
  }

  private add(row: Row): void {
    const { names, timeColumns, delimiter } = this.layout;
    const time = row.cells[timeColumns[0]] ?? "";
    if (SUMMARY.test(time || row.cells[0]) || (time !== "" && time === names[timeColumns[0]])) return;
    const extra = row.cells.findIndex((cell, index) => index >= names.length && cell !== "");
    if (extra >= 0) {
      const cause = delimiter === "," ? " If a number has a comma in it, put the number in quotes." : "";
      const message = `${quote(row.cells[extra])} is beyond the table's ${names.length} columns.${cause}`;
      this.reading.refuse(message, this.placeOf(row, extra));
    }
    this.rows.push(row);
  }

  /** Rows keep no positions, so a cell is looked for again when a message needs it. */
  placeOf({ cells, line }: Row, column: number): Place {
    const text = this.text.split(LINE_END, line)[line - 1] ?? "";
    let offset = 0;
    for (const cell of cells.slice(0, column)) {
      const found = text.indexOf(cell, offset);
      const next = text.indexOf(this.layout.delimiter, found < 0 ? offset : found + cell.length);
      offset = next < 0 ? text.length : next + 1;
    }
    return { line, column: offset + 1 };
  }

  /** Reads one cell of each row, and gives a complaint about a value its place. */
  map<Value>(column: number, read: (cell: string, row: Row) => Value): Value[] {
    return this.rows.map((row) => {
      try {
        return read(row.cells[column] ?? "", row);
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        return this.reading.refuse(error.message, this.placeOf(row, column));
      }
    });
  }
}
