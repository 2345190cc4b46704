import { plural } from "../format.js";
import type { View } from "../view.js";

/** A chart with more variants or cases than this could not be read. The page has them all. */
const VARIANTS_MAX = 8;

/** The best variants, and the baseline wherever it ranks. */
export function shownVariants({ variants, summary }: View, most: number = VARIANTS_MAX): string[] {
  const best = variants.filter((variant) => variant !== summary.baseline).slice(0, most - 1);
  return variants.filter((variant) => variant === summary.baseline || best.includes(variant));
}

/** The most telling cases, in the order written. */
export function shownCases({ cases, tellingCases }: View, most: number): string[] {
  return cases.filter((name) => tellingCases.indexOf(name) < most);
}

/** A sentence for a subtitle that says what a chart leaves out; empty if nothing. */
export function omissionOf(parts: [shown: number, all: number, noun: string][]): string {
  const cut = parts
    .filter(([shown, all]) => shown < all)
    .map(([shown, all, noun]) => `${shown} of ${plural(all, noun)}`);
  return cut.length > 0 ? ` Shows ${cut.join(" and ")}.` : "";
}

/** What every subtitle ends with, since a chart gets pasted where the report's warnings are not. */
export function sourceOf({ summary }: { summary: Pick<View["summary"], "scenario" | "placeholders"> }): string {
  const guesses =
    summary.placeholders.length > 0 ? ` Rests on ${plural(summary.placeholders.length, "guessed value")}.` : "";
  return ` Simulated: ${summary.scenario}.${guesses}`;
}
