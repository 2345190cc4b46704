import type { Command } from "commander";
import { addExamples } from "../flags.js";

export function register(program: Command): void {
  const command = program
    .command("init")
    .summary("write a commented scenario to edit")
    .description("Writes a commented copy of a shipped scenario, to edit. It never replaces a file.")
    .argument("[name]", "a shipped scenario", "starter")
    .option("--out <file>", "the file to write; by default NAME.yaml")
    .action(async (name: string, { out }: { out?: string }) => (await import("../shipped.js")).copyShipped(name, out));
  addExamples(command, [
    ["brownout init", "The smallest useful scenario, as starter.yaml"],
    ["brownout init retry-storm --out checkout.yaml", "Start from the one that is most like your system"],
  ]);
}
