import { median } from "simple-statistics";
import type { Scenario } from "../sim/scenario/scenario.js";
import type { Sample } from "./statistics.js";
import type { Estimate } from "./summary.js";

/** The step down, as a share of all requests, that sets a run apart from the better ones. */
const STEP_MIN = 0.1;
/** Half as much will do for a run that never recovered, where others did. */
const UNRECOVERED_STEP_MIN = 0.05;
const STANDARD_ERRORS_MIN = 4;

/** The runs that ended far worse than the best ones, for any client or queue. Empty when the runs are alike. */
export function collapsedRuns(scenario: Scenario, metrics: Record<string, Estimate>): number[] {
  const collapsed = new Set<number>();
  for (const subject of [...Object.keys(scenario.clients), ...Object.keys(scenario.queues)]) {
    const requests = (metrics[`${subject}.requests`] ?? metrics[`${subject}.published`])?.mean ?? 0;
    // A share of n requests has a standard error of at most 0.5 / sqrt(n), and a gap between two has sqrt(2) times that.
    const noise = STANDARD_ERRORS_MIN * Math.sqrt(0.5 / requests);
    const rates = metrics[`${subject}.success_rate`]?.values ?? [];
    const found = [
      belowFirstStep(rates, noise),
      unrecovered(rates, metrics[`${subject}.recovered`]?.values ?? [], noise),
      // Users who wait for each answer show a collapse as fewer requests, which may all succeed.
      scenario.clients[subject]?.users ? belowFirstStep(sharesOfBest(metrics[`${subject}.ok`]), 2 * noise) : [],
    ];
    for (const run of found.flat()) collapsed.add(run);
  }
  return [...collapsed].sort((a, b) => a - b);
}

function sharesOfBest({ values, max }: Estimate): Sample {
  return values.map((value) => (value === null || !max ? null : value / max));
}

function runsWhere(shares: Sample, test: (share: number, run: number) => boolean): number[] {
  return shares.flatMap((share, run) => (share !== null && test(share, run) ? [run] : []));
}

/** Going down from the best run, the runs below the first gap that dwarfs the spread of those above it. */
function belowFirstStep(shares: Sample, noise: number): number[] {
  const sorted = shares.filter((share) => share !== null).sort((a, b) => b - a);
  for (let above = 1; above < sorted.length; above++) {
    // One run has no spread to judge a gap by, so it must stand twice as far off.
    const spread = above === 1 ? STEP_MIN : sorted[0] - sorted[above - 1];
    const gap = sorted[above - 1] - sorted[above];
    if (gap >= Math.max(STEP_MIN, noise, 2 * spread)) return runsWhere(shares, (share) => share <= sorted[above]);
  }
  return [];
}

function unrecovered(rates: Sample, recovered: Sample, noise: number): number[] {
  const healthy = rates.filter((rate, run): rate is number => rate !== null && recovered[run] === 1);
  if (healthy.length === 0) return [];
  const bound = median(healthy) - Math.max(UNRECOVERED_STEP_MIN, noise);
  return runsWhere(rates, (rate, run) => recovered[run] === 0 && rate < bound);
}
