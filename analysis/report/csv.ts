import { stringify } from "csv-stringify/sync";
import { seedOfRun } from "../../sim/kernel/random.js";
import { copySeries } from "../series.js";
import type { Summary } from "../summary.js";
import { chunksOf } from "./files.js";

type Field = string | number | boolean | null | undefined;

/** Text that a spreadsheet would run as a formula gets a leading quote. Numbers, negative ones too, stay numbers. */
export function csvOf(rows: Field[][]): string {
  return stringify(rows, { escape_formulas: true, cast: { boolean: String } });
}

/**
 * Figures need no quoting and there can be millions, so only the text before them goes through `csvOf`. JSON writes
 * numbers without making a string of each.
 */
function lineOf(labels: string, figures: (number | null | undefined)[]): string {
  return `${labels.slice(0, -1)},${JSON.stringify(figures).slice(1, -1).replaceAll("null", "")}\n`;
}

function keysOfAll(records: object[]): string[] {
  return [...new Set(records.flatMap(Object.keys))];
}

/** A row for each run, and a column for each metric. A figure with no value is empty. */
export function runsCsv({ results, runs, seed }: Summary): string {
  const names = keysOfAll(results.map(({ metrics }) => metrics));
  const lines = results.flatMap((result) => {
    const labels = csvOf([[result.variant, result.case]]);
    const columns = names.map((name) => result.metrics[name]?.values);
    return Array.from({ length: runs }, (_, run) =>
      lineOf(labels, [run, seedOfRun(seed, run), ...columns.map((values) => values?.[run])]),
    );
  });
  return csvOf([["variant", "case", "run", "seed", ...names]]) + lines.join("");
}

/** A row for each bucket of time, and a column for each series: the mean over runs. */
export function seriesCsv(summary: Summary): Uint8Array {
  return Buffer.concat([...chunksOf(seriesLines(summary))]);
}

function* seriesLines({ results }: Summary): Generator<string> {
  const names = keysOfAll([{ time_s: [] }, ...results.map(({ series }) => series)]);
  yield csvOf([["variant", "case", ...names]]);
  for (const { variant, case: inCase, series, metrics } of results) {
    const labels = csvOf([[variant, inCase]]);
    // A cause that never arose has no series, but its count is 0 and not unknown.
    const row = names.map((name) => (/\.(failed|degraded)\.\w+$/.test(name) && metrics[name]?.max === 0 ? 0 : NaN));
    const present = [...names.keys()].filter((column) => names[column] in series);
    const buckets = series.time_s.length;
    const table = new Float64Array(present.length * buckets);
    for (const [at, column] of present.entries()) copySeries(series[names[column]], table.subarray(at * buckets));
    for (let bucket = 0; bucket < buckets; bucket++) {
      for (let at = 0; at < present.length; at++) row[present[at]] = table[at * buckets + bucket];
      yield lineOf(labels, row);
    }
  }
}
