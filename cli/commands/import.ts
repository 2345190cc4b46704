import { type Command, InvalidArgumentError, Option } from "commander";
import { type Diagnostic, formatDiagnostic, InputError } from "../../input/source.js";
import type { TrafficOptions } from "../../input/traffic/index.js";
import { addExamples, collect } from "../flags.js";
import { note, print, warn } from "../print.js";

interface ImportFlags extends TrafficOptions {
  location?: string[];
  profile?: string[];
  rename?: Record<string, string>;
  to?: string[];
  quiet?: boolean;
}

/** The scenario's own comments list them all. */
const LEFT_OUT_SHOWN_MAX = 20;

function renaming(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, before, after] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (before === undefined) throw new InvalidArgumentError("Expected OLD=NEW.");
  return { ...earlier, [before]: after };
}

/** A traffic file's messages name its options as a scenario writes them, and here they are flags. */
function withFlags(diagnostic: Diagnostic): Diagnostic {
  const message = diagnostic.message
    .replaceAll("`counter: true`", "`--counter`")
    .replaceAll("`counter: false`", "`--no-counter`")
    .replace(/`(column|dates|decimal|counter)(?::( [^`]+))?`/g, "`--$1$2`")
    .replace("beside `file`", "on the command line");
  return { ...diagnostic, message };
}

async function action(
  files: string[],
  { location, profile, rename, to, quiet, ...traffic }: ImportFlags,
): Promise<void> {
  const { importFiles } = await import("../../library/import.js");
  const profiles = profile?.flatMap((names) => names.split(","));
  const { yaml, document, leftOut, lints, warnings } = await importFiles(files, {
    locations: location,
    profiles,
    rename,
    to,
    traffic,
  }).catch((error) => {
    throw error instanceof InputError ? new InputError(error.diagnostics.map(withFlags)) : error;
  });
  print(yaml);
  if (quiet) return;
  const show = (diagnostic: Diagnostic, label: string): void =>
    note(formatDiagnostic({ ...diagnostic, message: `${label}: ${diagnostic.message}` }));
  for (const diagnostic of leftOut.slice(0, LEFT_OUT_SHOWN_MAX)) show(diagnostic, "not modelled");
  if (leftOut.length > LEFT_OUT_SHOWN_MAX)
    note(`... and ${leftOut.length - LEFT_OUT_SHOWN_MAX} more, listed at the end of the scenario.`);
  for (const diagnostic of warnings) show(withFlags(diagnostic), "warning");
  for (const diagnostic of lints) show(diagnostic, `lint ${diagnostic.rule}`);
  const guesses = Object.keys(document.placeholders as object).length;
  warn(`${guesses} values are guesses. Replace each PLACEHOLDER before you trust a result.`);
}

export function register(program: Command): void {
  const command = program
    .command("import")
    .summary("turn NGINX, Kubernetes, Spring Boot and traffic files into a scenario")
    .description(
      "Prints one scenario that runs at once. Each value names its file and line, each guess is marked PLACEHOLDER, " +
        "and what is not modelled is listed. No password, token or key is copied.",
    )
    .argument("<file...>", "configuration or traffic files, or - for standard input")
    .option(
      "--location <path>",
      "the location, or its FILE:LINE, that stands for an upstream that several use (repeatable)",
      collect,
    )
    .option("--profile <name>", "an active Spring profile (repeatable)", collect)
    .option(
      "--rename <old=new>",
      "rename an upstream, workload or application; those of one name are one service (repeatable)",
      renaming,
    )
    .option("--to <service>", "the service that a traffic file calls, in the order of the files (repeatable)", collect)
    .option("--column <name>", "the column or series of a traffic file that holds the rate")
    .addOption(
      new Option("--dates <order>", "how to read a date such as 01/02/2026").choices(["day_first", "month_first"]),
    )
    .addOption(new Option("--decimal <mark>", "how to read a number such as 1,234").choices(["point", "comma"]))
    .option("--counter", "a traffic file's values are running totals")
    .option("--no-counter", "they are rates")
    .option("-q, --quiet", "print only the scenario: no notes or lints")
    .action(action);
  addExamples(command, [
    ["nginx -T | brownout import - > edge.yaml", "What a running NGINX has"],
    [
      "brownout import nginx.conf k8s/*.yaml application.yml > shop.yaml",
      "The proxy, the pods and the application as one",
    ],
    ["brownout import deployment.yaml access.log > replay.yaml", "With real traffic and its latencies"],
  ]);
}
