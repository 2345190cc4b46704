import { greatest } from "d3-array";
import { formatChange, formatDifference, formatNumber } from "../../report/format.js";
import { excludesZero, pairedDifference } from "../../statistics.js";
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
    const runnerUp = base && best && rateOf(result) > rateOf(best) ? best : undefined;
    return [...new Set([runnerUp, base])].flatMap((rival) => (rival ? unsettled(evidence, rival, client) : []));
  });
  return found.slice(0, 1);
}

function unsettled({ result, runs }: Evidence, rival: Result, client: string): Observation[] {
  const name = `${client}.success_rate`;
  const gap = pairedDifference(result.metrics[name]?.values ?? [], rival.metrics[name]?.values ?? [], name);
  if (gap.mean === null || Math.abs(gap.mean) < GAP_LEAST || excludesZero(gap)) return [];
  const pair = `"${result.variant}" from "${rival.variant}"`;
  const weight = Math.abs(gap.mean);
  if (gap.low === null || gap.high === null) {
    const seen = `One run cannot tell ${pair}: the success rate of "${client}" differs by ${formatChange(gap.mean, "share")}`;
    return [{ weight, message: `${seen}, with no interval. Try \`--runs 10\`.` }];
  }
  // An interval narrows with the root of the runs. Twice the least that would do leaves room for the gap to be smaller.
  const margin = Math.max(gap.high - gap.mean, gap.mean - gap.low);
  const needed = 10 * Math.ceil((2 * runs * (margin / gap.mean) ** 2) / 10);
  const next =
    needed <= RUNS_SUGGESTED_MAX
      ? `Try \`--runs ${needed}\`.`
      : `A gap this small would take over ${formatNumber(RUNS_SUGGESTED_MAX)} runs to show, so choose on other grounds.`;
  const seen = `${runs} runs are too few to tell ${pair}: the success rate of "${client}" differs by ${formatDifference(gap, "share")}.`;
  return [{ weight, message: `${seen} ${next}` }];
}
