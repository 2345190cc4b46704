import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type LoadedScenario, loadScenario, scenarioFromObject } from "../input/scenario-file.js";
import { inlineTraffic } from "../input/scenario-traffic.js";
import { type Diagnostic, formatDiagnostic, InputError, type Position } from "../input/source.js";
import { type Cell, GIVEN, namesOf, resolveCell, resolveCells } from "../sim/scenario/cells.js";
import { type Document, isMap, startsWith, type Values, valueAt } from "../sim/scenario/paths.js";
import { type Path, type Problem, quote, ScenarioError, suggest } from "../sim/scenario/problems.js";
import { foldValue } from "./fold.js";

/** A file, the name of a shipped scenario, a scenario as plain data, or one that is already loaded. */
export type ScenarioSource = string | Document | LoadedScenario;

/** Changes to a scenario, which win over what its cases and variants say. */
export interface Overrides {
  /** Dotted paths and their values, applied in order. `null` removes. */
  set?: Values;
  seed?: number;
  runs?: number;
}

/** Loads a scenario and folds the overrides into its `document`, which then replays the result on its own. */
export async function load(source: ScenarioSource, overrides: Overrides = {}): Promise<LoadedScenario> {
  if (typeof source === "string") return withOverrides(await loadScenario(source), overrides);
  return withOverrides(isLoaded(source) ? source : await scenarioFromObject(source), overrides);
}

function isLoaded(source: Document | LoadedScenario): source is LoadedScenario {
  return typeof source?.positionOf === "function";
}

function flagPosition(flag: string): Position {
  return { file: flag, line: 0, column: 0 };
}

export function isAboutOverride({ file, line }: Diagnostic): boolean {
  return line === 0 && file.startsWith("--");
}

/** Problems with an overridden value are laid at the door of `flag`. Throws `InputError`. */
export async function withOverrides(
  loaded: LoadedScenario,
  { set = {}, seed, runs }: Overrides,
  flag: string = "--set",
): Promise<LoadedScenario> {
  const changes = [
    ...Object.entries(set).map(([dotted, value]) => ({
      dotted: dotted.normalize("NFC"),
      value,
      from: `${flag} ${dotted}`,
    })),
    { dotted: "seed", value: seed, from: "--seed" },
    { dotted: "runs", value: runs, from: "--runs" },
  ].filter(({ value }) => value !== undefined);
  if (changes.length === 0) return loaded;
  const refusals: Diagnostic[] = [];
  const warnings = loaded.warnings.filter(isAboutOverride);
  let { written, positionOf } = loaded;
  for (const { dotted, value, from } of changes) {
    const { document, paths, refusal, warning } = foldValue(written, dotted, withTrafficFound(loaded, dotted, value));
    if (refusal) refusals.push({ ...flagPosition(from), message: refusal });
    if (warning) warnings.push({ ...flagPosition(from), message: warning });
    positionOf = positionsAfter(written, document, paths, flagPosition(from), positionOf);
    written = document;
  }
  if (refusals.length > 0) throw new InputError(refusals);
  const folded = await inlineTraffic({ ...loaded, written, positionOf });
  return { ...folded, warnings: [...folded.warnings, ...warnings] };
}

/** A traffic file that is not beside the scenario, as with a shipped one, is looked for where the command was typed. */
function withTrafficFound(loaded: LoadedScenario, dotted: string, value: unknown): unknown {
  const found = (file: unknown): unknown =>
    typeof file === "string" && !existsSync(resolve(loaded.traffic.folder, file)) && existsSync(file)
      ? resolve(file)
      : file;
  if (dotted.endsWith(".rate.file")) return found(value);
  return dotted.endsWith(".rate") && isMap(value) && "file" in value ? { ...value, file: found(value.file) } : value;
}

function positionsAfter(
  before: Document,
  after: Document,
  changed: Path[],
  flag: Position,
  positionBefore: LoadedScenario["positionOf"],
): LoadedScenario["positionOf"] {
  return (path, atKey) => {
    const depth = path.findIndex((_, index) => valueAt(after, path.slice(0, index + 1)) === undefined);
    const present = depth < 0 ? path : path.slice(0, depth);
    const isNew = valueAt(before, present) === undefined;
    const shifted = changed.find((own) => {
      const [was, is] = [before, after].map((document) => valueAt(document, own.slice(0, -1)));
      return Array.isArray(was) && Array.isArray(is) && is.length < was.length && startsWith(path, own.slice(0, -1));
    });
    if (shifted) {
      // An entry was taken out of this list, so the later ones stand one further down in the file.
      const at = shifted.length - 1;
      return positionBefore(path[at] >= shifted[at] ? path.with(at, Number(path[at]) + 1) : path, atKey);
    }
    return changed.some((own) => startsWith(path, own) || (isNew && startsWith(own, present)))
      ? flag
      : positionBefore(path, atKey);
  };
}

/** Problems as lines of the user's file, in its order and each once. */
function diagnosticsOf(loaded: LoadedScenario, problems: Problem[]): Diagnostic[] {
  const all = problems.map(({ path, atKey, message }) => ({
    ...(path[0] === GIVEN ? flagPosition(String(path[1])) : loaded.positionOf(path, atKey)),
    message,
  }));
  const distinct = new Map(all.map((diagnostic) => [formatDiagnostic(diagnostic), diagnostic]));
  return [...distinct.values()].sort((a, b) => a.line - b.line || a.column - b.column);
}

/** Rethrows a `ScenarioError` about this scenario as an `InputError`, and any other error as it is. */
export function rethrowLocated(loaded: LoadedScenario, error: unknown): never {
  throw error instanceof ScenarioError ? new InputError(diagnosticsOf(loaded, error.problems)) : error;
}

/** Every variant in every case. Throws `InputError` with the problems of them all. */
export function cellsOf(loaded: LoadedScenario): Cell[] {
  try {
    return resolveCells(loaded.document);
  } catch (error) {
    rethrowLocated(loaded, error);
  }
}

/** One variant in one case; `base` by default. Throws `InputError`. */
export function cellOf(loaded: LoadedScenario, variant?: string, inCase?: string, values?: Values): Cell {
  try {
    return resolveCell(loaded.document, variant?.normalize("NFC"), inCase?.normalize("NFC"), values);
  } catch (error) {
    rethrowLocated(loaded, error);
  }
}

/** As `cellOf`, but a mistake in the file counts whichever variant or case it is in. */
export function chosenCell(loaded: LoadedScenario, variant?: string, inCase?: string): Cell {
  for (const [kind, name] of Object.entries({ variant, case: inCase })) {
    const names = namesOf(loaded.document, kind === "case" ? "cases" : "variants");
    if (name === undefined || names.includes(name.normalize("NFC"))) continue;
    throw new InputError([
      { ...flagPosition(`--${kind}`), message: `Unknown ${kind} ${quote(name)}.${suggest(name, names)}` },
    ]);
  }
  try {
    cellsOf(loaded);
  } catch (error) {
    // An override need only suit the cell that is run.
    if (!(error instanceof InputError) || !error.diagnostics.every(isAboutOverride)) throw error;
  }
  return cellOf(loaded, variant, inCase);
}
