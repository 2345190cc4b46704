import { quote } from "../../sim/scenario/problems.js";
import type { Series } from "./series.js";
import { counted, type Reading, type Steps } from "./traffic.js";

const SAY_WHICH = "Put `counter: true` beside `file` for a running total, or `counter: false` for a rate.";

/** What a metric's name, a recording rule's name or a query says, by Prometheus's naming conventions. */
export function declaredByName(name: string): Series["declared"] {
  const bare = name.slice(0, 500).replace(/\{[^}]*\}/g, "");
  if (/\bi?rate\(|[:_]i?rate(?:\d+[smhd])?\b|_per_second\b/i.test(bare)) return "rate";
  return /^(?:sum[^(]*\()?\w+_(?:total|count|bucket)\)?$/i.test(bare) ? "counter" : undefined;
}

function movesOf(all: Series[]): { rises: number; falls: number; dips: number; areWhole: boolean } {
  const moves = { rises: 0, falls: 0, dips: 0, areWhole: true };
  for (const { values } of all) {
    moves.areWhole &&= values.every(Number.isInteger);
    for (let index = 1; index < values.length; index++) {
      if (values[index] > values[index - 1]) moves.rises++;
      if (values[index] >= values[index - 1]) continue;
      moves.falls++;
      if (values[index] >= values[index - 1] / 2) moves.dips++;
    }
  }
  return moves;
}

/** A ramp and a running total look alike, and differ a thousandfold as load, so the shape alone never decides. */
export function isCounter(all: Series[], reading: Reading): boolean {
  if (reading.options.counter !== undefined) return reading.options.counter;
  if (all.every((series) => series.declared === "rate")) return false;
  const name = quote(all[0].name);
  const { rises, falls, dips, areWhole } = movesOf(all);
  if (all.every((series) => series.declared === "counter")) {
    if (falls >= 3 && falls * 2 > rises) {
      reading.refuse(`${name} is named like a counter, but often falls. ${SAY_WHICH}`, all[0].placeOf(0));
    }
    reading.warn(`${name} is named like a counter, so its increase is the rate. \`counter: true\` confirms it.`);
    return true;
  }
  const named = all.find((series) => series.declared === "counter");
  if (named) {
    reading.refuse(`${quote(named.name)} is named like a counter, and others are not. ${SAY_WHICH}`, named.placeOf(0));
  }
  if (rises >= 3 && rises >= falls * (dips > 0 ? 10 : 3)) {
    reading.refuse(`${name} keeps rising, as a counter does. ${SAY_WHICH}`, all[0].placeOf(0));
  }
  if (dips === 0 && (rises > falls || (falls === 0 && areWhole))) {
    reading.warn(`${name} was read as a rate, but could be a counter. ${SAY_WHICH}`, all[0].placeOf(0));
  }
  return false;
}

/** Each counter's rate between its samples. As in Prometheus, a fall means that it started again from 0. */
export function counterSteps(all: Series[], reading: Reading): Steps[] {
  const resets: { series: Series; index: number }[] = [];
  const steps = all.map((series) => {
    const { atMs, values } = series;
    const fell = (index: number): boolean => values[index + 1] < values[index];
    const perS = atMs.slice(1).map((to, index) => {
      return ((values[index + 1] - (fell(index) ? 0 : values[index])) * 1000) / (to - atMs[index]);
    });
    const usualMax = perS.reduce((most, rate, index) => (fell(index) ? most : Math.max(most, rate)), 0);
    for (const [index, rate] of perS.entries()) {
      if (!fell(index)) continue;
      resets.push({ series, index: index + 1 });
      if (usualMax === 0 || rate <= 10 * usualMax || values[index + 1] < 100) continue;
      reading.refuse(
        `The counter falls from ${values[index]} to ${values[index + 1]}, too high for a new start from 0. A sum of counters does that when one of them restarts: export them apart, or export sum(rate(...)).`,
        series.placeOf(index + 1),
      );
    }
    return { atMs, perS };
  });
  if (resets.length > 0) {
    const message = `A counter started again from 0 here (${counted(resets.length, "reset")} in all). What it counted between its last sample and the reset is lost.`;
    reading.warn(message, resets[0].series.placeOf(resets[0].index));
  }
  return steps;
}
