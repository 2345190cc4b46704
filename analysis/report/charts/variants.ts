import { dot, gridX, link, type PlotOptions, ruleX, ruleY, text } from "@observablehq/plot";
import { max, min } from "d3-array";
import type { Unit } from "../../../sim/metrics/catalog.js";
import type { Interval } from "../../summary.js";
import { formatValue } from "../format.js";
import { type Entry, overRuns, type View } from "../view.js";
import { valueScale } from "./axes.js";
import { type Chart, type LegendEntry, PLOT_WIDTH } from "./frame.js";
import { BROKEN_COLOR, COLORS, HOLDS_COLOR } from "./palette.js";
import { omissionOf, shownCases, shownVariants, sourceOf } from "./selection.js";
import { shorten, textWidth } from "./text.js";

const ROWS_MAX = 48;
const ROW_HEIGHT = 20;
const LABELS_WIDTH_MAX = 260;

/** A variant, or the heading of a case. */
interface Row {
  y: number;
  label: string;
  entry?: Entry;
}

/** Success beside latency for every variant in every case, since a variant that fails fast looks quick. */
export function variantsChart(view: View): Chart | null {
  if (view.entries.length < 2) return null;
  const variants = shownVariants(view, 24);
  const cases = shownCases(view, Math.max(1, Math.floor(ROWS_MAX / variants.length)));
  const rows = rowsOf(view, variants, cases);
  const labelsWidth = Math.min(LABELS_WIDTH_MAX, 20 + (max(rows, ({ label }) => textWidth(label, 12)) ?? 0));
  const width = (PLOT_WIDTH - labelsWidth) / 2;
  const success = intervalPlot(rows, view.labels.success, "share", (entry) => entry.success);
  const labels = { y: "y", frameAnchor: "left", dx: -labelsWidth - 10 } as const;
  const label = (row: Row): string => shorten(row.label, labelsWidth - 10, row.entry ? 11 : 12);
  success.marks?.push(
    text(
      rows.filter(({ entry }) => entry),
      { ...labels, text: label },
    ),
    text(
      rows.filter(({ entry }) => !entry),
      { ...labels, text: label, fontWeight: "bold" },
    ),
    ...targetMarks(rows),
  );
  const latency = intervalPlot(rows, view.labels.p99, "ms", (entry) => entry.p99Ms);
  const intervals = view.summary.runs > 1 ? ", with 95% intervals" : "";
  const slowest =
    !view.isOfMessages && view.entries.some(({ scenario }) => Object.keys(scenario.clients).length > 1)
      ? " Latency is the slowest client's."
      : "";
  const omission = omissionOf([
    [variants.length, view.variants.length, "variant"],
    [cases.length, view.cases.length, "case"],
  ]);
  return {
    title: variants.length > 1 ? "The variants side by side, best first" : "The cases side by side",
    subtitle: `Share of ${view.isOfMessages ? "messages that were processed" : "all requests that succeeded"}, and their latency; ${overRuns(view)}${intervals}.${slowest}${omission}${sourceOf(view)}`,
    legend: legendOf(rows),
    plots: [
      [
        { ...success, width: width + labelsWidth, marginLeft: labelsWidth + 10 },
        { ...latency, width },
      ],
    ],
  };
}

function rowsOf(view: View, variants: string[], cases: string[]): Row[] {
  const rows: Row[] = [];
  let y = 0;
  for (const inCase of cases) {
    if (cases.length > 1 && variants.length > 1) {
      y += rows.length > 0 ? 0.4 : 0;
      rows.push({ y: y++, label: `Case: ${inCase}` });
    }
    for (const entry of variants.flatMap((variant) => view.at(variant, inCase) ?? [])) {
      const sign = entry.holds === undefined ? "" : entry.holds ? "✓ " : "✗ ";
      rows.push({ y: y++, label: sign + (variants.length > 1 ? entry.result.variant : inCase), entry });
    }
  }
  return rows;
}

function colorOf({ holds }: Entry): string {
  return holds === undefined ? COLORS.grey : holds ? HOLDS_COLOR : BROKEN_COLOR;
}

function intervalPlot(rows: Row[], heading: string, unit: Unit, intervalOf: (entry: Entry) => Interval): PlotOptions {
  const data = rows.flatMap(({ y, entry }) => (entry ? [{ y, color: colorOf(entry), ...intervalOf(entry) }] : []));
  const least = min(data, ({ low, mean }) => low ?? mean) ?? 0;
  const most = max(data, ({ high, mean }) => high ?? mean) || 1;
  const domain =
    unit === "share" ? [Math.min(least, 0.999, ...rows.flatMap(({ entry }) => targetOf(entry) ?? [])), 1] : [0, most];
  const lastY = rows[rows.length - 1].y;
  const figure = ({ mean }: Interval): string => formatValue(mean, unit);
  return {
    height: (lastY + 1) * ROW_HEIGHT + 46,
    marginTop: 24,
    marginBottom: 22,
    marginLeft: 24,
    marginRight: 72,
    x: valueScale(unit, { domain, nice: 3, ticks: 3, grid: false }),
    y: { axis: null, domain: [lastY + 0.5, -0.5] },
    color: { type: "identity" },
    marks: [
      gridX({ ticks: 3 }),
      ruleY(data, { y: "y", strokeOpacity: 0.06 }),
      text([heading], { frameAnchor: "top-left", dy: -18, fontWeight: "bold" }),
      link(data, { x1: "low", x2: "high", y: "y", stroke: "color", strokeWidth: 2, marker: null }),
      dot(data, { x: "mean", y: "y", fill: "color", r: 4 }),
      text(data, { y: "y", frameAnchor: "right", dx: 64, text: figure }),
    ],
  };
}

/** The success rate that an objective asks for, where that is the figure which the chart shows. */
function targetOf(entry: Entry | undefined): number | undefined {
  if (!entry || Object.keys(entry.scenario.clients).length > 1) return undefined;
  const rules = entry.scenario.slo.filter(
    ({ subject, metric, operator, during }) =>
      subject in entry.scenario.clients && metric === "success_rate" && operator.startsWith(">") && !during,
  );
  return max(rules, ({ value }) => value);
}

function targetMarks(rows: Row[]): NonNullable<PlotOptions["marks"]> {
  const targets = rows.flatMap(({ y, entry }) =>
    targetOf(entry) === undefined ? [] : [{ x: targetOf(entry), y1: y - 0.5, y2: y + 0.5 }],
  );
  return [ruleX(targets, { x: "x", y1: "y1", y2: "y2", strokeDasharray: "3 2", strokeOpacity: 0.7 })];
}

function legendOf(rows: Row[]): LegendEntry[] {
  const entries: (LegendEntry | false)[] = [
    rows.some(({ entry }) => entry?.holds) && { label: "✓ every objective holds", color: HOLDS_COLOR, shape: "dot" },
    rows.some(({ entry }) => entry?.holds === false) && {
      label: "✗ an objective is broken",
      color: BROKEN_COLOR,
      shape: "dot",
    },
    rows.some(({ entry }) => targetOf(entry) !== undefined) && {
      label: "success objective",
      color: "currentColor",
      shape: "dashed",
    },
  ];
  return entries.filter((entry) => entry !== false);
}
