import type { Finding, ObjectiveResult, Rank } from "../summary.js";
import { changesOf } from "./changes.js";
import { formatWorst } from "./format.js";
import type { Entry, View } from "./view.js";

// The parts of the answer that the page and the Markdown word alike.

export function worstEntryOf(view: View, { variant, worst_case }: Rank): Entry {
  return view.at(variant, worst_case) as Entry;
}

/** What a variant changes from the baseline, taken from the first case that both have. */
export function variantChanges(view: View, variant: string): string[] {
  for (const inCase of view.cases) {
    const [base, own] = [view.at(view.summary.baseline, inCase), view.at(variant, inCase)];
    if (base && own) return changesOf(base.cell.document, own.cell.document);
  }
  return [];
}

/** What a case changes from the first, for the baseline. */
export function caseChanges(view: View, inCase: string): string[] {
  const [first, own] = [view.cases[0], inCase].map((name) => view.at(view.summary.baseline, name));
  return first && own ? changesOf(first.cell.document, own.cell.document) : [];
}

/** What an objective's worst run measured. */
export function worstOf({ scenario, result }: Entry, objective: ObjectiveResult): string {
  return formatWorst(objective, scenario.slo[result.slo.indexOf(objective)]);
}

/** A variant's findings, those of the most telling case first. */
export function findingsOfVariant(view: View, variant: string): (Finding & { case: string })[] {
  return view.tellingCases.flatMap(
    (inCase) => view.at(variant, inCase)?.result.findings.map((finding) => ({ ...finding, case: inCase })) ?? [],
  );
}

/** The results in which some runs collapsed, the best variant's first. */
export function collapsesOf(view: View): Entry[] {
  return view.variants
    .flatMap((variant) => view.cases.flatMap((inCase) => view.at(variant, inCase) ?? []))
    .filter(({ result }) => result.collapsed_runs.length > 0);
}

/** Whether the first variant meets its objectives in every case; undefined if it has none. */
export function isShippable(view: View): boolean | undefined {
  const verdicts = view.cases.flatMap((inCase) => view.at(view.variants[0], inCase)?.holds ?? []);
  return verdicts.length === 0 ? undefined : verdicts.every(Boolean);
}
