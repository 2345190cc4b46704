import type { Comparison, Result } from "../summary.js";
import { comparisonCharts } from "./charts/comparison.js";
import { chartFiles } from "./charts/files.js";
import { comparisonMarkdown } from "./comparison-markdown.js";
import { comparisonPage } from "./comparison-page.js";
import type { OutputFiles } from "./files.js";
import { viewOf } from "./view.js";

/**
 * `report.html`, `report.md` and `charts/*`. `command` repeats the comparison, and `replayCommand` one result's worst
 * run; without it the report gives `command` with that run's seed, which does that run of every result.
 */
export async function comparisonReport(
  comparison: Comparison,
  command: string,
  replayCommand: (result: Result) => string = ({ worst_run }) => `${command} --seed ${worst_run.seed} --runs 1`,
): Promise<OutputFiles> {
  const view = viewOf(comparison, { command, replayCommand });
  // Other threads draw the pictures and compress the page's data, each while this one works on the other.
  const [charts, page] = await Promise.all([chartFiles(comparisonCharts(view)), comparisonPage(view)]);
  return new Map([["report.html", page], ["report.md", comparisonMarkdown(view)], ...charts]);
}
