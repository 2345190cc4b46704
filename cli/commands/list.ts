import type { Command } from "commander";
import { addExamples } from "../flags.js";

export function register(program: Command): void {
  const command = program
    .command("list")
    .description("list the scenarios that come with Brownout")
    .option("--json", "print them as JSON")
    .action(async ({ json }: { json?: boolean }) => (await import("../shipped.js")).listShipped(json));
  addExamples(command, [["brownout list", "Any command takes these names in place of a file"]]);
}
