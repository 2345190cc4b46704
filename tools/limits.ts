import { CELLS_MAX as GRID_CELLS_MAX, RUNS_MAX as GRID_RUNS_MAX } from "../analysis/sweep/grid.js";
import { FILE_BYTES_MAX } from "../input/import/text.js";
import { SCENARIO_BYTES_MAX } from "../input/scenario-file.js";
import { NESTING_MAX } from "../input/scenario-syntax.js";
import { ALIASED_VALUES_MAX } from "../input/scenario-text.js";
import { JOBS_MAX } from "../library/session.js";
import { CELLS_MAX } from "../sim/scenario/cells.js";
import { DEPTH_MAX } from "../sim/scenario/checks/calls.js";
import { BUCKETS_MAX } from "../sim/scenario/checks/size.js";
import { document } from "../sim/scenario/schema/document.js";
import { code, markdownTable } from "./markdown.js";

const count = (amount: number): string => amount.toLocaleString("en-US");
const size = (bytes: number): string => `${bytes / 2 ** 20} MiB`;

export function raisableLimits(): string {
  const rows = Object.entries(document.shape.limits.unwrap().shape).map(([key, field]) => [
    code(key),
    count(field.parse(undefined)),
    String(field.description),
  ]);
  return markdownTable(["Key of `limits`", "Default", "Counts"], rows);
}

export function fixedLimits(): string {
  return markdownTable(
    ["What", "At most", "For more"],
    [
      ["A scenario file", size(SCENARIO_BYTES_MAX), "Keep traffic in a file of its own"],
      ["Levels of nesting in it", count(NESTING_MAX), ""],
      ["Values that its aliases stand for, in all", count(ALIASED_VALUES_MAX), ""],
      ["Services in one chain of calls", count(DEPTH_MAX), ""],
      ["Buckets of a series", count(BUCKETS_MAX), "Widen `interval`"],
      ["Variants times cases", count(CELLS_MAX), "Use `sweep`"],
      ["Cells of a sweep", count(GRID_CELLS_MAX), "Sweep coarsely, and then around the best"],
      ["Runs of a sweep, in all", count(GRID_RUNS_MAX), "The same"],
      ["A configuration file to import", size(FILE_BYTES_MAX), "Split it"],
      ["`--jobs`", count(JOBS_MAX), "Use `--redis`"],
    ],
  );
}
