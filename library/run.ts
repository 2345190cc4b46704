import { parse } from "node:path";
import { compareCells } from "../analysis/compare.js";
import { shellLine } from "../analysis/report/shell.js";
import { withinFigureLimit } from "../analysis/result-size.js";
import type { Comparison, Result } from "../analysis/summary.js";
import type { LoadedScenario } from "../input/scenario-file.js";
import { type Diagnostic, formatDiagnostic } from "../input/source.js";
import { UserError } from "../sim/kernel/errors.js";
import { BASE, type Cell, namesOf } from "../sim/scenario/cells.js";
import { type Document, valueAt } from "../sim/scenario/paths.js";
import { narrowedTo } from "./fold.js";
import { cellsOf, chosenCell, isAboutOverride, load, type ScenarioSource } from "./load.js";
import { type RunOptions, withSession } from "./session.js";

/** A comparison, with what it takes to get it again. */
export interface Outcome extends Comparison {
  /** Each scenario with its overrides and traffic folded in, by its file name in the output folder. */
  documents: Map<string, Document>;
  /** The command that gives the same result from those files. */
  command: string;
  /** The flags that any command needs to read those files. */
  flags: string[];
  /** For each cell: which of the scenarios it is from, and its variant's name there. */
  origins: { scenario: number; variant: string }[];
}

export interface CellOptions {
  /** By default `base`, the scenario as written. */
  variant?: string;
  /** By default `base`. */
  case?: string;
}

/** Runs one variant in one case. Rejects with a `UserError` for bad input; a broken objective is no error. */
export async function run(source: ScenarioSource, options: RunOptions & CellOptions = {}): Promise<Outcome> {
  const loaded = await load(source, options);
  const cell = chosenCell(loaded, options.variant, options.case);
  return {
    ...(await runCells(
      [cell],
      loaded.warnings.filter((warning) => !isAboutOverride(warning)),
      options,
    )),
    documents: new Map([[fileNameOf(0), narrowedTo(cell)]]),
    ...replayOf(["run", fileNameOf(0), ...namingFlags(cell.variant, cell.case)], options),
    origins: [{ scenario: 0, variant: cell.variant }],
  };
}

/** Runs every variant in every case. Of several scenarios each is a variant, and the first is the baseline. */
export async function compare(sources: ScenarioSource | ScenarioSource[], options: RunOptions = {}): Promise<Outcome> {
  const given: LoadedScenario[] = [];
  for (const source of Array.isArray(sources) ? sources : [sources]) given.push(await load(source, options));
  if (given.length === 0) throw new UserError("There is nothing to compare: give at least one scenario.");
  const scenarios = given.length === 1 ? given : pairedUp(given, options);
  const entries = scenarios.flatMap((loaded, scenario) => cellsOf(loaded).map((cell) => ({ cell, scenario })));
  const cases = namesOf(scenarios[0].document, "cases");
  entries.sort((a, b) => cases.indexOf(a.cell.case) - cases.indexOf(b.cell.case));
  const cells = entries.map(({ cell }): Cell => {
    const { name } = cell.scenario;
    return given.length === 1 ? cell : { ...cell, variant: cell.variant === BASE ? name : `${name}/${cell.variant}` };
  });
  const documents = new Map(scenarios.map(({ document }, index) => [fileNameOf(index), document]));
  return {
    ...(await runCells(
      cells,
      scenarios.flatMap(({ warnings }) => warnings),
      options,
    )),
    documents,
    ...replayOf(["compare", ...documents.keys()], options),
    origins: entries.map(({ cell, scenario }) => ({ scenario, variant: cell.variant })),
  };
}

function runCells(given: Cell[], warnings: Diagnostic[], options: RunOptions): Promise<Comparison> {
  for (const warning of warnings) options.onWarning?.(formatDiagnostic(warning));
  const cells = withinFigureLimit(given, options.onWarning);
  return withSession(options, (session) => compareCells(cells, session));
}

/** The flags that pick out one of an outcome's results, and with `seed` one run of it. */
export function cellFlagsOf({ summary, origins }: Outcome, result: Result, seed?: number): string[] {
  const { variant } = origins[summary.results.indexOf(result)];
  return [...namingFlags(variant, result.case), ...(seed === undefined ? [] : ["--seed", String(seed), "--runs", "1"])];
}

function namingFlags(variant: string, inCase: string): string[] {
  return Object.entries({ "--variant": variant, "--case": inCase })
    .filter(([, name]) => name !== BASE)
    .flat();
}

export function fileNameOf(index: number): string {
  return index === 0 ? "scenario.yaml" : `scenario-${index + 1}.yaml`;
}

function replayOf(words: string[], { policies }: RunOptions): Pick<Outcome, "command" | "flags"> {
  const flags = policies === undefined ? [] : ["--policies", String(policies)];
  return { command: shellLine(["brownout", ...words, ...flags]), flags };
}

/** A name for each that tells it from the others: its own, else its file's, else its own with a number. */
export function namesFor(scenarios: LoadedScenario[]): string[] {
  const own = scenarios.map(({ document }) => String(document.name));
  const ofFiles = scenarios.map(({ file }) => parse(file).name);
  const distinct = [own, ofFiles].find((names) => new Set(names).size === names.length);
  return distinct ?? own.map((name, index) => `${name}-${index + 1}`);
}

/** Gives each scenario its own name and the cases that all have, since a ranking by unlike worst cases is unfair. */
function pairedUp(scenarios: LoadedScenario[], { onWarning }: RunOptions): LoadedScenario[] {
  const names = namesFor(scenarios);
  const [first] = scenarios.map(cellsOf).map(([cell]) => cell.scenario);
  const isShared = (name: string): boolean =>
    scenarios.every(({ document }) => namesOf(document, "cases").includes(name));
  return scenarios.map((loaded, index) => {
    const cases = namesOf(loaded.document, "cases").filter((name) => name !== BASE);
    for (const name of cases.filter((name) => !isShared(name))) {
      const message = `The case "${name}" is left out, since not every file has it.`;
      onWarning?.(formatDiagnostic({ ...loaded.positionOf(["cases", name], true), message }));
    }
    const shared = cases.filter(isShared).map((name) => [name, valueAt(loaded.document, ["cases", name])]);
    const { seed, runs } = first;
    return {
      ...loaded,
      document: { ...loaded.document, name: names[index], seed, runs, cases: Object.fromEntries(shared) },
    };
  });
}
