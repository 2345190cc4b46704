import type { Command } from "commander";
import { shellWord } from "../analysis/report/shell.js";
import { UserError } from "../sim/kernel/errors.js";
import { addRunFlags, type RunFlags } from "./flags.js";

export interface ExploreFlags extends RunFlags {
  /** Each as it was typed. */
  vary?: string[];
  variant?: string;
  case?: string;
}

/** The flags that `sweep` and `limit` share, but for `--vary`, which each explains in its own way. */
export function addExploreFlags(command: Command): Command {
  return addRunFlags(
    command
      .option("--variant <name>", "only this variant; by default each of them")
      .option("--case <name>", "only this case; by default the objectives must hold in all"),
  );
}

export function splitVary(assignment: string, example: string): [path: string, text: string] {
  const at = assignment.indexOf("=");
  if (at < 1) throw new UserError(`--vary ${assignment}: Expected a path and its values, such as ${example}.`);
  return [assignment.slice(0, at).trim(), assignment.slice(at + 1).trim()];
}

/** The `run` command for one point of an exploration. `own` comes last, so its values win. */
export function runCommandOf(source: string, flags: ExploreFlags, own: string[]): string[] {
  const given = Object.entries({ "--policies": flags.policies, "--seed": flags.seed, "--runs": flags.runs });
  const kept = given.filter(([flag, value]) => value !== undefined && !own.includes(flag));
  const sets = (flags.set ?? []).flatMap((assignment) => ["--set", assignment]);
  return ["brownout", "run", source, ...sets, ...kept.flat().map(String), ...own].map(shellWord);
}
