import { plural } from "../analysis/report/format.js";
import { eventsTable } from "../analysis/report/terminal/events.js";
import { paragraph } from "../analysis/report/terminal/text.js";
import { formatDiagnostic } from "../input/source.js";
import { type Checked, check } from "../library/check.js";
import type { CheckFlags } from "./commands/check.js";
import { overridesOf } from "./overrides.js";
import { note, print, printJson } from "./print.js";

export async function checkAndPrint(source: string, flags: CheckFlags): Promise<void> {
  const checked = await check(source, { ...overridesOf(flags), variant: flags.variant, case: flags.case });
  const { warnings, events, resolved } = checked;
  for (const { rule, message, ...position } of warnings) {
    note(formatDiagnostic({ ...position, message: `warning: ${message} [${rule}]` }));
  }
  if (flags.print) print(JSON.stringify(resolved, null, 2));
  else if (flags.json) {
    const listed = events.map(({ event, ...rest }) => ({ name: event.label, do: event.do, ...rest }));
    printJson({ scenario: checked.cells[0].scenario.name, warnings, events: listed });
  } else if (!flags.quiet) print([answerOf(checked), ...(events.length > 0 ? [eventsTable(events)] : [])].join("\n\n"));
}

function answerOf({ cells, warnings }: Checked): string {
  const [variants, cases] = (["variant", "case"] as const).map((kind) =>
    plural(new Set(cells.map((cell) => cell[kind])).size, kind),
  );
  const scope = cells.length > 1 ? ` for ${variants} in ${cases}` : "";
  const caveat = warnings.length > 0 ? `, with ${plural(warnings.length, "warning")}` : "";
  return paragraph(`${cells[0].scenario.name} is valid${scope}${caveat}.`, { tone: "bold" });
}
