import { distance, type Range, rangeOf, TOLERANCES } from "./agreement.js";
import type { Case } from "./cases.js";

/** What one run gave, on nginx or in the model. */
export interface Figures {
  successRate: number;
  degradedRate: number;
  meanMs: number;
  /** For each backend, the attempts that it received for each request sent. */
  shares: number[];
}

export interface Line {
  figure: string;
  unit: "share" | "ms";
  /** A latency is without the overhead of the real side itself. */
  real: number;
  /** Over the model's runs, which differ in their keys, their random picks and a few milliseconds of phase. */
  model: Range;
  tolerance: number;
  agrees: boolean;
}

export function linesOf({ backends }: Case, measured: Figures, overheadMs: number, runs: Figures[]): Line[] {
  const real = { ...measured, meanMs: measured.meanMs - overheadMs };
  function line(figure: string, kind: keyof typeof TOLERANCES, read: (figures: Figures) => number): Line {
    const [model, tolerance] = [rangeOf(runs.map(read)), TOLERANCES[kind](read(real))];
    const agrees = distance(read(real), model) <= tolerance;
    return { figure, unit: kind === "meanMs" ? "ms" : "share", real: read(real), model, tolerance, agrees };
  }
  // Both are figures of the successes. Where a side has none, the success rate tells of any difference.
  const ofSuccesses = [
    line("degraded", "share", ({ degradedRate }) => degradedRate),
    line("mean latency", "meanMs", ({ meanMs }) => meanMs),
  ].filter(({ real, model }) => Math.max(real, model.high) > 0);
  return [
    line("success rate", "successRate", ({ successRate }) => successRate),
    ...ofSuccesses,
    ...backends.map(({ name }, index) => line(`sent to ${name}`, "share", ({ shares }) => shares[index])),
  ];
}

/**
 * What the plays of one case show so far. A busy machine disturbs each play in its own way, so a difference is the
 * model's only once nginx has given the same differing figure twice.
 */
export function verdictOn(plays: Line[][]): "agrees" | "differs" | "unsettled" {
  const [latest, ...earlier] = plays.map((lines) => lines.filter(({ agrees }) => !agrees)).reverse();
  if (latest.length === 0) return "agrees";
  const isRepeat = ({ figure, real, model, tolerance }: Line): boolean =>
    earlier
      .flat()
      .some(
        (it) =>
          it.figure === figure && it.real > model.high === real > model.high && Math.abs(it.real - real) <= tolerance,
      );
  return latest.some(isRepeat) ? "differs" : "unsettled";
}
