import { deviation, greatest } from "d3-array";
import { formatChange, formatDifference, formatNumber } from "../../report/format.js";
import { excludesZero, pairedDifference, type Sample } from "../../statistics.js";
import type { Result } from "../../summary.js";
import type { Evidence, Observation } from "../evidence.js";

const GAP_LEAST = 0.005;
const RUNS_SUGGESTED_MAX = 1000;

/**
 * A gap in success rate that would matter if it were real, and that the runs cannot tell from noise. A variant is held
 * against base, and the leader also against the runner-up, since that is the choice that a reader has to make.
 */
export function tooFewRuns(evidence: Evidence): Observation[] {
  const { result, rivals } = evidence;
  const base = rivals.find(({ versus_base }) => Object.keys(versus_base).length === 0);
  const found = Object.keys(evidence.scenario.clients).flatMap((client) => {
    const rateOf = ({ metrics }: Result): number => metrics[`${client}.success_rate`]?.mean ?? Number.NaN;
    const best = greatest(rivals, rateOf);
    // With one run nothing can be told apart, and the best of the variants says so for all.
    if (evidence.runs === 1 && rivals.some((rival) => rival !== base && rateOf(rival) > rateOf(result))) return [];
    const runnerUp = base && best && rateOf(result) > rateOf(best) ? best : undefined;
    return [...new Set([runnerUp, base])].flatMap((rival) => (rival ? unsettled(evidence, rival, client) : []));
  });
  return found.slice(0, 1);
}

function unsettled({ result, runs }: Evidence, rival: Result, client: string): Observation[] {
  const name = `${client}.success_rate`;
  const [own, theirs] = [result, rival].map(({ metrics }) => metrics[name]?.values ?? []);
  const gap = pairedDifference(own, theirs, name);
  if (gap.mean === null || Math.abs(gap.mean) < GAP_LEAST || excludesZero(gap)) return [];
  const pair = `"${result.variant}" from "${rival.variant}"`;
  const weight = Math.abs(gap.mean);
  if (gap.low === null || gap.high === null) {
    const seen = `One run cannot tell ${pair}: the success rate of "${client}" differs by ${formatChange(gap.mean, "share")}`;
    return [{ weight, message: `${seen}, with no interval. Try \`--runs 10\`.` }];
  }
  const needed = 10 * Math.ceil(Math.max(2 * runs, runsToShow(own, theirs, gap.mean)) / 10);
  const next =
    needed <= RUNS_SUGGESTED_MAX
      ? `Try \`--runs ${needed}\`.`
      : `A gap this small would take over ${formatNumber(RUNS_SUGGESTED_MAX)} runs to show, so choose on other grounds.`;
  const seen = `${runs} runs are too few to tell ${pair}: the success rate of "${client}" differs by ${formatDifference(gap, "share")}.`;
  return [{ weight, message: `${seen} ${next}` }];
}

/** The usual sample size for a paired test: a real gap of this size then shows four times in five. */
function runsToShow(own: Sample, theirs: Sample, gap: number): number {
  const spread = deviation(own, (value, run) => (value === null || theirs[run] === null ? null : value - theirs[run]));
  return (((1.96 + 0.84) * (spread ?? 0)) / gap) ** 2;
}
