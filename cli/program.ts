import { Command } from "commander";
import { VERSION } from "../analysis/installation.js";
import { register as check } from "./commands/check.js";
import { register as compare } from "./commands/compare.js";
import { register as importing } from "./commands/import.js";
import { register as init } from "./commands/init.js";
import { register as limit } from "./commands/limit.js";
import { register as list } from "./commands/list.js";
import { register as plan } from "./commands/plan.js";
import { register as run } from "./commands/run.js";
import { register as sweep } from "./commands/sweep.js";
import { register as worker } from "./commands/worker.js";
import { addExamples } from "./flags.js";

/** In the order of `--help`. */
const COMMANDS = [run, compare, plan, sweep, limit, check, list, init, importing, worker];

export function createProgram(): Command {
  const program = new Command("brownout")
    .description("Shows what a service does when load rises and things break, before production does.")
    .version(VERSION)
    .configureHelp({ helpWidth: Math.min(process.stdout.columns || 100, 100) })
    .showHelpAfterError("(--help shows the usage and examples)")
    .exitOverride();
  for (const register of COMMANDS) register(program);
  return addExamples(program, [
    ["brownout compare resizer-zone-outage", "Which policy keeps uploads working when a zone goes dark?"],
    ["brownout init && brownout run starter.yaml", "Start a scenario of your own"],
    ["brownout help run", "Flags and examples for one command"],
  ]);
}
