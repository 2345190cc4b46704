import { metricOf, type Unit } from "../../../sim/metrics/catalog.js";
import { timelyShareOf } from "../../../sim/scenario/objectives.js";
import type { Objective } from "../../../sim/scenario/schema/rule.js";
import type { Interval } from "../../summary.js";
import { TOTAL_COST } from "../../sweep/cells.js";
import { goalFigureOf } from "../../sweep/settings.js";
import type { Goal, Setting, SweepSummary } from "../../sweep/summary.js";
import { worseOf } from "../../tally.js";

/** One figure of every setting, which a table gives a column and a page gives a chart. */
export interface Measure {
  name: string;
  /** What exactly is shown. */
  meaning: string;
  unit: Unit;
  higherIsBetter: boolean;
  /** What an objective asks of it. */
  bound?: number;
  of(setting: Setting): Interval;
}

const OBJECTIVES_SHOWN_MAX = 4;
const NONE: Interval = { mean: null, low: null, high: null };

function worstOf(intervals: Interval[], higherIsBetter: boolean): Interval {
  const known = intervals.filter(({ mean }) => mean !== null);
  const [worst = NONE] = known.sort((a, b) => ((a.mean ?? 0) - (b.mean ?? 0)) * (higherIsBetter ? 1 : -1));
  return worst;
}

function goalMeasure(goal: Goal, where: string): Measure {
  return {
    name: goal.metric,
    meaning: `${goal.metric === TOTAL_COST ? "Total over all services, mean" : "Mean"} of the runs${where}`,
    unit: goal.unit,
    higherIsBetter: goal.direction === "maximize",
    of: (setting) => goalFigureOf(setting, goal) ?? NONE,
  };
}

/** Success rate and latency, then the goal, or else the cost if there is one. */
export function headlineMeasures({ goal, results, cases }: SweepSummary): Measure[] {
  const where = cases.length > 1 ? ", in the worst case" : "";
  const hasCost = results.some(({ metrics }) => TOTAL_COST in metrics);
  const third: Goal | null = goal ?? (hasCost ? { direction: "minimize", metric: TOTAL_COST, unit: "cost" } : null);
  return [
    {
      name: "success rate",
      meaning: `Of all clients' requests, mean of the runs${where}`,
      unit: "share",
      higherIsBetter: true,
      of: (setting) =>
        worstOf(
          setting.results.map(({ success_rate }) => success_rate),
          true,
        ),
    },
    {
      name: "p99",
      meaning: `Latency of the slowest client's successes, mean of the runs${where}`,
      unit: "ms",
      higherIsBetter: false,
      of: (setting) =>
        worstOf(
          setting.results.map(({ p99_ms }) => p99_ms),
          false,
        ),
    },
    ...(third ? [goalMeasure(third, where)] : []),
  ];
}

/** An objective must hold in every run, so it is the worst run that shows how near it is to breaking. */
export function objectiveMeasures(objectives: Objective[]): Measure[] {
  return objectives.slice(0, OBJECTIVES_SHOWN_MAX).map((rule) => ({
    name: rule.text,
    meaning: `The worst run of any case${timelyShareOf(rule) === null ? "" : ", blank where too many requests failed"}`,
    unit: metricOf(rule.of, rule.metric)?.unit ?? "ratio",
    higherIsBetter: rule.operator.startsWith(">"),
    bound: rule.value,
    of({ results }): Interval {
      const values = results.flatMap(({ slo }) =>
        slo.filter((one) => one.rule === rule.text).map(({ worst }) => worst),
      );
      return values.length === 0 ? NONE : { ...NONE, mean: values.reduce((a, b) => worseOf(a, b, rule)) };
    },
  }));
}
