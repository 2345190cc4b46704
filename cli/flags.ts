import { type Command, InvalidArgumentError } from "commander";

/** What `addRunFlags` gives an action. */
export interface RunFlags {
  /** Each `PATH=VALUE` as it was typed. */
  set?: string[];
  seed?: number;
  runs?: number;
  jobs?: number;
  redis?: string;
  policies?: string;
  json?: boolean;
  /** False for `--no-out`. */
  out?: string | false;
  quiet?: boolean;
}

export const SCENARIO_HELP = "a YAML or JSON file, a shipped scenario's name, or - for standard input";

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number.");
}

/** For a flag that may be repeated. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function addSetFlag(command: Command): Command {
  return command.option(
    "--set <path=value>",
    "change a value, in every variant and case; null removes it (repeatable)",
    collect,
  );
}

export function addCellFlags(command: Command): Command {
  return command
    .option("--variant <name>", "one of the scenario's variants; `base` is the scenario as written")
    .option("--case <name>", "one of the scenario's cases; `base` is the scenario as written");
}

/** The flags of every command that does runs. */
export function addRunFlags(command: Command): Command {
  return addSetFlag(command)
    .option("--seed <n>", "in place of the scenario's seed", wholeNumber)
    .option("--runs <n>", "in place of the scenario's number of runs", wholeNumber)
    .option("--jobs <n>", "threads to use; by default one for each core. It never changes a result", wholeNumber)
    .option("--redis <url>", "have the runs done by `brownout worker` on other machines")
    .option("--policies <module>", "a TypeScript or JavaScript module with your own balancers and breakers")
    .option("--json", "print the result as JSON")
    .option("--out <dir>", "the output folder; by default results/NAME")
    .option("--no-out", "write no output folder")
    .option("-q, --quiet", "print only the answer: no tables, progress or notes");
}

type Example = [line: string, purpose: string];

const EXAMPLES = new WeakMap<Command, Example[]>();

export function examplesOf(command: Command): Example[] {
  return EXAMPLES.get(command) ?? [];
}

/** Ends a command's help with examples, each a command line and what it is for. */
export function addExamples(command: Command, examples: Example[]): Command {
  EXAMPLES.set(command, examples);
  const lines = examples.map(([line, purpose]) => `  # ${purpose}\n  ${line}`);
  return command.addHelpText("after", `\nExamples:\n${lines.join("\n\n")}`);
}
