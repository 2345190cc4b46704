import { LimitError } from "../../sim/kernel/errors.js";
import { seedOfRun } from "../../sim/kernel/random.js";
import type { RunResult } from "../../sim/metrics/run-result.js";
import { parseScenario } from "../../sim/scenario/parse.js";
import { ScenarioError } from "../../sim/scenario/problems.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { Objective } from "../../sim/scenario/schema/rule.js";
import { mapInOrder } from "../runner/in-order.js";
import type { Session } from "../runner/runner.js";
import { isZoneLoss, type Loss } from "./loss.js";
import { afterFailover, type Counts, pinnedDocument, type Source, windowOf } from "./pinned.js";
import { withRetryProbes } from "./retries.js";

/** One of the scenario's runs, under one loss. */
export interface Check {
  loss: Loss;
  run: number;
}

/** A run, or why these counts have none: an event names an instance that is gone, or the backlog outgrew a limit. */
export type Trial = RunResult | ScenarioError | LimitError;

export interface Breach {
  check: Check;
  trial: Trial;
  /** Indexes into `slo`. */
  broken: number[];
}

/** A ceiling on cost or connections, or a floor under use. More instances break it, so it cannot guide a search. */
export function favoursFewer({ of, metric, operator }: Objective): boolean {
  if (of !== "service") return false;
  const metrics = operator.startsWith("<") ? ["cost", "instances_max", "connections_max"] : ["busy", "cpu"];
  return operator !== "==" && metrics.includes(metric);
}

/** Recovery is measured from the end of the last fault, which the plan's loss may not have. */
export function cannotBeJudged({ metric }: Objective, scenario: Scenario, loss: Loss): boolean {
  if (metric !== "recovered" && metric !== "recovery_s") return false;
  return loss.zones.length > 0 ? loss.toMs === Infinity : scenario.events.some(isZoneLoss);
}

/** Runs the scenario with pinned counts, and never does a run twice. */
export class Trials {
  readonly checks: Check[];
  private readonly results = new Map<string, Trial>();

  constructor(
    private readonly source: Source,
    private readonly losses: Loss[],
    private readonly session: Session,
    /** Whether to leave the failover out, and run only what is left after it. */
    private readonly isAfterFailover: boolean = false,
  ) {
    this.checks = Array.from({ length: source.scenario.runs }, (_, run) =>
      losses.map((loss) => ({ loss, run })),
    ).flat();
  }

  /** Stops at the first of `checks` in which an objective that `counts` for breaks. */
  async firstBreach(
    counts: Counts,
    checks: Check[],
    judges: (objective: Objective) => boolean = (objective) => !favoursFewer(objective),
  ): Promise<Breach | null> {
    const { scenario } = this.source;
    for await (const { check, trial } of this.inOrder(counts, checks)) {
      if (trial instanceof Error) return { check, trial, broken: [] };
      const loss = this.isAfterFailover ? { ...check.loss, toMs: Infinity } : check.loss;
      const broken = scenario.slo.flatMap((objective, at) =>
        trial.objectives[at].holds || !judges(objective) || cannotBeJudged(objective, scenario, loss) ? [] : [at],
      );
      if (broken.length > 0) return { check, trial, broken };
    }
    return null;
  }

  /** Every run, by loss. Throws if there is none to be had. */
  async all(counts: Counts): Promise<RunResult[][]> {
    const byLoss = this.losses.map((): RunResult[] => []);
    for await (const { check, trial } of this.inOrder(counts, this.checks)) {
      if (trial instanceof Error) throw trial;
      byLoss[this.losses.indexOf(check.loss)].push(trial);
    }
    return byLoss;
  }

  private inOrder(counts: Counts, checks: Check[]): AsyncGenerator<{ check: Check; trial: Trial }> {
    const scenarios = new Map<Loss, Scenario>();
    const run = ({ loss, run }: Check, unwanted: AbortSignal): Promise<RunResult> => {
      const scenario = scenarios.getOrInsertComputed(loss, () => this.scenarioOf(counts, loss));
      // A search keeps hundreds of results, and the figures of single instances would be most of each.
      const job = { scenario, seed: seedOfRun(scenario.seed, run), series: false, instanceMetrics: [] };
      return this.session.runner.run(job, unwanted);
    };
    return mapInOrder(checks, this.session, async (check, unwanted) => {
      const key = [...counts.values(), this.losses.indexOf(check.loss), check.run].join();
      try {
        if (!this.results.has(key)) this.results.set(key, await run(check, unwanted));
      } catch (error) {
        if (!(error instanceof ScenarioError || error instanceof LimitError)) throw error;
        this.results.set(key, error);
      }
      return { check, trial: this.results.get(key) as Trial };
    });
  }

  private scenarioOf(counts: Counts, loss: Loss): Scenario {
    const pinned = parseScenario(pinnedDocument(this.source, counts, loss));
    return this.isAfterFailover ? afterFailover(pinned, loss) : withRetryProbes(pinned, windowOf(pinned, loss));
  }
}
