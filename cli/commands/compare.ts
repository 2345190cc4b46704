import type { Command } from "commander";
import { addExamples, addRunFlags, type RunFlags, SCENARIO_HELP } from "../flags.js";

export function register(program: Command): void {
  const command = program
    .command("compare")
    .summary("set every variant side by side, in every case")
    .description(
      "Runs every variant in every case on the same requests, and shows them side by side with paired differences. " +
        "Of several files, the first is the baseline.",
    )
    .argument("<scenario...>", SCENARIO_HELP)
    .action(async (sources: string[], flags: RunFlags) => {
      const [{ compare }, { performComparison }] = await Promise.all([
        import("../../library/run.js"),
        import("../comparison.js"),
      ]);
      await performComparison(sources, flags, compare);
    });
  addExamples(addRunFlags(command), [
    ["brownout compare resizer-zone-outage", "Which policy keeps uploads working when a zone goes dark?"],
    ["brownout compare resizer-zone-outage --set services.resizer.instances=15", "The same with more headroom"],
    ["brownout compare today.yaml proposal.yaml", "Two files of your own"],
  ]);
}
