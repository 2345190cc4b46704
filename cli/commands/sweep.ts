import type { Command } from "commander";
import { addExploreFlags } from "../explore-flags.js";
import { addExamples, collect, SCENARIO_HELP } from "../flags.js";
import type { SweepFlags } from "../sweep.js";

export function register(program: Command): void {
  const command = program
    .command("sweep")
    .summary("run a grid of values, and pick the best that meets the objectives")
    .description(
      "Runs every combination of the values on the same requests, and shows where the objectives hold. " +
        "If it is interrupted, the same command picks up its finished runs.",
    )
    .argument("<scenario>", SCENARIO_HELP)
    .option(
      "--vary <path=values>",
      "a,b,c or LO..HI:STEP, with units; whole numbers need no step (repeatable)",
      collect,
    )
    .option("--minimize <metric>", "pick the setting that holds with the least of this; `cost` is the total")
    .option("--maximize <metric>", "pick the setting that holds with the most of this")
    .action(async (source: string, flags: SweepFlags) => {
      const { performSweep } = await import("../sweep.js");
      await performSweep(source, flags);
    });
  addExamples(addExploreFlags(command), [
    ["brownout sweep starter --vary load=0.5..3:0.25", "How do success and latency change with load?"],
    ["brownout sweep my.yaml --vary services.api.instances=2..20 --minimize cost", "The cheapest fleet that holds"],
    ["brownout sweep my.yaml --vary clients.web.timeout=1s,2s,5s --vary load=1..2:0.2", "A heat map of two paths"],
  ]);
}
