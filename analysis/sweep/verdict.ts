import { group } from "d3-array";
import { settingText, valueText } from "../family.js";
import { formatNumber, formatValue, plural } from "../report/format.js";
import type { Goal, Pick, Setting, SweepSummary } from "./summary.js";

const SPANS_SHOWN_MAX = 4;

/** `load=2`, with the variant if there are several. */
export function labelOf({ variants }: SweepSummary, { variant, values }: Pick["ties"][number]): string {
  return variants.length > 1 ? `"${variant}" with ${settingText(values)}` : settingText(values);
}

export function isBest({ best }: SweepSummary, { variant, values }: Setting): boolean {
  return best?.variant === variant && settingText(best.values) === settingText(values);
}

export function sweepVerdictOf(summary: SweepSummary, settings: Setting[]): string {
  const holding = settings.filter(({ holds }) => holds);
  const hasObjectives = settings.some(({ holds }) => holds !== null);
  const region = hasObjectives ? regionOf(summary, settings) : "There are no objectives, so no setting was judged.";
  if (!summary.goal || (hasObjectives && holding.length === 0)) return region;
  return [...choiceOf(summary, summary.goal, settings, hasObjectives), region].filter(Boolean).join(" ");
}

function regionOf(summary: SweepSummary, settings: Setting[]): string {
  const held = settings.filter(({ holds }) => holds).length;
  const everywhere = summary.cases.length > 1 ? " in every case" : "";
  if (held === 0) return `No setting meets the objectives${everywhere}, of the ${formatNumber(settings.length)} tried.`;
  const count = held === settings.length ? "all" : `${formatNumber(held)} of`;
  const head = `The objectives hold${everywhere} at ${count} ${plural(settings.length, "setting")}`;
  if (held === settings.length || summary.axes.length > 1) return `${head}.`;
  const [{ path }] = summary.axes;
  const regions = [...group(settings, ({ variant }) => variant)]
    .map(([variant, own]) => ({ variant, spans: spansOf(own, path) }))
    .filter(({ spans }) => spans.length > 0);
  if (regions.flatMap(({ spans }) => spans).length > SPANS_SHOWN_MAX) return `${head}.`;
  const texts = regions.map(
    ({ variant, spans }) => spans.join(", ") + (summary.variants.length > 1 ? ` for "${variant}"` : ""),
  );
  return `${head}: ${path} ${texts.join("; ")}.`;
}

/** The stretches of one axis at which the objectives hold: `2 to 6`, `9`. */
function spansOf(settings: Setting[], path: string): string[] {
  const texts = settings.map(({ values }) => valueText(values[path]));
  const isOrdered = texts.every((text) => /^[-.\d]/.test(text));
  const joins = (at: number): boolean => isOrdered && settings[at]?.holds === true;
  return settings.flatMap(({ holds }, first) => {
    if (!holds || joins(first - 1)) return [];
    let last = first;
    while (joins(last + 1)) last++;
    return [last === first ? texts[first] : `${texts[first]} to ${texts[last]}`];
  });
}

function choiceOf(summary: SweepSummary, goal: Goal, settings: Setting[], hasObjectives: boolean): string[] {
  const { best, rejected, runs } = summary;
  if (!best) {
    if (rejected.length > 0) return ["No setting that held did so again on fresh seeds, so none is picked."];
    return [
      `No setting ${hasObjectives ? "that holds " : ""}has a value for ${goal.metric} in every run, so none is picked.`,
    ];
  }
  const extreme = `${goal.direction === "minimize" ? "lowest" : "highest"} ${goal.metric}`;
  const figure = formatValue(best.value.mean, goal.unit);
  const fresh = plural(runs, "fresh seed");
  const others = best.ties.length > 1 ? ` and ${formatNumber(best.ties.length - 1)} more` : "";
  const lucky = rejected.length === 1 ? labelOf(summary, rejected[0]) : plural(rejected.length, "setting");
  // With nothing to hold it to, the lowest latency can be that of a setting that fails fast.
  const success = settings.find((setting) => isBest(summary, setting))?.worst.success_rate.mean;
  return [
    hasObjectives
      ? `Best is ${labelOf(summary, best)}: the ${extreme} that meets the objectives, ${figure}, and it held again on ${fresh}.`
      : `Best is ${labelOf(summary, best)}: the ${extreme}, ${figure}, and ${formatValue(best.confirmation.value.mean, goal.unit)} on ${fresh}. Its success rate is ${formatValue(success, "share")}.`,
    rejected.length > 0 ? `Passed over: ${lucky}, which looked better but failed on the fresh seeds.` : "",
    best.ties.length > 0
      ? `By ${goal.metric} it cannot be told apart from ${labelOf(summary, best.ties[0])}${others}.`
      : "",
  ];
}
