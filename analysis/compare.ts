import { assert } from "../sim/kernel/errors.js";
import type { RunResult } from "../sim/metrics/run-result.js";
import type { Cell } from "../sim/scenario/cells.js";
import type { Scenario } from "../sim/scenario/scenario.js";
import { collapsedRuns } from "./collapse.js";
import { findingsOf } from "./findings/index.js";
import { VERSION } from "./installation.js";
import { firstDifference, type Judged, rankOf, standingsOf } from "./ranking.js";
import { inOrder, jobsOf } from "./runner/in-order.js";
import type { Job, Session } from "./runner/runner.js";
import { SeriesFold, seriesOf } from "./series.js";
import { pairedDifference } from "./statistics.js";
import type { Comparison, Result } from "./summary.js";
import { clientTotal, Tally } from "./tally.js";
import { verdictOf } from "./verdict.js";

/**
 * Runs every cell and sets the results side by side. Cells from several files all take the first one's `seed` and
 * `runs`, since runs are compared in pairs; the cells that come back say so.
 */
export async function compareCells(given: Cell[], session: Session): Promise<Comparison> {
  assert(given.length > 0, "a comparison needs a cell");
  const { seed, runs } = given[0].scenario;
  const cells = given.map((cell): Cell => {
    if (cell.scenario.seed === seed && cell.scenario.runs === runs) return cell;
    return { ...cell, document: { ...cell.document, seed, runs }, scenario: { ...cell.scenario, seed, runs } };
  });
  const judged = await runCells(cells, session);
  const results = judged.map(({ result }) => result);
  const baseline = results.some(({ variant }) => variant === "base") ? "base" : results[0].variant;
  for (const result of results) {
    const base = results.find((other) => other.variant === baseline && other.case === result.case);
    if (base && base !== result) result.versus_base = differences(result, base);
  }
  for (const [index, result] of results.entries()) result.findings = findingsOf(cells[index], result, results);
  const standings = standingsOf(judged);
  const summary = {
    format: 1 as const,
    version: VERSION,
    scenario: [...new Set(cells.map(({ scenario }) => scenario.name))].join(" vs "),
    seed,
    runs,
    placeholders: [...new Set(cells.flatMap(({ scenario }) => scenario.placeholders))],
    verdict: verdictOf(standings),
    ranking: standings.map(rankOf),
    baseline,
    results,
  };
  return { summary, cells };
}

async function runCells(cells: Cell[], session: Session): Promise<Judged[]> {
  function* jobs(): Generator<Job> {
    for (const { scenario } of cells) yield* jobsOf(scenario, { series: true });
  }
  const { runs } = cells[0].scenario;
  const judged: Judged[] = [];
  let fold: CellFold | null = null;
  let done = 0;
  session.onProgress?.(0, cells.length * runs);
  for await (const run of inOrder(jobs(), session)) {
    done++;
    session.onProgress?.(done, cells.length * runs);
    fold ??= new CellFold(cells[judged.length]);
    fold.add(run);
    if (done % runs === 0) {
      judged.push(fold.finish());
      fold = null;
    }
  }
  return judged;
}

/** Takes one cell's runs in order. Of their timelines it keeps the sums, and the worst so far. */
class CellFold {
  private readonly tally: Tally;
  private readonly series: SeriesFold;
  private worst: { index: number; run: RunResult; badness: number[] } | null = null;

  constructor(private readonly cell: Cell) {
    this.tally = new Tally(cell.scenario);
    this.series = new SeriesFold(Object.keys(cell.scenario.clients));
  }

  add(run: RunResult): void {
    assert(run.timeline, "a comparison asks for series");
    const index = this.tally.runs;
    this.tally.add(run);
    if (this.cell.scenario.runs > 1) this.series.addToMeans(run.timeline);
    this.series.addToBands(run.timeline);
    const badness = badnessOf(this.cell.scenario, run, this.tally.successRates[index]);
    if (!this.worst || firstDifference(badness, this.worst.badness) > 0) this.worst = { index, run, badness };
  }

  finish(): Judged {
    assert(this.worst?.run.timeline, "a cell has at least one run");
    const { seed, events, timeline } = this.worst.run;
    const { runs } = this.tally;
    const metrics = this.tally.metrics();
    const worst = seriesOf(timeline);
    const result: Result = {
      variant: this.cell.variant,
      case: this.cell.case,
      metrics,
      versus_base: {},
      series: runs === 1 ? worst : this.series.means(),
      bands: this.series.bands(),
      worst_run: { run: this.worst.index, seed, series: worst, events, instances: timeline.instances },
      collapsed_runs: collapsedRuns(this.cell.scenario, metrics),
      slo: this.tally.objectives(),
      findings: [],
    };
    const { successRates, degradedRates, slowestP99sMs } = this.tally;
    return { result, successRates, degradedRates, slowestP99sMs };
  }
}

/** What makes one run worse than another, the weightiest first. */
function badnessOf(scenario: Scenario, run: RunResult, successRate: number | null): number[] {
  const broken = run.objectives.filter(({ holds }) => !holds).length;
  const queueLoss = Object.keys(scenario.queues).map((queue) => 1 - (run.metrics[`${queue}.success_rate`] ?? 1));
  return [broken, 1 - (successRate ?? 1), Math.max(0, ...queueLoss), -clientTotal(scenario, run.metrics, "ok")];
}

function differences(result: Result, base: Result): Result["versus_base"] {
  const shared = Object.keys(result.metrics).filter((name) => Object.hasOwn(base.metrics, name));
  return Object.fromEntries(
    shared.map((name) => [name, pairedDifference(result.metrics[name].values, base.metrics[name].values, name)]),
  );
}
