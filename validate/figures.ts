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
  real: number;
  /** Over the model's runs, which differ in their keys and in where in a second they begin. */
  model: Range;
  agrees: boolean;
}

export function linesOf({ backends }: Case, measured: Figures, overheadMs: number, runs: Figures[]): Line[] {
  const real = { ...measured, meanMs: measured.meanMs - overheadMs };
  function line(figure: string, kind: keyof typeof TOLERANCES, read: (figures: Figures) => number): Line {
    const model = rangeOf(runs.map(read));
    const agrees = distance(read(real), model) <= TOLERANCES[kind](read(real));
    return { figure, unit: kind === "meanMs" ? "ms" : "share", real: read(real), model, agrees };
  }
  return [
    line("success rate", "successRate", ({ successRate }) => successRate),
    line("degraded", "share", ({ degradedRate }) => degradedRate),
    line(`mean latency, less ${overheadMs.toFixed(1)} ms of overhead`, "meanMs", ({ meanMs }) => meanMs),
    ...backends.map(({ name }, index) => line(`sent to ${name}`, "share", ({ shares }) => shares[index])),
  ].filter(({ figure, real, model }) => figure !== "degraded" || real > 0 || model.high > 0);
}
