import { estimate, intervalOf, type Sample } from "./statistics.js";
import type { Rank, Result } from "./summary.js";
import { OVERALL_SUCCESS } from "./tally.js";

/** A result, with the run-by-run figures over all its clients that variants are ranked by. */
export interface Judged {
  result: Result;
  successRates: Sample;
  degradedRates: Sample;
  slowestP99sMs: Sample;
}

/** One variant over all its cases. */
export interface Standing {
  variant: string;
  cases: Judged[];
  hasObjectives: boolean;
  /** The cases in which an objective is broken. */
  broken: Judged[];
  worst: Judged;
}

function breaksAnObjective({ result }: Judged): boolean {
  return result.slo.some(({ holds }) => !holds);
}

/** Lower is better, and the first part that differs decides. */
export function demerits(judged: Judged): number[] {
  const runs = judged.successRates.length;
  const { metrics } = judged.result;
  const queues = Object.keys(metrics).flatMap((name) => /^(.*)\.published$/s.exec(name)?.[1] ?? []);
  return [
    1 - (estimate(judged.successRates).mean ?? 0),
    judged.result.slo.reduce((sum, { runs_held }) => sum + runs - runs_held, 0),
    estimate(judged.degradedRates).mean ?? 0,
    estimate(judged.slowestP99sMs).mean ?? Number.MAX_VALUE,
    // Where clients only publish, all of the above are equal.
    Math.max(0, ...queues.map((queue) => 1 - (metrics[`${queue}.success_rate`].mean ?? 1))),
  ];
}

/** Orders two lists of figures by the first place at which they differ. */
export function firstDifference(a: number[], b: number[]): number {
  return a.map((part, at) => part - b[at]).find((gap) => gap !== 0) ?? 0;
}

/**
 * The variants, best first: by how many cases break an objective, then by success rate in the worst case, then by how
 * many runs broke an objective there, then by the share of degraded answers, then by latency.
 * Equals stay in the order written, so `base` wins a tie.
 */
export function standingsOf(all: Judged[]): Standing[] {
  const variants = [...new Set(all.map(({ result }) => result.variant))];
  const standings = variants.map((variant): Standing => {
    const cases = all.filter(({ result }) => result.variant === variant);
    const broken = cases.filter(breaksAnObjective);
    const [worst] = (broken.length > 0 ? broken : cases).toSorted((a, b) => firstDifference(demerits(b), demerits(a)));
    return { variant, cases, hasObjectives: cases.some(({ result }) => result.slo.length > 0), broken, worst };
  });
  // A variant with no objectives has proved nothing, so it ranks as if every case broke one.
  const key = ({ hasObjectives, broken, cases, worst }: Standing): number[] => [
    hasObjectives ? broken.length / cases.length : 1,
    ...demerits(worst),
  ];
  return standings.toSorted((a, b) => firstDifference(key(a), key(b)));
}

export function rankOf({ variant, cases, hasObjectives, broken, worst }: Standing): Rank {
  return {
    variant,
    cases_held: hasObjectives ? cases.filter((one) => !broken.includes(one)).map(({ result }) => result.case) : [],
    worst_case: worst.result.case,
    success_rate: intervalOf(worst.successRates, OVERALL_SUCCESS),
  };
}
