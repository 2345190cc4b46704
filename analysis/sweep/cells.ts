import type { RunResult } from "../../sim/metrics/run-result.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { collapsedRuns } from "../collapse.js";
import { digestOf, rethrowAt } from "../family.js";
import { jobsOf, mapInOrder } from "../runner/in-order.js";
import type { Job, Session } from "../runner/runner.js";
import { intervalOf } from "../statistics.js";
import type { Estimate } from "../summary.js";
import { type Figures, OVERALL_SUCCESS, Tally } from "../tally.js";
import type { GridCell } from "./grid.js";
import type { RunStore } from "./journal.js";
import type { Goal, SweepResult } from "./summary.js";

/** The metric that `--minimize cost` means: the sum over the services that have one. */
export const TOTAL_COST = "cost";

type CellFigures = Omit<SweepResult, "variant" | "case" | "values">;

interface CellJob extends Job {
  /** Names the run in the store. */
  key: string;
}

/** Runs a grid's cells, taking from the store what an earlier attempt had finished. */
export class CellRunner {
  private done = 0;
  private total = 0;
  private readonly constants = new Map<string, Estimate>();

  constructor(
    private readonly session: Session,
    private readonly runs: number,
    private readonly goal: Goal | null,
    private readonly store?: RunStore,
  ) {}

  /** Each cell's runs, from number `firstRun` on. The varied value can make two cells one scenario, which is run once. */
  async run(cells: GridCell[], firstRun: number): Promise<SweepResult[]> {
    const distinct = new Map<string, GridCell>();
    for (const cell of cells) if (!distinct.has(cell.json)) distinct.set(cell.json, cell);
    const figures = await this.runDistinct([...distinct.values()], firstRun);
    const byJson = new Map([...distinct.keys()].map((json, at) => [json, figures[at]]));
    return cells.map(({ json, ...place }) => ({ ...place, ...(byJson.get(json) as CellFigures) }));
  }

  private async runDistinct(cells: GridCell[], firstRun: number): Promise<CellFigures[]> {
    const results: CellFigures[] = [];
    let tally: Tally | null = null;
    this.total += cells.length * this.runs;
    this.session.onProgress?.(this.done, this.total);
    const finished = mapInOrder(jobsOfCells(cells, this.goal, firstRun), this.session, this.figuresOf.bind(this));
    try {
      for await (const run of finished) {
        tally ??= new Tally(run.scenario);
        tally.add(run.figures);
        if (tally.runs === this.runs) {
          results.push(this.resultOf(tally));
          tally = null;
        }
        this.session.onProgress?.(++this.done, this.total);
      }
    } catch (error) {
      const cell = cells[Math.min(results.length, cells.length - 1)];
      rethrowAt(error, cell.variant, cell.case, cell.values);
    }
    return results;
  }

  /** A run is stored when it ends, which may be well before its turn. */
  private async figuresOf(
    { key, ...job }: CellJob,
    unwanted: AbortSignal,
  ): Promise<{ scenario: Scenario; figures: Figures }> {
    let figures = this.store?.get(key);
    if (!figures) {
      figures = withTotalCost(await this.session.runner.run(job, unwanted), job.scenario);
      this.store?.put(key, figures);
    }
    return { scenario: job.scenario, figures };
  }

  private resultOf(tally: Tally): CellFigures {
    const metrics = tally.metrics();
    for (const name in metrics) metrics[name] = this.shared(metrics[name]);
    const slo = tally.objectives();
    return {
      holds: slo.length === 0 ? null : slo.every(({ holds }) => holds),
      success_rate: intervalOf(tally.successRates, OVERALL_SUCCESS),
      p99_ms: intervalOf(tally.slowestP99sMs, "all.p99_ms"),
      metrics,
      collapsed_runs: collapsedRuns(tally.scenario, metrics),
      slo,
    };
  }

  /** Most metrics are 0, 1 or null in every run of every cell. One object for each saves most of a large grid's memory. */
  private shared(figure: Estimate): Estimate {
    const { mean, low, high, min, max, n } = figure;
    if (n > 0 && (n < this.runs || min !== max || (mean !== 0 && mean !== 1))) return figure;
    const key = `${mean} ${low} ${high}`;
    return this.constants.getOrInsert(key, figure);
  }
}

/** Single instances are left out unless a rule or the goal names one: a sweep of `instances` would grow as its square. */
function* jobsOfCells(cells: GridCell[], goal: Goal | null, firstRun: number): Generator<CellJob> {
  for (const { json } of cells) {
    const digest = digestOf(json);
    const scenario: Scenario = JSON.parse(json);
    const named = scenario.slo.map(({ subject, metric }) => `${subject}.${metric}`);
    const wanted = { series: false, instanceMetrics: goal ? [goal.metric, ...named] : named };
    for (const job of jobsOf(scenario, wanted, firstRun)) yield { ...job, key: `${digest}/${job.seed}` };
  }
}

function withTotalCost({ metrics, objectives }: RunResult, { services }: Scenario): Figures {
  const costs = Object.keys(services).flatMap((service) => metrics[`${service}.cost`] ?? []);
  if (costs.length > 0) metrics[TOTAL_COST] = costs.reduce((sum, cost) => sum + cost);
  return { metrics, objectives };
}
