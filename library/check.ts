import { lint } from "../analysis/lints/index.js";
import { type EventVictims, victimsOf } from "../analysis/victims.js";
import type { LoadedScenario } from "../input/scenario-file.js";
import type { Diagnostic } from "../input/source.js";
import { BASE, type Cell } from "../sim/scenario/cells.js";
import { applyValues, type Overridden, traceProblem } from "../sim/scenario/overrides.js";
import { type Document, isMap, locate, valueAt } from "../sim/scenario/paths.js";
import type { Problem } from "../sim/scenario/problems.js";
import { withDefaults } from "../sim/scenario/schema/walk.js";
import { cellsOf, chosenCell, isAboutOverride, load, type Overrides, type ScenarioSource } from "./load.js";
import type { CellOptions } from "./run.js";

export interface Warning extends Diagnostic {
  /** A lint's name, `traffic`, `set` or `placeholder`. */
  rule: string;
}

export interface Checked {
  /** Every variant in every case, or the one that was asked for. */
  cells: Cell[];
  /** In the order of the file, each once. */
  warnings: Warning[];
  /** The first cell's events, and those of other cells where they differ. */
  events: EventVictims[];
  /** The scenario, or the cell that was asked for, with every default written out. */
  resolved: Document;
}

/** Validates and lints every variant and case, and runs nothing. Rejects with an `InputError` that has every error. */
export async function check(source: ScenarioSource, options: Overrides & CellOptions = {}): Promise<Checked> {
  const loaded = await load(source, options);
  const isChosen = options.variant !== undefined || options.case !== undefined;
  const cells = isChosen ? [chosenCell(loaded, options.variant, options.case)] : cellsOf(loaded);
  const warnings = [
    ...loaded.warnings.map((warning) => ({ ...warning, rule: isAboutOverride(warning) ? "set" : "traffic" })),
    ...cells[0].scenario.placeholders.map((dotted) => ({
      ...loaded.positionOf(locate(cells[0].document, dotted)),
      message: `${dotted} is still a guess. Replace it with a measurement.`,
      rule: "placeholder",
    })),
    ...lintsOf(loaded, cells),
  ];
  return {
    cells,
    warnings: warnings.sort((a, b) => a.line - b.line || a.column - b.column),
    events: victimsOf(cells),
    resolved: withDefaults(isChosen ? cells[0].document : loaded.document) as Document,
  };
}

/** One mistake shows in many cells, perhaps with other figures: the first cell that has it speaks for all. */
function lintsOf(loaded: LoadedScenario, cells: Cell[]): Warning[] {
  const firsts = new Map<string, Cell>();
  const warnings = new Map<string, Warning>();
  const ofFirstCell = new Set<string>();
  for (const cell of cells) {
    for (const { rule, path, message } of lint(cell.scenario)) {
      const said = JSON.stringify([path, message]);
      if (cell === cells[0]) ofFirstCell.add(said);
      else if (ofFirstCell.has(said)) continue;
      const written = whereWritten(loaded.document, cell, { path, message });
      const key = JSON.stringify([rule, written.path]);
      if (!firsts.has(key)) firsts.set(key, cell);
      if (firsts.get(key) !== cell) continue;
      const context = (["variant", "case"] as const).flatMap((kind) =>
        cell[kind] === BASE ? [] : `${kind} "${cell[kind]}"`,
      );
      const told = context.length > 0 ? `In ${context.join(", ")}: ${message}` : message;
      warnings.set(key + told, { ...loaded.positionOf(written.path, written.atKey), message: told, rule });
    }
  }
  return [...warnings.values()];
}

/** A value that a case or a variant has set is reported at that line. */
function whereWritten(document: Document, cell: Cell, problem: Problem): Problem {
  let overridden: Overridden = { document, sources: [] };
  for (const from of [
    ["cases", cell.case],
    ["variants", cell.variant],
  ]) {
    const values = valueAt(document, from);
    if (isMap(values)) overridden = applyValues(overridden, values, from, []);
  }
  const isOwn = valueAt(document, problem.path) !== undefined;
  const traced = traceProblem(problem, overridden);
  // A neighbour of an overridden key is still where the file has it.
  return traced && !(isOwn && traced.atKey) ? traced : problem;
}
