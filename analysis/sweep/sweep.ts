import { seedOfRun } from "../../sim/kernel/random.js";
import { VERSION } from "../installation.js";
import { firstDifference } from "../ranking.js";
import type { Session } from "../runner/runner.js";
import { excludesZero, intervalOf, pairedDifference } from "../statistics.js";
import type { Estimate } from "../summary.js";
import { CellRunner } from "./cells.js";
import type { Grid } from "./grid.js";
import type { RunStore } from "./journal.js";
import { goalFigureOf, scoreOf, settingOf, settingsOf } from "./settings.js";
import type { Goal, Pick, Setting, SweepSummary } from "./summary.js";
import { sweepVerdictOf } from "./verdict.js";

/** Runs every cell on the same seeds, then picks by the goal and confirms the pick on fresh ones. */
export async function sweepGrid(
  grid: Grid,
  goal: Goal | null,
  session: Session,
  store?: RunStore,
): Promise<SweepSummary> {
  const { name, seed, runs } = grid.first;
  const runner = new CellRunner(session, runs, goal, store);
  const results = await runner.run(grid.cells, 0);
  const settings = settingsOf(results, grid.cases.length);
  const picks = goal ? await pickBest(grid, settings, goal, runner) : [];
  const summary: SweepSummary = {
    format: 1,
    version: VERSION,
    scenario: name,
    seed,
    runs,
    placeholders: grid.placeholders,
    verdict: "",
    notes: [],
    variants: grid.variants,
    cases: grid.cases,
    axes: grid.axes,
    goal,
    best: picks.find(({ confirmation }) => confirmation.holds) ?? null,
    rejected: picks.filter(({ confirmation }) => !confirmation.holds),
    results,
  };
  summary.verdict = sweepVerdictOf(summary, settings);
  return summary;
}

interface Candidate {
  index: number;
  setting: Setting;
  figure: Estimate;
}

/** The settings that meet the objectives, best first. Equal costs go to the higher success rate, then to lower latency. */
function candidatesOf(settings: Setting[], goal: Goal, hasObjectives: boolean): Candidate[] {
  const key = ({ setting: { worst }, figure }: Candidate): number[] => [
    // Costs that differ only by the order of a sum are equal.
    Number(scoreOf(figure, goal).toPrecision(12)),
    -(worst.success_rate.mean ?? 0),
    worst.p99_ms.mean ?? 0,
  ];
  return settings
    .flatMap((setting, index) => {
      const figure = setting.holds || !hasObjectives ? goalFigureOf(setting, goal) : null;
      return figure ? [{ index, setting, figure }] : [];
    })
    .sort((a, b) => firstDifference(key(a), key(b)));
}

/**
 * The best of many settings is the likeliest to have been lucky, so each is tried on seeds that played no part in
 * choosing it, until one holds there too. Gives all that were tried.
 */
async function pickBest(grid: Grid, settings: Setting[], goal: Goal, runner: CellRunner): Promise<Pick[]> {
  const { seed, runs } = grid.first;
  const candidates = candidatesOf(settings, goal, grid.objectives.size > 0);
  const picks: Pick[] = [];
  for (const [rank, { index, setting, figure }] of candidates.entries()) {
    const cells = grid.cells.slice(index * grid.cases.length, (index + 1) * grid.cases.length);
    const fresh = settingOf(await runner.run(cells, runs));
    const broken = fresh.results.flatMap(({ slo }) => slo.filter(({ holds }) => !holds).map(({ rule }) => rule));
    const freshFigure = goalFigureOf(fresh, goal);
    const holds = broken.length === 0 && freshFigure !== null;
    const rivals = holds && runs > 1 ? candidates.slice(rank + 1) : [];
    picks.push({
      variant: setting.variant,
      values: setting.values,
      value: intervalOf(figure.values, goal.metric),
      confirmation: {
        first_seed: seedOfRun(seed, runs),
        runs,
        holds,
        value: intervalOf(freshFigure?.values ?? [], goal.metric),
        broken: [...new Set(broken)],
      },
      ties: rivals
        .filter((rival) => !excludesZero(pairedDifference(rival.figure.values, figure.values)))
        .map(({ setting: { variant, values } }) => ({ variant, values })),
    });
    if (holds) break;
  }
  return picks;
}
