import { min } from "d3-array";
import type { Unit } from "../../../sim/metrics/catalog.js";
import { BASE } from "../../../sim/scenario/cells.js";
import type { Interval, Rank } from "../../summary.js";
import { proofOf } from "../../verdict.js";
import { caseChanges, collapsesOf, findingsOfVariant, variantChanges, worstEntryOf, worstOf } from "../answer.js";
import { formatRange, formatShare, formatValue, NO_VALUE, plural } from "../format.js";
import {
  badge,
  type Column,
  type Content,
  commandBlock,
  type Html,
  html,
  messageHtml,
  type Section,
  table,
  withNote,
} from "../page.js";
import { type Entry, labelOf, type View } from "../view.js";

/** More cases than this do not fit beside each other. */
const CASES_ACROSS = 5;
const CHANGES_SHOWN = 3;
const COLLAPSES_SHOWN = 3;

export function figureOf(interval: Interval | undefined, unit: Unit): Html {
  return interval ? withNote(formatValue(interval.mean, unit), formatRange(interval, unit)) : html`${NO_VALUE}`;
}

export function numeric(label: string): Column {
  return { label, numeric: true };
}

export function collapseWarning(view: View): Content {
  const collapses = collapsesOf(view);
  const line = (entry: Entry): Html => {
    const { result, success } = entry;
    const label = labelOf(view, entry);
    return html`<div>${label && html`<b>${label}</b>: `}${result.collapsed_runs.length} of ${view.summary.runs} runs collapsed.
In the worst, ${formatShare(success.values[result.worst_run.run])} of requests succeeded.${commandBlock(view.replayCommand(result))}</div>`;
  };
  if (collapses.length === 0) return null;
  if (view.entries.length === 1) return line(collapses[0]);
  const names = collapses
    .slice(0, COLLAPSES_SHOWN)
    .map((entry) => `${labelOf(view, entry)} (${entry.result.collapsed_runs.length} of ${view.summary.runs})`)
    .join(", ");
  const more = collapses.length > COLLAPSES_SHOWN && ` and ${collapses.length - COLLAPSES_SHOWN} more`;
  return html`<details><summary><strong>Some runs collapsed:</strong> ${names}${more}. Open this for the commands that replay the worst.</summary>${collapses.map(line)}</details>`;
}

export function rankingSection(view: View): Section {
  return view.variants.length > 1 ? ranking(view) : outcome(view);
}

function intervalsNote({ summary }: View): string {
  return summary.runs > 1
    ? `Figures are means of ${summary.runs} runs, with 95% intervals.`
    : "One run gives no intervals.";
}

function outcome(view: View): Section {
  const rows = view.entries.map((entry) => [
    entry.result.case,
    entry.holds === undefined ? "none" : badge(entry.holds, entry.holds ? "hold" : "broken"),
    figureOf(entry.success, "share"),
    figureOf(entry.p99Ms, "ms"),
  ]);
  const body = table(["Case", "Objectives", numeric(view.labels.success), numeric(view.labels.p99)], rows);
  const variant = view.variants[0] === "base" ? "" : `Variant: ${view.variants[0]}. `;
  return { id: "ranking", title: "Outcome", lead: variant + intervalsNote(view), body };
}

function ranking(view: View): Section {
  const { summary, cases } = view;
  const several = cases.length > 1;
  const across = cases.length <= CASES_ACROSS ? cases : [];
  const hasBars = across.length < CASES_ACROSS - 1;
  const least =
    min(
      summary.ranking.map((rank) => worstEntryOf(view, rank).success),
      ({ low, mean }) => low ?? mean,
    ) ?? 0;
  const floor = [0.999, 0.99, 0.95, 0.9, 0.8, 0.5].find((level) => least >= level) ?? 0;
  const rows = summary.ranking.map((rank, place) => {
    const worst = worstEntryOf(view, rank);
    const perCase = across.map((inCase) => caseBadge(view.at(rank.variant, inCase), several));
    return [
      html`${place + 1}. ${rank.variant}${changeList(view, rank.variant)}`,
      ...(across.length > 0 ? perCase : [casesHeld(view, rank)]),
      ...(several ? [rank.worst_case] : []),
      figureOf(worst.success, "share"),
      hasBars &&
        html`${intervalBar(worst.success, floor)}${place === summary.ranking.length - 1 && html`<small><span>${formatShare(floor)}</span><span>100%</span></small>`}`,
      figureOf(worst.p99Ms, "ms"),
    ];
  });
  const columns = [
    "Variant",
    ...(several && across.length > 0 ? across.map((name) => caseColumn(view, name)) : ["Objectives"]),
    ...(several ? ["Worst case"] : []),
    numeric(several ? `${view.labels.success} there` : view.labels.success),
    "",
    numeric(several ? "p99 there" : view.labels.p99),
  ];
  const judged = view.entries.some(({ holds }) => holds !== undefined);
  const key =
    judged && several && across.length > 0
      ? " Under each case is its success rate; ✓ means that every objective held in every run."
      : "";
  return {
    id: "ranking",
    title: "Ranking",
    lead: `Best first: ${judged ? `by ${several ? "the cases in which" : "whether"} the objectives hold, then ` : ""}by success rate${several ? " in the worst case" : ""}, then by fewest degraded answers, then by latency. ${intervalsNote(view)}${key}`,
    body: table(columns, rows),
  };
}

function caseColumn(view: View, name: string): Column {
  const changes = caseChanges(view, name).join(", ").replace("events: []", "no events");
  // Only a short change fits over a column. Assumptions has them all.
  return { label: `Case ${name}`, note: name === BASE ? "as written" : changes.length <= 16 ? changes : undefined };
}

function changeList(view: View, variant: string): Content {
  if (variant === view.summary.baseline) return html`<small>the baseline</small>`;
  const changes = variantChanges(view, variant);
  const more = changes.length - CHANGES_SHOWN;
  return [
    changes.slice(0, CHANGES_SHOWN).map((change) => html`<small class="change">${change}</small>`),
    more > 0 && html`<small>and ${more} more, under Assumptions</small>`,
  ];
}

function caseBadge(entry: Entry | undefined, withRate: boolean): Content {
  if (!entry) return NO_VALUE;
  const rate = formatShare(entry.success.mean);
  if (entry.holds === undefined) return withRate ? rate : "none";
  const collapsed = entry.result.collapsed_runs.length;
  return withNote(
    badge(entry.holds, withRate ? rate : entry.holds ? "hold" : "broken"),
    collapsed > 0 && `${collapsed} collapsed`,
  );
}

function casesHeld(view: View, { variant, cases_held }: Rank): Content {
  const judged = view.cases.filter((inCase) => view.at(variant, inCase)?.holds !== undefined).length;
  if (judged === 0) return "none";
  return badge(cases_held.length >= judged, `hold in ${cases_held.length} of ${view.cases.length} cases`);
}

function intervalBar({ mean, low, high }: Interval, floor: number): Content {
  if (mean === null) return null;
  const at = (share: number): number => Math.round(((share - floor) / (1 - floor)) * 1000) / 10;
  const [from, to] = [at(low ?? mean), at(high ?? mean)];
  return html`<div class="interval" aria-hidden="true"><i style="left:${from}%;right:${(100 - to).toFixed(1)}%"></i><b style="left:${at(mean)}%"></b></div>`;
}

export function objectivesSection(view: View): Section | false {
  const rules = [...new Set(view.entries.flatMap(({ result }) => result.slo.map(({ rule }) => rule)))];
  if (rules.length === 0) return false;
  const { runs } = view.summary;
  const verdictOn = (entry: Entry | undefined, rule: string): Content => {
    const objective = entry?.result.slo.find((one) => one.rule === rule);
    if (!entry || !objective) return NO_VALUE;
    const record = runs === 1 ? undefined : `${objective.runs_held} of ${runs}`;
    return withNote(badge(objective.holds, record), ` ${worstOf(entry, objective)}`);
  };
  const pages = view.cases.flatMap((_, at) =>
    at % CASES_ACROSS === 0 ? [view.cases.slice(at, at + CASES_ACROSS)] : [],
  );
  const heads = (cases: string[]): string[] =>
    view.cases.length > 1 ? cases.map((name) => `Case ${name}`) : ["Result"];
  const [only] = view.variants;
  const body =
    view.variants.length === 1
      ? pages.map((cases) =>
          table(
            ["Objective", ...heads(cases)],
            rules.map((rule) => [rule, ...cases.map((name) => verdictOn(view.at(only, name), rule))]),
          ),
        )
      : view.cases.length === 1 && rules.length <= CASES_ACROSS
        ? table(
            ["Variant", ...rules],
            view
              .inCase(view.cases[0])
              .map((entry) => [entry.result.variant, ...rules.map((rule) => verdictOn(entry, rule))]),
          )
        : rules.flatMap((rule) =>
            pages.map((cases) => {
              const rows = view.variants.map((variant) => [
                variant,
                ...cases.map((name) => verdictOn(view.at(variant, name), rule)),
              ]);
              return table(["Variant", ...heads(cases)], rows, rule);
            }),
          );
  const clean = view.entries.flatMap(({ result }) => result.slo).find(({ holds }) => holds);
  const lead = `${runs > 1 ? "The runs in which each held, and the worst run's value. " : ""}An objective must hold in every run${clean ? `, and ${proofOf(clean.runs_held)}` : ""}. One on latency counts a failed request as too slow.`;
  return { id: "objectives", title: "Objectives", lead, body };
}

export function findingsSection(view: View): Section {
  const all = view.variants.map((variant) => findingsOfVariant(view, variant));
  const opened = all.findIndex((findings) => findings.length > 0);
  const groups = view.variants.map((variant, place) => {
    const findings = all[place];
    if (findings.length === 0) return null;
    const items = findings.map(
      ({ rule, message, case: inCase }) =>
        html`<li><b>${rule}</b>${view.cases.length > 1 && html` <span class="calls">in case ${inCase}</span>`}<br>${messageHtml(message)}</li>`,
    );
    const list = html`<ul class="findings">${items}</ul>`;
    if (view.variants.length === 1) return list;
    const rules = [...new Set(findings.map(({ rule }) => rule))].join(", ");
    return html`<details${place === opened && html` open`}><summary><b>${variant}</b> <span>${plural(findings.length, "finding")}: ${rules}</span></summary>${list}</details>`;
  });
  const clean = view.variants.length > 1 && groups[0] === null ? ` There are none for ${view.variants[0]}.` : "";
  const lead =
    opened >= 0
      ? `What went wrong, from the runs' own evidence, and what to try next.${clean}`
      : "No known pattern of failure showed in these runs.";
  return { id: "findings", title: "Findings", lead, body: groups };
}
