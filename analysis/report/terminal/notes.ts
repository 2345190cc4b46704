import { group } from "d3-array";
import { BASE } from "../../../sim/scenario/cells.js";
import { listOf } from "../../lists.js";
import type { Result, Summary } from "../../summary.js";
import { formatShare, plural } from "../format.js";
import { heading } from "./subjects.js";
import { paint, paragraph, printable, WIDTH, widthOf } from "./text.js";

/** The words of the command that runs a result's cell alone: all of its runs, or the one with `seed`. */
export type Replay = (result: Result, seed?: number) => string[];

const COLLAPSES_MAX = 5;

/** Broken with backslashes between words, so that it still runs when pasted. The words are quoted already. */
export function commandText(words: string[]): string {
  const lines = ["   "];
  // A flag stays on one line with its value.
  for (const part of words
    .map(printable)
    .join("\n")
    .split(/(?<!^--[a-z]+)\n/m)) {
    const word = part.replace("\n", " ");
    if (widthOf(`${lines.at(-1)} ${word} \\`) > WIDTH && lines.at(-1)?.trim()) lines.push(`${lines.pop()} \\`, "     ");
    lines.push(`${lines.pop()} ${word}`);
  }
  return lines.join("\n");
}

function labelOf({ variant, case: inCase }: Result, { results }: Summary): string {
  return results.some((result) => result.case !== BASE) ? `${variant} in case ${inCase}` : variant;
}

/** The best variant's worst case first: that is the one that the reader is about to ship. */
function byInterest(summary: Summary): Result[] {
  return summary.ranking.flatMap(({ variant, worst_case }) =>
    summary.results
      .filter((result) => result.variant === variant)
      .sort((a, b) => Number(b.case === worst_case) - Number(a.case === worst_case)),
  );
}

export function collapsesText(summary: Summary, clients: string[], replay: Replay): string[] {
  const collapsed = byInterest(summary).filter(({ collapsed_runs }) => collapsed_runs.length > 0);
  if (collapsed.length === 0) return [];
  const entries = collapsed.slice(0, COLLAPSES_MAX).map((result) => {
    const spreads = clients.flatMap((client) => {
      const { min = null, max = null } = result.metrics[`${client}.success_rate`] ?? {};
      return min === null || max === null || min === max ? [] : [{ client, min, max }];
    });
    const [widest] = spreads.sort((a, b) => b.max - b.min - (a.max - a.min));
    const range = widest
      ? `: ${widest.client} succeeds from ${formatShare(widest.min)} to ${formatShare(widest.max)}`
      : "";
    const subject = summary.results.length > 1 ? labelOf(result, summary) : "The system";
    const text = `${subject} collapses in ${result.collapsed_runs.length} of ${summary.runs} runs${range}. Replay the worst:`;
    return `${paragraph(text, { lead: "  ", tone: "warn" })}\n${commandText(replay(result, result.worst_run.seed))}`;
  });
  const left = collapsed.length - entries.length;
  if (left > 0) entries.push(paint("dim", `  ${left} more in the report.`));
  return [[heading("Collapsed runs", "the means above hide these"), ...entries].join("\n")];
}

/** In a comparison the same finding recurs with other figures, so one cell speaks for each rule. */
export function findingsText(summary: Summary): string[] {
  const all = byInterest(summary).flatMap((result) => result.findings.map((finding) => ({ ...finding, result })));
  if (all.length === 0) return [];
  const entries = [...group(all, ({ rule }) => rule)].flatMap(([rule, found]) => {
    const [{ result }] = found;
    const others = new Set(found.map((one) => one.result)).size - 1;
    const where =
      summary.results.length === 1
        ? ""
        : labelOf(result, summary) + (others > 0 ? `, and ${plural(others, "other")}` : "");
    return [
      paragraph(where ? `${rule}: ${where}` : rule, { lead: "  ", tone: "warn" }),
      ...found.filter((one) => one.result === result).map(({ message }) => paragraph(message, { lead: "    " })),
    ];
  });
  return [[heading("Findings"), ...entries].join("\n")];
}

/** Says that the figures rest on guesses; empty if they do not. */
export function placeholdersText(placeholders: string[]): string[] {
  if (placeholders.length === 0) return [];
  const text = `These figures rest on ${plural(placeholders.length, "placeholder")}: ${listOf(placeholders)}. Replace each guess with a measurement before you rely on them.`;
  return [paragraph(text, { lead: "! ", tone: "warn" })];
}

/** Where to look next. */
export function nextText(summary: Summary, replay: Replay): string[] {
  const [result] = byInterest(summary);
  if (summary.results.length > 1)
    return [`${heading("A closer look", labelOf(result, summary))}\n${commandText(replay(result))}`];
  const isTelling = summary.runs > 1 && result.collapsed_runs.length === 0 && result.slo.some(({ holds }) => !holds);
  return isTelling ? [`${heading("Replay the worst run")}\n${commandText(replay(result, result.worst_run.seed))}`] : [];
}
