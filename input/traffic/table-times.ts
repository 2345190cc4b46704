import { extent, range } from "d3-array";
import { quote } from "../../sim/scenario/problems.js";
import { parseTimeMs, ValueError } from "../../sim/scenario/units.js";
import type { Decimal } from "./numbers.js";
import { wordsOf } from "./rate-units.js";
import { rangeWithoutStrays } from "./strays.js";
import type { Table } from "./table.js";
import { DAY_MS, dateOrderOf, type Time, timeOf } from "./times.js";

const UNIT = /\b(?:(ms|millis|milliseconds?)|(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|days?))\b/;
/** 2000 to 2100, in days since 1900. */
const SERIAL_DAYS = [36_526, 73_051];

/** What one unit of a column of bare numbers is. */
function unitMsOf(table: Table, times: Time[]): number {
  const { names, timeColumns } = table.layout;
  const name = wordsOf(names[timeColumns[0]] ?? "");
  const unit = UNIT.exec(name);
  if (unit) return unit[1] ? 1 : parseTimeMs(`1${unit[2][0]}`);
  const [low = 0, high = 0] = extent(times, ({ ms }) => ms / 1000);
  const hasFractions = times.some(({ ms }) => ms % 1000 !== 0);
  if (low < SERIAL_DAYS[0] || high > SERIAL_DAYS[1] || !(hasFractions || /\bdate\b/.test(name))) return 1000;
  table.reading.warn(
    'The times were read as a spreadsheet\'s dates, in days. If they are seconds, name the column "time (s)".',
    table.placeOf(table.rows[0], timeColumns[0]),
  );
  return DAY_MS;
}

/** Times of day have no date: a step of more than 12 hours back is a step over midnight. */
function acrossMidnight(table: Table, times: Time[]): number[] {
  const [column] = table.layout.timeColumns;
  if (/^0?0:\d\d$/.test(table.rows[0].cells[column])) {
    const message = "The times were read as hours:minutes. For minutes and seconds, write 0:01:30 or 1m30s.";
    table.reading.warn(message, table.placeOf(table.rows[0], column));
  }
  let days = 0;
  return times.map(({ ms }, index) => {
    if (index > 0 && times[index - 1].ms - ms > DAY_MS / 2) days++;
    return ms + days * DAY_MS;
  });
}

function readTimes(table: Table, decimal: Decimal | undefined): Time[] {
  const { timeColumns } = table.layout;
  const cells = table.rows.map((row) => timeColumns.map((column) => row.cells[column] ?? "").join(" "));
  const style = { decimal, dates: table.reading.options.dates ?? dateOrderOf(cells, true) };
  let first: { time: Time; cell: string } | undefined;
  let index = 0;
  return table.map(timeColumns[0], () => {
    const cell = cells[index++];
    const time = timeOf(cell, style);
    // A bare 0 needs no unit.
    if (time.kind === "number" && time.ms === 0 && /^\d.*[a-z]$/i.test(cells[1] ?? "") && !/[:-]/.test(cells[1])) {
      time.kind = "elapsed";
    }
    first ??= { time, cell };
    if (time.kind === first.time.kind && time.zone === first.time.zone) return time;
    throw new ValueError(
      `${quote(cell)} cannot be compared with the first time, ${quote(first.cell)}. Write all times one way, with an offset such as +01:00 if the zone changes.`,
    );
  });
}

/** Each row's time in whole milliseconds, and the rows in order of time. */
export function timesOf(table: Table, decimal: Decimal | undefined): { atMs: number[]; order: number[] } {
  const times = readTimes(table, decimal);
  const { kind } = times[0];
  const unitMs = kind === "number" ? unitMsOf(table, times) : 1000;
  const exactMs = kind === "clock" ? acrossMidnight(table, times) : times.map(({ ms }) => (ms / 1000) * unitMs);
  // A spreadsheet's fractions of a day are only good to about a second.
  const grainMs = unitMs === DAY_MS ? 1000 : 1;
  const atMs = exactMs.map((ms) => Math.round(ms / grainMs) * grainMs);
  const order = range(atMs.length).sort((a, b) => atMs[a] - atMs[b]);
  const sortedMs = order.map((row) => atMs[row]);
  const weights = order.map(() => 1);
  const [first, last] = rangeWithoutStrays(sortedMs, weights, 32 * DAY_MS);
  if (first > 0 || last < order.length - 1) {
    const row = table.rows[order[first > 0 ? 0 : last + 1]];
    const message = "This time is more than a month from the others. Correct it, or remove the row.";
    table.reading.refuse(message, table.placeOf(row, table.layout.timeColumns[0]));
  }
  return { atMs, order };
}
