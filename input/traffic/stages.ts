import { greatest, quantile } from "d3-array";
import { formatTime } from "../../sim/scenario/units.js";
import { counted, type Reading, type Steps, type TrafficStage } from "./traffic.js";

export const STAGES_MAX = 10_000;

function formatRate(perS: number): string {
  return `${Number(perS.toPrecision(9))}/s`;
}

function withoutRepeats({ atMs, perS }: Steps): Steps {
  const kept: Steps = { atMs: [], perS: [] };
  for (const [index, rate] of perS.entries()) {
    // A counter's equal rates can differ in their last bits.
    if (Math.abs(rate - (kept.perS.at(-1) ?? Number.NaN)) <= rate * 1e-10) continue;
    kept.atMs.push(atMs[index]);
    kept.perS.push(rate);
  }
  return kept;
}

/**
 * Averages the neighbours that are most alike, by the squared error that joining them adds. Fixed wider steps would
 * flatten the bursts, which are what a replay is for. Each pass joins a fixed share, so the time is linear.
 */
function joinClosest({ atMs, perS }: Steps, excess: number): Steps {
  const lengthMs = (index: number): number => atMs[index + 1] - atMs[index];
  // The last step has no length, and so stays as it is.
  const costs = Float64Array.from({ length: perS.length - 2 }, (_, index) => {
    const [left, right] = [lengthMs(index), lengthMs(index + 1)];
    return ((left * right) / (left + right)) * (perS[index] - perS[index + 1]) ** 2;
  });
  const costMax = quantile(costs, Math.min(0.25, excess / costs.length)) ?? 0;
  const joined: Steps = { atMs: [], perS: [] };
  for (let index = 0; index < perS.length; index++) {
    joined.atMs.push(atMs[index]);
    if (index < costs.length && costs[index] <= costMax && index - joined.perS.length < excess) {
      const [left, right] = [lengthMs(index), lengthMs(index + 1)];
      joined.perS.push((perS[index] * left + perS[++index] * right) / (left + right));
    } else joined.perS.push(perS[index]);
  }
  return joined;
}

export function stagesOf(steps: Steps, reading: Reading): TrafficStage[] {
  const exact = withoutRepeats(steps);
  let kept = exact;
  while (kept.perS.length > STAGES_MAX) kept = withoutRepeats(joinClosest(kept, kept.perS.length - STAGES_MAX));
  if (kept !== exact) {
    const [before, after] = [exact, kept].map(({ perS }) => formatRate(Number(greatest(perS)?.toPrecision(4))));
    reading.warn(
      `The rate changes ${counted(exact.perS.length - 1, "time")}, and a replay has at most ${counted(STAGES_MAX, "stage")}, so the closest neighbours were averaged. The number of requests is kept; the peak was ${before} and is ${after}. For every detail, cut the file to the span that you simulate.`,
    );
  }
  const { atMs, perS } = kept;
  return perS.map((each, index) => {
    const rate = formatRate(each);
    return index + 1 < atMs.length ? { rate, for: formatTime(atMs[index + 1] - atMs[index]) } : { rate };
  });
}
