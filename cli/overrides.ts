import { readLocated } from "../input/scenario-text.js";
import { InputError } from "../input/source.js";
import type { Overrides } from "../library/load.js";
import { UserError } from "../sim/kernel/errors.js";
import type { Values } from "../sim/scenario/paths.js";
import type { RunFlags } from "./flags.js";

/** A value typed after `flag`, read as it would be in a scenario file. */
export function readFlagValue(text: string, flag: string): unknown {
  if (text.trim() === "") throw new UserError(`${flag}: The value is missing. To remove a key, write null.`);
  try {
    return readLocated(text, flag).value;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.diagnostics.map((diagnostic) => ({ ...diagnostic, line: 0 })));
  }
}

export function overridesOf({ set = [], seed, runs }: RunFlags): Overrides {
  const values = new Map<string, unknown>();
  for (const assignment of set) {
    const at = assignment.indexOf("=");
    if (at < 1) throw new UserError(`--set ${assignment}: Expected PATH=VALUE, such as services.api.workers=8.`);
    const dotted = assignment.slice(0, at).trim();
    // The last of two with one path also takes the later place in the order.
    values.delete(dotted);
    values.set(dotted, readFlagValue(assignment.slice(at + 1), `--set ${dotted}`));
  }
  return { set: Object.fromEntries(values) as Values, seed, runs };
}
