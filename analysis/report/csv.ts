import { stringify } from "csv-stringify/sync";
import { seedOfRun } from "../../sim/kernel/random.js";
import type { Summary } from "../summary.js";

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
export function seriesCsv({ results }: Summary): string {
  const names = keysOfAll([{ time_s: [] }, ...results.map(({ series }) => series)]);
  const lines = results.flatMap(({ variant, case: inCase, series, metrics }) => {
    const labels = csvOf([[variant, inCase]]);
    // A cause that never arose has no series, but its count is 0 and not unknown.
    const absent = names.map((name) => (/\.(failed|degraded)\.\w+$/.test(name) && metrics[name]?.max === 0 ? 0 : null));
    const columns = names.map((name) => series[name]);
    return series.time_s.map((_, bucket) =>
      lineOf(
        labels,
        columns.map((values, index) => (values ? values[bucket] : absent[index])),
      ),
    );
  });
  return csvOf([["variant", "case", ...names]]) + lines.join("");
}
