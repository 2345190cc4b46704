import type { Command } from "commander";
import type { CellOptions } from "../../library/run.js";
import { addCellFlags, addExamples, addSetFlag, type RunFlags, SCENARIO_HELP } from "../flags.js";

export interface CheckFlags extends Pick<RunFlags, "set" | "json" | "quiet">, CellOptions {
  print?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("check")
    .summary("find mistakes in a scenario, without running it")
    .description(
      "Validates every variant and case, warns of risky settings, and lists what each event strikes. Warnings do not change the exit code.",
    )
    .argument("<scenario>", SCENARIO_HELP)
    .option("--print", "print the scenario as JSON, with every default written out");
  addSetFlag(addCellFlags(command))
    .option("--json", "print the warnings and the events as JSON")
    .option("-q, --quiet", "print only errors and warnings")
    .action(async (source: string, flags: CheckFlags) => (await import("../checking.js")).checkAndPrint(source, flags));
  addExamples(command, [
    ["brownout check resizer-zone-outage", "Which instances does the outage strike?"],
    ["brownout check starter --variant nginx --print", "What does the NGINX preset turn on?"],
  ]);
}
