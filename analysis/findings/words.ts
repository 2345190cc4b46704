import { listed } from "../lists.js";
import { formatShare } from "../report/format.js";
import type { Harm } from "./evidence.js";

/** A whole percentage, except near 0 and 100%, where rounding would say "none" or "all". */
export function percent(share: number): string {
  return formatShare(share < 0.1 || share > 0.99 ? share : Math.round(share * 100) / 100);
}

/** The closing sentence of a finding, from the remedies that apply. Those that do not are passed as `false`. */
export function tryNext(...remedies: (string | false | undefined)[]): string {
  const kept = remedies.filter((remedy) => typeof remedy === "string");
  return `Try ${listed(kept.slice(0, 3), "or")}.`;
}

/** A sentence, with a space before it, on what users saw meanwhile. It claims no cause. */
export function meanwhile(harm: Harm | undefined): string {
  return harm ? ` Meanwhile ${percent(harm.failedShare)} of "${harm.client}" requests failed.` : "";
}
