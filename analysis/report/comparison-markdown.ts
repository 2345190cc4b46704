import { collapsesOf, findingsOfVariant, variantChanges, worstEntryOf, worstOf } from "./answer.js";
import { formatInterval, formatShare, NO_VALUE, plural } from "./format.js";
import type { Column } from "./html.js";
import {
  escapeMarkdown,
  markdownCode,
  markdownDocument,
  markdownMessage,
  markdownPlaceholders,
  markdownTable,
} from "./markdown.js";
import { type Entry, labelOf, overRuns, type View } from "./view.js";

// GitHub refuses a comment of more than 65,536 characters, and nobody reads one that is near it.
const ROWS_MAX = 20;
const FINDINGS_MAX = 20;
const CASES_ACROSS = 5;

/** The answer, short enough for a pull-request comment. It needs no other file. */
export function comparisonMarkdown(view: View): string {
  const { summary } = view;
  const intervals = summary.runs > 1 ? ", with 95% intervals" : "";
  return markdownDocument([
    `## Brownout: ${escapeMarkdown(summary.scenario)}`,
    escapeMarkdown(summary.verdict),
    markdownPlaceholders(summary.placeholders),
    view.variants.length > 1 ? ranking(view) : outcomes(view),
    `<sub>Simulated; ${overRuns(view)}${intervals}. ✅ every objective holds in every run, ❌ one does not.</sub>`,
    winnerChanges(view),
    ...collapsesOf(view)
      .slice(0, 3)
      .map((entry) => collapse(view, entry)),
    objectives(view),
    findings(view),
    "To repeat it, in the output folder:",
    markdownCode(view.command),
  ]);
}

function sign({ holds }: Pick<Entry, "holds">): string {
  return holds === undefined ? "" : holds ? "✅ " : "❌ ";
}

function shortTable(columns: (string | Column)[], rows: string[][]): string {
  return markdownTable(columns, rows.slice(0, ROWS_MAX)) + remainder(rows.length - ROWS_MAX);
}

function remainder(count: number): string {
  return count > 0 ? `\n\nAnd ${count} more in report.html.` : "";
}

function folded(title: string, body: string): string {
  return `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}

function figureColumns({ labels }: View, suffix: string = ""): Column[] {
  return [labels.success, labels.p99].map((label) => ({ label: label + suffix, numeric: true }));
}

function figuresOf({ success, p99Ms }: Entry): string[] {
  return [formatInterval(success, "share"), formatInterval(p99Ms, "ms")];
}

function outcomes(view: View): string {
  return shortTable(
    ["Case", ...figureColumns(view)],
    view.entries.map((entry) => [sign(entry) + entry.result.case, ...figuresOf(entry)]),
  );
}

function ranking(view: View): string {
  const { summary, cases } = view;
  const across = cases.length > 1 && cases.length <= CASES_ACROSS ? cases : [];
  const rows = summary.ranking.map((rank, place) => {
    const worst = worstEntryOf(view, rank);
    const perCase = across
      .map((name) => view.at(rank.variant, name))
      .map((entry) => (entry ? sign(entry) + formatShare(entry.success.mean) : NO_VALUE));
    return [
      String(place + 1),
      sign(worst) + rank.variant,
      ...perCase,
      ...(cases.length > 1 ? [rank.worst_case] : []),
      ...figuresOf(worst),
    ];
  });
  const figures = cases.length > 1 ? ["Worst case", ...figureColumns(view, " there")] : figureColumns(view);
  return shortTable(["Rank", "Variant", ...across.map((name) => `Case ${name}`), ...figures], rows);
}

function winnerChanges(view: View): string {
  const changes = variantChanges(view, view.variants[0]);
  if (changes.length === 0) return "";
  const lead = `What ${view.variants[0]} changes from ${view.summary.baseline}:`;
  return `${escapeMarkdown(lead)}\n\n${markdownCode(changes.slice(0, ROWS_MAX).join("\n"), "yaml")}${remainder(changes.length - ROWS_MAX)}`;
}

function collapse(view: View, entry: Entry): string {
  const { result, success } = entry;
  const label = labelOf(view, entry);
  const worst = formatShare(success.values[result.worst_run.run]);
  const text = `${label && `In ${label}, `}${result.collapsed_runs.length} of ${view.summary.runs} runs collapsed; in the worst, ${worst} of requests succeeded. To replay it:`;
  return `⚠️ ${escapeMarkdown(text)}\n\n${markdownCode(view.replayCommand(result))}`;
}

/** All of a single result's objectives; of a comparison's, those that are broken. */
function objectives(view: View): string {
  const isAlone = view.entries.length === 1;
  const entries = view.variants.flatMap((variant) => view.cases.flatMap((name) => view.at(variant, name) ?? []));
  const rows = entries.flatMap((entry) =>
    entry.result.slo
      .filter(({ holds }) => isAlone || !holds)
      .map((one) => [
        ...(isAlone ? [] : [labelOf(view, entry)]),
        sign(one) + one.rule,
        `${one.runs_held} of ${view.summary.runs}`,
        worstOf(entry, one),
      ]),
  );
  if (rows.length === 0) return "";
  const columns = ["Objective", "Runs held", "Worst run"];
  return isAlone
    ? shortTable(columns, rows)
    : folded(plural(rows.length, "broken objective"), shortTable(["Where", ...columns], rows));
}

function findings(view: View): string {
  const items = view.variants.flatMap((variant) =>
    findingsOfVariant(view, variant).map((finding) => {
      const where = labelOf(view, view.at(variant, finding.case) as Entry);
      return `- **${escapeMarkdown(finding.rule)}**${where && ` (${escapeMarkdown(where)})`}: ${markdownMessage(finding.message)}`;
    }),
  );
  if (items.length === 0) return "";
  const list = items.slice(0, FINDINGS_MAX).join("\n") + remainder(items.length - FINDINGS_MAX);
  return items.length <= 3 ? list : folded(plural(items.length, "finding"), list);
}
