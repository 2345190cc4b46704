import { type Planned, type PlanOptions, planOf } from "../analysis/plan/index.js";
import type { OutputFiles } from "../analysis/report/files.js";
import { shellLine } from "../analysis/report/shell.js";
import { formatDiagnostic } from "../input/source.js";
import { BASE } from "../sim/scenario/cells.js";
import { narrowedTo } from "./fold.js";
import { chosenCell, load, rethrowLocated, type ScenarioSource } from "./load.js";
import { writeOutputFolder } from "./output-folder.js";
import { scenarioYaml } from "./results.js";
import type { CellOptions } from "./run.js";
import { type RunOptions, withSession } from "./session.js";

export interface PlanOutcome extends Planned {
  /** Gives the same plan from the output folder's `scenario.yaml`. */
  command: string;
}

/** The capacity worksheet beside the simulated answer. An unreachable objective is no error: see `summary.unreachable`. */
export async function plan(
  source: ScenarioSource,
  options: RunOptions & CellOptions & PlanOptions = {},
): Promise<PlanOutcome> {
  const loaded = await load(source, options);
  const cell = chosenCell(loaded, options.variant, options.case);
  for (const warning of loaded.warnings) options.onWarning?.(formatDiagnostic(warning));
  const planned = await withSession(options, (session) => planOf(cell, options, session)).catch((error) =>
    rethrowLocated(loaded, error),
  );
  const flags = Object.entries({
    "--variant": cell.variant === BASE ? undefined : cell.variant,
    "--case": cell.case === BASE ? undefined : cell.case,
    "--retry-factor": options.retryFactor,
    "--lose-zones": options.loseZones,
    "--policies": options.policies,
  }).flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)]));
  return { ...planned, command: shellLine(["brownout", "plan", "scenario.yaml", ...flags]) };
}

/** The output folder's content. */
export async function planFiles(outcome: PlanOutcome): Promise<OutputFiles> {
  const { planReport } = await import("../analysis/plan/report/files.js");
  const { summary, cell, command, simulated } = outcome;
  const files = await planReport(outcome, command);
  files.set(
    "scenario.yaml",
    scenarioYaml(narrowedTo(cell), `To get this plan again with Brownout ${summary.version}: ${command}`),
  );
  if (simulated)
    files.set(
      "simulated.yaml",
      scenarioYaml(
        simulated,
        "The counts and the fault that the plan rests on. To see their runs: brownout run simulated.yaml",
      ),
    );
  return files;
}

/** Writes the review page, charts, figures and scenarios. Removes and replaces only what Brownout wrote there before. */
export async function writePlan(outcome: PlanOutcome, folder: string): Promise<void> {
  await writeOutputFolder(folder, await planFiles(outcome));
}
