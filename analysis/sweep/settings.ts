import { firstDifference } from "../ranking.js";
import type { Estimate } from "../summary.js";
import type { Goal, Setting, SweepResult } from "./summary.js";

/** The results of one variant at one point, a case each, as one setting. */
export function settingOf(results: SweepResult[]): Setting {
  const badness = ({ holds, success_rate, p99_ms }: SweepResult): number[] => [
    holds === false ? 1 : 0,
    -(success_rate.mean ?? 0),
    p99_ms.mean ?? 0,
  ];
  const [worst] = results.toSorted((a, b) => firstDifference(badness(b), badness(a)));
  const judged = results.filter(({ holds }) => holds !== null);
  const holds = judged.length === 0 ? null : judged.every((result) => result.holds);
  return { variant: worst.variant, values: worst.values, holds, results, worst };
}

/** In the order of the results. */
export function settingsOf(results: SweepResult[], caseCount: number): Setting[] {
  return Array.from({ length: results.length / caseCount }, (_, index) =>
    settingOf(results.slice(index * caseCount, (index + 1) * caseCount)),
  );
}

/** What the goal asks to be low. */
export function scoreOf(figure: Pick<Estimate, "mean">, { direction }: Goal): number {
  return (direction === "minimize" ? 1 : -1) * (figure.mean ?? 0);
}

/** Whether a case has nothing for the metric to measure: no such component, or no fault to recover from. */
function isMoot({ metrics }: SweepResult, metric: string): boolean {
  if (!Object.hasOwn(metrics, metric)) return true;
  return metric.endsWith(".recovery_s") && metrics[metric.replace(/recovery_s$/, "recovered")].n === 0;
}

/**
 * The goal's metric in the case where it is worst. Null unless every run has a value: the mean time to recover would
 * flatter a setting that often never does.
 */
export function goalFigureOf({ results }: Setting, goal: Goal): Estimate | null {
  const figures = results.filter((result) => !isMoot(result, goal.metric)).map(({ metrics }) => metrics[goal.metric]);
  if (figures.length === 0 || figures.some(({ n, values }) => n < values.length)) return null;
  return figures.reduce((worst, figure) => (scoreOf(figure, goal) > scoreOf(worst, goal) ? figure : worst));
}
