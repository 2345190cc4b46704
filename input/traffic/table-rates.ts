import { quote } from "../../sim/scenario/problems.js";
import { ValueError } from "../../sim/scenario/units.js";
import { declaredByName } from "./counters.js";
import { amountOf, type Decimal, decimalShownBy, numberOf } from "./numbers.js";
import { headerUnitOf, periodSOf, rateUnitOf, wordsOf } from "./rate-units.js";
import { recordingOfSeries, type Series, VALUE_MAX } from "./series.js";
import { Table, type TableLayout } from "./table.js";
import { timesOf } from "./table-times.js";
import { plainText } from "./text.js";
import { counted, lineStart, listed, type Reading, type Recording } from "./traffic.js";

const EMPTY = /^(?:|-+|–|—|nan|null|none|nil|undefined|#?n\/?a|no data)$/i;
const RATE_NAME = /\b(?:i?rate|throughput|traffic|load)\b/;
const COUNT_NAME = /\b(?:requests?|reqs?|count|hits|calls|increase)\b/;
const TOTAL_NAME = /^(?:grand )?(?:total|sum|all)$/;
const NOT_TRAFFIC =
  /\b(?:errors?|fail\w*|success|[45]xx|latency|duration|elapsed|time|ms|p\d\d+|cpu|mem|memory|bytes|size|status|code|id|users|threads|percent|ratio)\b|%/;
/** A query's labels, and the name of a latency histogram whose `_count` is a number of requests. */
const BESIDE_THE_POINT = /\{.*\}|\b(?:duration|latency|time)(?: \w+)?(?= count\b)/g;

function labelOf({ names }: TableLayout, column: number): string {
  return names[column] || `column ${column + 1}`;
}

function namesOf(layout: TableLayout, columns: number[]): string {
  return listed(columns.map((column) => quote(labelOf(layout, column))));
}

function namedColumn({ layout, reading }: Table, wanted: string | number, numeric: number[]): number {
  const name = plainText(String(wanted));
  const place = lineStart(layout.headerLine || 1);
  const matches = [
    (header: string): boolean => header === name,
    (header: string): boolean => wordsOf(header) === wordsOf(name),
    (header: string): boolean => wordsOf(header.replace(/ ?[([].*/, "")) === wordsOf(name),
    (_: string, index: number): boolean => String(index + 1) === name,
  ].map((test) => layout.names.flatMap((header, index) => (test(header, index) ? [index] : [])));
  const [column, second] = matches.find((columns) => columns.length > 0) ?? [];
  if (second !== undefined) {
    reading.refuse(`Columns ${column + 1} and ${second + 1} both match ${quote(name)}. Give the number.`, place);
  }
  if (column !== undefined && !layout.timeColumns.includes(column)) return column;
  const cause = column === undefined ? `There is no column ${quote(wanted)}` : `${quote(wanted)} holds the times`;
  return reading.refuse(
    `${cause}. Columns count from 1, and those with numbers are ${namesOf(layout, numeric)}.`,
    place,
  );
}

function rateColumnsOf(table: Table): number[] {
  const { layout, reading, rows } = table;
  const numeric = [...layout.names.keys()].filter(
    (column) => !layout.timeColumns.includes(column) && rows.some(({ cells }) => amountOf(cells[column] ?? "")),
  );
  const place = lineStart(layout.headerLine || 1);
  if (numeric.length === 0) reading.refuse("The table has no column of rates beside its times.", place);
  const { column } = reading.options;
  if (column === "*") {
    const totals = numeric.filter((each) => TOTAL_NAME.test(wordsOf(layout.names[each])));
    if (totals.length === 0 || totals.length === numeric.length) return numeric;
    reading.refuse(
      `${namesOf(layout, totals)} looks like the sum of the others, which "*" would count twice. Name it in \`column\`.`,
      place,
    );
  }
  if (column !== undefined) return [namedColumn(table, column, numeric)];
  const words = layout.names.map((name) => wordsOf(name).replace(BESIDE_THE_POINT, ""));
  const possible = numeric.filter((each) => !NOT_TRAFFIC.test(words[each]));
  if (possible.length === 1 && numeric.length === 1) return possible;
  const rates = possible.filter((each) => RATE_NAME.test(words[each]) || periodSOf(words[each]));
  if (rates.length === 1) {
    reading.warn(`Of ${namesOf(layout, numeric)}, ${namesOf(layout, rates)} was replayed. \`column\` chooses.`, place);
    return rates;
  }
  const cause = numeric.length === 1 ? "does not look like a rate of requests" : "could each be the rate";
  const sum = numeric.length === 1 ? "" : ', or `column: "*"` for their sum';
  return reading.refuse(`${namesOf(layout, numeric)} ${cause}. Put \`column: NAME\` beside \`file\`${sum}.`, place);
}

function decimalOf({ layout, reading, rows }: Table, columns: number[]): Decimal | undefined {
  if (reading.options.decimal) return reading.options.decimal;
  let hasComma = false;
  for (const { cells } of rows) {
    for (const column of columns) {
      const amount = amountOf(cells[column] ?? "");
      const shown = amount && decimalShownBy(amount);
      if (shown) return shown;
      hasComma ||= amount?.digits.includes(",") ?? false;
    }
  }
  // Where thousands are grouped with points, the comma is taken and cannot be the delimiter.
  return layout.delimiter === "," && !hasComma ? "point" : undefined;
}

/** A column's values, per second if they have a unit, with NaN for an empty cell. */
function valuesOf(table: Table, column: number, decimal?: Decimal): { values: number[]; hasUnit: boolean } {
  const { scale, periodS: headerPeriodS, isOfBytes } = headerUnitOf(table.layout.names[column] ?? "");
  if (isOfBytes) {
    const message = `${namesOf(table.layout, [column])} is in bytes, not requests. Is this the right column?`;
    table.reading.refuse(message, lineStart(table.layout.headerLine || 1));
  }
  const units = new Map<string, ReturnType<typeof rateUnitOf>>();
  const values = table.map(column, (cell) => {
    if (EMPTY.test(cell)) return Number.NaN;
    const amount = amountOf(cell);
    if (!amount) throw new ValueError(`${quote(cell)} is not a rate. Write a number, such as 120 or 1.2K req/s.`);
    const unit = units.getOrInsertComputed(amount.unit, () => rateUnitOf(amount.unit));
    const value =
      (numberOf(amount, decimal) * (unit.scale === 1 ? scale : unit.scale)) / (unit.periodS ?? headerPeriodS ?? 1);
    if (value >= 0 && value < VALUE_MAX) return value;
    throw new ValueError(`${quote(cell)} is ${value < 0 ? "negative" : "too large"} for a rate.`);
  });
  const hasUnit = headerPeriodS !== undefined || units.values().some(({ periodS }) => periodS);
  if (hasUnit && table.reading.options.counter) {
    const message = `${namesOf(table.layout, [column])} has the unit of a rate. Leave \`counter\` out.`;
    table.reading.refuse(message, table.placeOf(table.rows[0], column));
  }
  return { values, hasUnit };
}

function seriesOf(table: Table, column: number, times: ReturnType<typeof timesOf>, decimal?: Decimal): Series {
  const { layout, reading, rows } = table;
  const { values, hasUnit } = valuesOf(table, column, decimal);
  const name = labelOf(layout, column);
  const kept: number[] = [];
  for (const row of times.order) {
    if (Number.isNaN(values[row])) continue;
    const before = kept[kept.length - 1];
    if (times.atMs[row] !== times.atMs[before]) kept.push(row);
    else if (values[row] !== values[before] || rows[row].cells.join() !== rows[before].cells.join()) {
      reading.refuse(
        `This row has the same time as line ${rows[before].line}. Give each time one row and each series its own column, and export in UTC if the clocks went back.`,
        table.placeOf(rows[row], layout.timeColumns[0]),
      );
    }
  }
  return {
    name,
    atMs: kept.map((row) => times.atMs[row]),
    values: kept.map((row) => values[row]),
    declared: hasUnit ? "rate" : (declaredByName(name) ?? (RATE_NAME.test(wordsOf(name)) ? "rate" : undefined)),
    placeOf: (index) => table.placeOf(rows[kept[index]], column),
  };
}

/** "Requests" beside rows a minute apart may be requests per minute. */
function warnOfCounts({ name, atMs, declared, placeOf }: Series, reading: Reading): void {
  if (declared || reading.options.counter !== undefined || !COUNT_NAME.test(wordsOf(name))) return;
  if (atMs.length < 2 || atMs[1] - atMs[0] === 1000) return;
  const perRow = `${name} per ${(atMs[1] - atMs[0]) / 1000}s`;
  const ways = `Name it ${quote(perRow)} if it counts each row's requests, or put \`counter: false\` beside \`file\``;
  const message = `${quote(name)} has no unit. ${ways} if it is per second.`;
  if (/\b(?:count|hits|increase)\b/.test(wordsOf(name))) reading.refuse(message, placeOf(0));
  reading.warn(`${message} It was read as per second.`, placeOf(0));
}

export async function readRateTable(reading: Reading, layout: TableLayout): Promise<Recording> {
  const table = await Table.read(layout, reading);
  const columns = rateColumnsOf(table);
  const decimal = decimalOf(table, [...columns, ...layout.timeColumns]);
  const times = timesOf(table, decimal);
  const all = columns.map((column) => seriesOf(table, column, times, decimal));
  const empty = table.rows.filter(({ cells }) => columns.every((column) => EMPTY.test(cells[column] ?? "")));
  if (empty.length > 0) {
    reading.warn(`Left out ${counted(empty.length, "row")} with no value.`, table.placeOf(empty[0], columns[0]));
  }
  const recording = recordingOfSeries(all, times.atMs[times.order[0]], reading);
  warnOfCounts(all[0], reading);
  return recording;
}
