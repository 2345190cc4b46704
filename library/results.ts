import { isScalar, visit, Document as YamlDocument } from "yaml";
import type * as Report from "../analysis/report/comparison-files.js";
import type * as Csv from "../analysis/report/csv.js";
import type { OutputFiles } from "../analysis/report/files.js";
import { jsonFile } from "../analysis/report/json.js";
import { shellLine } from "../analysis/report/shell.js";
import type { Document } from "../sim/scenario/paths.js";
import { checkOutputFolder, writeOutputFolder } from "./output-folder.js";
import { cellFlagsOf, fileNameOf, type Outcome } from "./run.js";

/** A document as a file that reads back the same. `comment` goes on top. */
export function scenarioYaml(document: Document, comment?: string): string {
  const yaml = new YamlDocument(document, { aliasDuplicateObjects: false });
  visit(yaml, {
    // A line for each stage of a rate, and not three.
    Map(key, map) {
      if (typeof key === "number" && map.items.every(({ value }) => isScalar(value))) map.flow = true;
    },
    // Unquoted, the loader would take curly quotes for straight ones.
    Scalar(_, scalar) {
      if (/^[“„”‘‚’]/.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  yaml.commentBefore = comment?.replace(/^/gm, " ") ?? null;
  return yaml.toString({ lineWidth: 0 });
}

/** The code that `filesOf` needs, which takes a tenth of a second to load. */
export function loadWriters(): Promise<[typeof Report, typeof Csv]> {
  return Promise.all([import("../analysis/report/comparison-files.js"), import("../analysis/report/csv.js")]);
}

/** The output folder's content. */
export async function filesOf(outcome: Outcome): Promise<OutputFiles> {
  const { summary, cells, documents, command } = outcome;
  const [{ comparisonReport }, { runsCsv, seriesCsv }] = await loadWriters();
  const report = comparisonReport({ summary, cells }, command, (result) => {
    const file = fileNameOf(outcome.origins[summary.results.indexOf(result)].scenario);
    return shellLine([
      "brownout",
      "run",
      file,
      ...cellFlagsOf(outcome, result, result.worst_run.seed),
      ...outcome.flags,
    ]);
  });
  // The pictures are drawn on other threads meanwhile.
  const files: OutputFiles = new Map();
  files.set("summary.json", jsonFile(summary)).set("runs.csv", runsCsv(summary)).set("series.csv", seriesCsv(summary));
  for (const [name, document] of documents) {
    files.set(name, scenarioYaml(document, `To get this result again with Brownout ${summary.version}: ${command}`));
  }
  return new Map([...(await report), ...files]);
}

/** Writes the report, charts, tables and scenario. Removes and replaces only what Brownout wrote there before. */
export async function writeResults(outcome: Outcome, folder: string): Promise<void> {
  checkOutputFolder(folder);
  await writeOutputFolder(folder, await filesOf(outcome));
}
