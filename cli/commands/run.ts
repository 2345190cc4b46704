import type { Command } from "commander";
import type { CellOptions } from "../../library/run.js";
import { EXIT } from "../exit.js";
import { addCellFlags, addExamples, addRunFlags, type RunFlags, SCENARIO_HELP } from "../flags.js";

export function register(program: Command): void {
  const command = program
    .command("run")
    .summary("run one variant in one case, and judge its objectives")
    .description(
      "Runs one variant in one case, and shows objectives, outcomes and latency. Exits with 99 if an objective is broken.",
    )
    .argument("<scenario>", SCENARIO_HELP)
    .action(async (source: string, flags: RunFlags & CellOptions) => {
      const [{ run }, { performComparison }] = await Promise.all([
        import("../../library/run.js"),
        import("../comparison.js"),
      ]);
      const { summary } = await performComparison([source], flags, ([scenario], options) =>
        run(scenario, { ...options, variant: flags.variant, case: flags.case }),
      );
      if (summary.results[0].slo.some(({ holds }) => !holds)) process.exitCode = EXIT.objective.code;
    });
  addExamples(addRunFlags(addCellFlags(command)), [
    ["brownout run retry-storm", "A shipped scenario"],
    ["brownout run resizer-zone-outage --variant health-check --case busy", "One cell of a comparison, in detail"],
    ["brownout run starter --set load=2 --runs 30 --json --no-out", "Twice the load, as JSON for a pipeline"],
  ]);
}
