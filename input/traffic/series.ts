import { median, pairs } from "d3-array";
import { quote } from "../../sim/scenario/problems.js";
import { formatTime } from "../../sim/scenario/units.js";
import { counterSteps, isCounter } from "./counters.js";
import { counted, type Place, type Reading, type Recording, type Steps } from "./traffic.js";

export const VALUE_MAX = 1e18;

/** One column of a table or one series of a query, without its empty samples. Times are whole and rise. */
export interface Series {
  name: string;
  atMs: number[];
  values: number[];
  /** What its name or unit says that it is. */
  declared?: "rate" | "counter";
  placeOf(index: number): Place;
}

/** Adds series up as PromQL's `sum` does: one that has no sample at a time adds nothing there. */
function sumOfRates(all: Series[]): Steps {
  if (all.length === 1) return { atMs: all[0].atMs, perS: all[0].values };
  const totals = new Map<number, number>();
  for (const { atMs, values } of all) {
    for (const [index, at] of atMs.entries()) totals.set(at, (totals.get(at) ?? 0) + values[index]);
  }
  const atMs = [...totals.keys()].sort((a, b) => a - b);
  return { atMs, perS: atMs.map((at) => totals.get(at) ?? 0) };
}

/** Adds up rates that each end at their last time, by their changes, so that a long gap costs no more than a step. */
function sumOfSteps(all: Steps[]): Steps {
  const changes = new Map<number, { perS: number; active: number }>();
  for (const { atMs, perS } of all) {
    for (const [index, at] of atMs.entries()) {
      const [before, after] = [perS[index - 1] ?? 0, perS[index] ?? 0];
      const change = changes.get(at) ?? { perS: 0, active: 0 };
      change.perS += after - before;
      change.active += Math.sign(after) - Math.sign(before);
      changes.set(at, change);
    }
  }
  const sum: Steps = { atMs: [], perS: [] };
  let perS = 0;
  let active = 0;
  for (const [at, change] of [...changes].sort(([a], [b]) => a - b)) {
    active += change.active;
    // Rounding must not leave a trickle, or less than nothing, where every counter stands still.
    perS = active === 0 ? 0 : Math.max(0, perS + change.perS);
    sum.atMs.push(at);
    sum.perS.push(perS);
  }
  return sum;
}

function recordingOfCounters(all: Series[], reading: Reading): Recording {
  const { atMs, perS } = sumOfSteps(counterSteps(all, reading));
  if (all.every((series) => series.atMs.length < 2)) {
    reading.refuse("A counter needs two samples to give a rate. Export a longer span.", all[0].placeOf(0));
  }
  return { atMs: atMs.slice(0, -1), perS: perS.slice(0, -1), endMs: atMs[atMs.length - 1] };
}

/** Only where rows are otherwise evenly spaced is a long step a gap, and not just a rate that held. */
function warnOfGaps(atMs: number[], stepMs: number, all: Series[], reading: Reading): void {
  const gaps = pairs(atMs).filter(([from, to]) => to - from > 1.5 * stepMs);
  if (gaps.length === 0 || gaps.length > (atMs.length - 1) / 3) return;
  const [from, to] = gaps.reduce((longest, gap) => (gap[1] - gap[0] > longest[1] - longest[0] ? gap : longest));
  const series = all.find((each) => each.atMs.includes(to)) ?? all[0];
  reading.warn(
    `Samples are ${formatTime(stepMs)} apart, except in ${counted(gaps.length, "gap")}; the longest, of ${formatTime(to - from)}, ends here. The rate before a gap holds through it.`,
    series.placeOf(series.atMs.indexOf(to)),
  );
}

function recordingOfRates(all: Series[], reading: Reading): Recording {
  const { atMs, perS } = sumOfRates(all);
  const stepMs = Math.round(median(pairs(atMs, (from, to) => to - from)) ?? 0);
  warnOfGaps(atMs, stepMs, all, reading);
  return { atMs, perS, endMs: atMs[atMs.length - 1] + stepMs };
}

/** `originMs` is the file's first time, whatever was chosen, so that clients that share a file stay in step. */
export function recordingOfSeries(chosen: Series[], originMs: number, reading: Reading): Recording {
  const all = chosen.filter((series) => series.atMs.length > 0);
  if (all.length === 0) reading.refuse(`${quote(chosen[0].name)} has no values.`);
  const recording = isCounter(all, reading) ? recordingOfCounters(all, reading) : recordingOfRates(all, reading);
  const { atMs, perS, endMs } = recording;
  if (atMs[0] === originMs) return recording;
  reading.warn(`There is no value for the first ${formatTime(atMs[0] - originMs)}, so the rate is 0 until then.`);
  return { atMs: [originMs, ...atMs], perS: [0, ...perS], endMs };
}
