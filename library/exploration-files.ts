import type { Exploration } from "../analysis/family.js";
import type { LimitSummary } from "../analysis/limit/summary.js";
import { limitFiles } from "../analysis/report/exploration/limit-files.js";
import { sweepFiles } from "../analysis/report/exploration/sweep-files.js";
import type { OutputFiles } from "../analysis/report/files.js";
import { jsonFile } from "../analysis/report/json.js";
import { scenarioYaml } from "./results.js";
import type { SweepOutcome } from "./sweep.js";
import type { Explored } from "./vary.js";

function withRecord(files: OutputFiles, { summary, document }: Explored<Exploration>, command: string): OutputFiles {
  return files
    .set("summary.json", jsonFile(summary))
    .set(
      "scenario.yaml",
      scenarioYaml(document, `The scenario that Brownout ${summary.version} explored with: ${command}`),
    );
}

/** A sweep's output folder. `command` is shown as the way to repeat it. */
export async function sweepFilesOf(outcome: SweepOutcome, command: string): Promise<OutputFiles> {
  return withRecord(await sweepFiles(outcome.summary, outcome.objectives, command), outcome, command);
}

export async function limitFilesOf(outcome: Explored<LimitSummary>, command: string): Promise<OutputFiles> {
  return withRecord(await limitFiles(outcome.summary, command), outcome, command);
}
