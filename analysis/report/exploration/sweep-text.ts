import { valueText } from "../../family.js";
import { settingsOf } from "../../sweep/settings.js";
import type { Setting, SweepSummary } from "../../sweep/summary.js";
import { isBest, labelOf } from "../../sweep/verdict.js";
import { formatNumber, formatRange, formatValue } from "../format.js";
import { commandText } from "../terminal/notes.js";
import { heading } from "../terminal/subjects.js";
import { paragraph, WIDTH, widthOf } from "../terminal/text.js";
import { BROKEN, cellFlags, HOLDS, markOf, openingText, type RunCommand, type Sheet, sheetText } from "./common.js";
import { headlineMeasures, type Measure } from "./measures.js";

const ROWS_MAX = 60;

/** The ends of the paths, as short as will tell them apart: `instances` for `services.api.instances`. */
function axisNames({ axes }: SweepSummary): string[] {
  const paths = axes.map(({ path }) => path.split("."));
  for (let words = 1; ; words++) {
    const names = paths.map((path) => path.slice(-words).join("."));
    if (new Set(names).size === names.length && !names.some((name) => /^\d+$/.test(name))) return names;
    if (paths.every((path) => path.length <= words)) return names;
  }
}

/** When not all fit: the pick, the settings on either side of a change of outcome, then an even spread of the rest. */
function mostTelling(summary: SweepSummary, settings: Setting[], rowsMax: number): Setting[] {
  if (settings.length <= rowsMax) return settings;
  const spread = (all: Setting[], count: number): Setting[] =>
    all.length <= count
      ? all
      : Array.from({ length: count }, (_, at) => all[Math.round((at * (all.length - 1)) / (count - 1))]);
  const atEdges = settings.filter(({ holds }, at) =>
    [at - 1, at + 1].some((next) => (settings[next]?.holds ?? holds) !== holds),
  );
  const chosen = new Set([...settings.filter((one) => isBest(summary, one)), ...spread(atEdges, rowsMax / 2)]);
  for (const setting of spread(settings, rowsMax - chosen.size)) chosen.add(setting);
  return settings.filter((setting) => chosen.has(setting));
}

function statusOf(summary: SweepSummary, setting: Setting): string {
  const { holds, worst, results } = setting;
  const isRejected = summary.rejected.some((pick) => labelOf(summary, pick) === labelOf(summary, setting));
  const collapsed = Math.max(...results.map(({ collapsed_runs }) => collapsed_runs.length));
  const failed = summary.runs - Math.min(...worst.slo.map(({ runs_held }) => runs_held));
  return [
    holds === true && `${HOLDS} holds`,
    holds === false &&
      `${BROKEN} fails ${failed}/${summary.runs}${summary.cases.length > 1 ? ` in ${worst.case}` : ""}`,
    isBest(summary, setting) && "best",
    isRejected && "not on fresh seeds",
    collapsed > 0 && `${collapsed} collapsed`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** A row for each setting. */
export function settingsSheet(summary: SweepSummary, all: Setting[], rowsMax: number): Sheet & { more?: string } {
  const settings = mostTelling(summary, all, rowsMax);
  const measures = headlineMeasures(summary);
  const hasVariants = summary.variants.length > 1;
  const columns: Sheet["columns"] = [
    ...(hasVariants ? [{ label: "variant" }] : []),
    ...axisNames(summary).map((label) => ({ label })),
    { label: "objectives" },
    ...measures.flatMap(({ name }) => [
      { label: name, numeric: true },
      { label: "95% interval", numeric: true, optional: true },
    ]),
    { label: "what breaks", optional: true },
  ];
  const rows = settings.map((setting) => [
    ...(hasVariants ? [setting.variant] : []),
    ...summary.axes.map(({ path }) => valueText(setting.values[path])),
    statusOf(summary, setting),
    ...measures.flatMap(({ of, unit }) => [formatValue(of(setting).mean, unit), formatRange(of(setting), unit)]),
    setting.worst.slo.flatMap(({ holds, rule }) => (holds ? [] : rule)).join("; "),
  ]);
  const isUsed = (_: unknown, at: number): boolean => rows.some((row) => row[at] !== "");
  const more = `${settings.length} of ${formatNumber(all.length)} settings are shown; sweep.csv and --json have them all.`;
  return {
    columns: columns.filter(isUsed),
    rows: rows.map((row) => row.filter(isUsed)),
    more: settings.length < all.length ? more : undefined,
  };
}

/** Two axes as rows and columns, a block for each variant. Without a measure it has marks alone. Null if it would not fit. */
function matrixText(summary: SweepSummary, settings: Setting[], measure: Measure | null): string | null {
  const [[down, across], names] = [summary.axes, axisNames(summary)];
  const hasObjectives = settings.some(({ holds }) => holds !== null);
  if (down.values.length * summary.variants.length > ROWS_MAX || !(measure || hasObjectives)) return null;
  const cells = settings.map((setting) => {
    const figure = measure ? formatValue(measure.of(setting).mean, measure.unit) : "";
    return `${markOf(setting.holds)} ${figure}`.trim() + (isBest(summary, setting) ? "*" : "");
  });
  const columns = [`${names[0]} \\ ${names[1]}`, ...across.values.map(valueText)].map((label) => ({ label }));
  const rows = Array.from({ length: cells.length / across.values.length }, (_, row) => [
    valueText(down.values[row % down.values.length]),
    ...cells.slice(row * across.values.length, (row + 1) * across.values.length),
  ]);
  const widths = columns.map(({ label }, at) => Math.max(widthOf(label), ...rows.map((row) => widthOf(row[at]))));
  if (widths.reduce((sum, width) => sum + width + 2, 0) > WIDTH) return null;
  const key = [
    measure && (summary.cases.length > 1 ? `${measure.name} in the worst case` : measure.name),
    hasObjectives && `${HOLDS} holds, ${BROKEN} breaks an objective`,
    summary.best && "* best",
  ];
  const blocks = summary.variants.map((variant, at) => {
    const own = rows.slice(at * down.values.length, (at + 1) * down.values.length);
    const title = summary.variants.length > 1 ? variant : "Settings";
    return `${heading(title, key.filter(Boolean).join("; "))}\n${sheetText({ columns, rows: own })}`;
  });
  return blocks.join("\n\n");
}

function settingsText(summary: SweepSummary, settings: Setting[]): string {
  if (summary.axes.length !== 2) return listText(summary, settings);
  const [success, , goal] = headlineMeasures(summary);
  const withFigures = matrixText(summary, settings, summary.goal ? goal : success);
  return withFigures ?? matrixText(summary, settings, null) ?? listText(summary, settings);
}

function listText(summary: SweepSummary, settings: Setting[]): string {
  const sheet = settingsSheet(summary, settings, ROWS_MAX);
  const remark = summary.cases.length > 1 ? "each figure in its worst case" : "";
  const more = sheet.more ? [paragraph(sheet.more, { lead: "  ", tone: "dim" })] : [];
  return [heading("Settings", remark), sheetText(sheet), ...more].join("\n");
}

export function sweepText(summary: SweepSummary, runCommand: RunCommand): string {
  const settings = settingsOf(summary.results, summary.cases.length);
  const failing = settings.filter(({ holds }) => holds === false);
  const atEdge = settings.find(
    ({ holds, variant }, at) =>
      holds === false && [settings[at - 1], settings[at + 1]].some((next) => next?.holds && next.variant === variant),
  );
  const shown = settings.find((one) => isBest(summary, one)) ?? atEdge ?? failing.at(0);
  const closer = shown && runCommand(cellFlags(shown.variant, shown.worst.case, shown.values));
  return [
    ...openingText(summary),
    settingsText(summary, settings),
    ...(closer
      ? [
          `${heading("A closer look", summary.best ? "the best setting" : "a setting that fails")}\n${commandText(closer)}`,
        ]
      : []),
  ].join("\n\n");
}
