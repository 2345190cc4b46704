import { digestOf, type Family, valueText } from "../analysis/family.js";
import { buildId } from "../analysis/installation.js";
import { amountAt, countOf, isRange, parseRange, written } from "../analysis/range.js";
import { plural } from "../analysis/report/format.js";
import { metricNamed } from "../analysis/statistics.js";
import { TOTAL_COST } from "../analysis/sweep/cells.js";
import { CELLS_MAX, checkCount, type Grid, layOutGrid } from "../analysis/sweep/grid.js";
import { Journal } from "../analysis/sweep/journal.js";
import type { Axis, Goal, SweepSummary } from "../analysis/sweep/summary.js";
import { sweepGrid } from "../analysis/sweep/sweep.js";
import { UserError } from "../sim/kernel/errors.js";
import { type Cell, resolveCell } from "../sim/scenario/cells.js";
import type { Values } from "../sim/scenario/paths.js";
import { ScenarioError } from "../sim/scenario/problems.js";
import type { Objective } from "../sim/scenario/schema/rule.js";
import { ValueError } from "../sim/scenario/units.js";
import { cellOf, load, type ScenarioSource } from "./load.js";
import { withSession } from "./session.js";
import { type Explored, type ExploreOptions, familyOf, overrideNotes, readVaried, takesWholeNumbers } from "./vary.js";

export interface SweepOptions extends ExploreOptions {
  /** By dotted path: a list of values, a range such as `"1s..10s:1s"`, or a list with ranges in it. */
  vary: Record<string, string | unknown[]>;
  /** A metric such as `web.p99`, or `cost` for the total over all services. */
  minimize?: string;
  maximize?: string;
  /** A folder in which finished runs are kept, so that the same sweep picks them up after an interrupt or a kill. */
  journal?: string;
}

export interface SweepOutcome extends Explored<SweepSummary> {
  /** Those of any cell, with their bounds. */
  objectives: Objective[];
  /** Removes this sweep's file from the `journal` folder. Call it once the result is safe. */
  discardJournal(): void;
}

/** Runs a grid of values. Rejects with a `UserError`, before any run, if any of its cells is not a valid scenario. */
export async function sweep(source: ScenarioSource, options: SweepOptions): Promise<SweepOutcome> {
  const loaded = await load(source, options);
  const family = familyOf(loaded, options);
  const axes = await axesOf(family, options.vary);
  const cells = family.variants.flatMap((variant) => family.cases.map((inCase) => cellOf(loaded, variant, inCase)));
  const goal = goalOf(options, cells, axes);
  const grid = await layOutGrid(family, axes, options.signal);
  const journal = openJournal(grid, goal, options);
  try {
    const summary = await withSession(options, (session) => sweepGrid(grid, goal, session, journal));
    const paths = axes.map(({ path }) => path);
    summary.notes.push(...overrideNotes(loaded, family, paths));
    const objectives = [...grid.objectives.values()];
    return { summary, document: loaded.document, objectives, discardJournal: () => journal?.discard() };
  } finally {
    journal?.close();
  }
}

async function axesOf(family: Family, vary: SweepOptions["vary"]): Promise<Axis[]> {
  const axes: Axis[] = [];
  const earlier: Values = {};
  for (const [path, given] of Object.entries(vary ?? {})) {
    const values = await readVaried(path, async () => {
      const lists: unknown[][] = [];
      for (const entry of [given].flat())
        lists.push(isRange(entry) ? await stepsOf(family, path, entry, earlier) : [entry]);
      return distinct(lists.flat());
    });
    axes.push({ path, values });
    earlier[path] = values[0];
  }
  if (axes.length === 0) throw new UserError("Say what to vary, such as --vary services.api.instances=2..12.");
  return axes;
}

async function stepsOf(family: Family, path: string, text: string, others: Values): Promise<unknown[]> {
  const range = parseRange(text);
  const step = range.step ?? ((await takesWholeNumbers(family, path, range, others)) ? 1 : null);
  if (step === null) {
    const example = written(Number(((range.high - range.low) / 10).toPrecision(1)), range.unit);
    throw new ValueError(`This range needs a step, as in ${text}:${example}.`);
  }
  const count = countOf(range, step);
  checkCount(count, CELLS_MAX, `values of ${path}`);
  return Array.from({ length: count }, (_, index) => written(amountAt(range, step, index), range.unit));
}

function distinct(values: unknown[]): unknown[] {
  if (values.length === 0) throw new ValueError("There are no values. Write a,b,c or LO..HI:STEP.");
  return [...new Map(values.map((value) => [valueText(value), value])).values()];
}

function goalOf({ minimize, maximize }: SweepOptions, cells: Cell[], axes: Axis[]): Goal | null {
  if (minimize !== undefined && maximize !== undefined) throw new UserError("Give --minimize or --maximize, not both.");
  const name = (minimize ?? maximize)?.trim().normalize("NFC");
  if (name === undefined) return null;
  const direction = minimize === undefined ? "maximize" : "minimize";
  const hasCost =
    axes.some(({ path }) => path.endsWith(".cost")) ||
    cells.some(({ scenario }) => Object.values(scenario.services).some(({ cost }) => cost !== undefined));
  if (name === TOTAL_COST && !hasCost) {
    throw new UserError(`--${direction} cost: No service has a \`cost\`. Give each its cost per instance-hour.`);
  }
  const metric = name === TOTAL_COST ? name : fullNameOf(name, cells, `--${direction} ${name}`);
  return { direction, metric, unit: metricNamed(metric)?.unit ?? "ratio" };
}

/** A goal is spelt as in an objective, so the objectives' reader checks it. It may belong to one variant alone. */
function fullNameOf(name: string, cells: Cell[], flag: string): string {
  let complaint: string | undefined;
  for (const { document } of /[<>=≤≥]/.test(name) ? [] : cells) {
    try {
      const [{ subject, metric }] = resolveCell({ ...document, slo: [`${name} >= 0`] }).scenario.slo;
      return `${subject}.${metric}`;
    } catch (error) {
      if (!(error instanceof ScenarioError)) throw error;
      complaint ??= error.problems[0].message;
    }
  }
  throw new UserError(`${flag}: ${complaint ?? "Expected a metric such as web.p99, or cost."}`);
}

/** A policies module can import anything, so there is no telling that earlier runs were made with the same code. */
function openJournal(
  grid: Grid,
  goal: Goal | null,
  { journal, policies, onWarning }: SweepOptions,
): Journal | undefined {
  if (journal === undefined || policies !== undefined) return undefined;
  // Another Node may round differently.
  const digest = digestOf(`${buildId()} ${process.version} ${grid.digest} ${goal?.metric}`);
  const opened = new Journal(journal, digest, onWarning ?? (() => {}));
  if (opened.size > 0) onWarning?.(`Resuming an interrupted sweep: ${plural(opened.size, "finished run")} picked up.`);
  return opened;
}
