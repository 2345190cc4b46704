import { type Family, settingText } from "../analysis/family.js";
import { type Range, written } from "../analysis/range.js";
import type { LoadedScenario } from "../input/scenario-file.js";
import { formatDiagnostic, InputError } from "../input/source.js";
import { UserError } from "../sim/kernel/errors.js";
import { namesOf } from "../sim/scenario/cells.js";
import { type Document, isMap, type Values, valueAt } from "../sim/scenario/paths.js";
import { ValueError } from "../sim/scenario/units.js";
import { cellOf, chosenCell, withOverrides } from "./load.js";
import type { RunOptions } from "./session.js";

/** By default every variant is explored, and must hold in every case. */
export interface ExploreOptions extends RunOptions {
  /** Only this variant. */
  variant?: string;
  /** Only this case. */
  case?: string;
}

/** An exploration's summary, and the scenario with its overrides and traffic folded in. */
export interface Explored<Summary> {
  summary: Summary;
  document: Document;
}

const NOT_VARIED = /^(seed|runs|name|variants|cases)(\.|$)/;

/** Reads what was typed after `--vary PATH=`, and lays a mistake in it at that door. */
export async function readVaried<T>(path: string, read: () => T | Promise<T>): Promise<T> {
  try {
    const [, key] = NOT_VARIED.exec(path) ?? [];
    if (key) throw new ValueError(`All settings share one \`${key}\`, so it cannot be varied.`);
    return await read();
  } catch (error) {
    throw error instanceof ValueError ? new UserError(`--vary ${path}: ${error.message}`) : error;
  }
}

/** A value is applied exactly as `--set` would apply it, so that any point can be run again on its own. */
export function familyOf(loaded: LoadedScenario, options: ExploreOptions): Family {
  for (const warning of loaded.warnings) options.onWarning?.(formatDiagnostic(warning));
  // Mistakes in the file as written come first, so that what fails later is known to come from a varied value.
  chosenCell(loaded, options.variant, options.case);
  const chosen = (name: string | undefined, kind: "variants" | "cases"): string[] =>
    name === undefined ? namesOf(loaded.document, kind) : [name.normalize("NFC")];
  let latest: { values: Values; changed: Promise<LoadedScenario> } | undefined;
  return {
    variants: chosen(options.variant, "variants"),
    cases: chosen(options.case, "cases"),
    async scenarioAt(variant, inCase, values) {
      if (latest?.values !== values) latest = { values, changed: withOverrides(loaded, { set: values }, "--vary") };
      try {
        return cellOf(await latest.changed, variant, inCase).scenario;
      } catch (error) {
        throw error instanceof InputError ? atSetting(error, values) : error;
      }
    },
  };
}

/** A value can be fine in itself and still clash with a line of the file. */
function atSetting({ diagnostics }: InputError, values: Values): InputError {
  return new InputError(
    diagnostics.map((one) =>
      one.file.startsWith("--vary") ? one : { ...one, message: `With ${settingText(values)}: ${one.message}` },
    ),
  );
}

/** Whether the path takes whole numbers only, which it shows by taking both ends of the range and refusing a fraction. */
export async function takesWholeNumbers(
  family: Family,
  path: string,
  range: Range,
  others: Values = {},
): Promise<boolean> {
  const at = (amount: number): Promise<unknown> =>
    family.scenarioAt(family.variants[0], family.cases[0], { ...others, [path]: written(amount, range.unit) });
  await at(range.low);
  await at(range.high);
  if (range.unit !== "" || !Number.isInteger(range.low) || !Number.isInteger(range.high)) return false;
  try {
    await at(range.low + 0.5);
    return false;
  } catch (error) {
    if (error instanceof UserError) return true;
    throw error;
  }
}

/** Warns where the varied value replaces one that a case or a variant exists to set. */
export function overrideNotes({ document }: LoadedScenario, family: Family, paths: string[]): string[] {
  return (["variants", "cases"] as const).flatMap((kind) =>
    family[kind].flatMap((name) => {
      const values = valueAt(document, [kind, name]);
      const replaced = paths.filter((path) => isMap(values) && Object.hasOwn(values, path));
      return replaced.map(
        (path) => `The ${kind.slice(0, -1)} "${name}" sets ${path} too; the varied value replaces its own.`,
      );
    }),
  );
}
