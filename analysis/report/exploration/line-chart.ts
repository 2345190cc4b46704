import { areaY, dot, line, type Markish, ruleX, ruleY, type ScaleOptions } from "@observablehq/plot";
import { ValueError } from "../../../sim/scenario/units.js";
import { valueText } from "../../family.js";
import { isWide } from "../../limit/search.js";
import { inOneUnit, tidy, written } from "../../range.js";
import type { Axis, Setting, SweepSummary } from "../../sweep/summary.js";
import { isBest } from "../../sweep/verdict.js";
import {
  BROKEN_COLOR,
  chartSvg,
  FONT_SIZE,
  type LegendEntry,
  PLOT_WIDTH,
  seriesColor,
  shorten,
  textWidth,
  valueScale,
} from "../charts/index.js";
import { sourceOf } from "../charts/selection.js";
import { scopeOf } from "./common.js";
import type { Measure } from "./measures.js";

/** Past this many points along the axis, marks would hide the line. */
const MARKED_MAX = 80;

/** Every nth index of an axis, so that the labels do not touch in `room` pixels. */
export function indexTicks({ values }: Axis, room: number, isVertical: boolean = false): ScaleOptions {
  const labels = values.map((value) => shorten(valueText(value), 130, FONT_SIZE));
  const size = isVertical ? 16 : labels.reduce((most, label) => Math.max(most, textWidth(label, FONT_SIZE)), 0) + 10;
  const every = Math.ceil((size * labels.length) / room);
  return { ticks: [...labels.keys()].filter((at) => at % every === 0), tickFormat: (at: number) => labels[at] };
}

/** Amounts are placed by size; anything else, such as names of balancers, in the order given. */
function placesOf(axis: Axis): { places: number[]; scale: ScaleOptions; isOrdered: boolean } {
  try {
    const { amounts, unit } = inOneUnit(axis.values.map(valueText));
    const sorted = amounts.toSorted((a, b) => a - b);
    const [low, high] = [sorted[0], sorted[sorted.length - 1]];
    // Values such as 1, 10, 100 are spaced by ratios; those of a wide range in even steps are not.
    const isLog = isWide({ low, high }) && sorted[Math.floor((sorted.length - 1) / 2)] < high / 4;
    const ticks = sorted.length <= 12 ? sorted : undefined;
    const tickFormat = (amount: number): string => String(written(tidy(amount), unit));
    return { places: amounts, scale: { type: isLog ? "log" : "linear", ticks, tickFormat }, isOrdered: true };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const scale = { domain: [-0.5, axis.values.length - 0.5], ...indexTicks(axis, PLOT_WIDTH - 100) };
    return { places: [...axis.values.keys()], scale, isOrdered: false };
  }
}

/** One measure along the only axis, a line for each variant. */
export function lineChart(summary: SweepSummary, settings: Setting[], measure: Measure): string {
  const [axis] = summary.axes;
  const { places, scale, isOrdered } = placesOf(axis);
  const points = settings
    .map((setting, at) => {
      const { mean, low, high } = measure.of(setting);
      const variant = Math.floor(at / places.length);
      return { setting, x: places[at % places.length], mean, low, high, variant, color: seriesColor(variant) };
    })
    .sort((a, b) => a.variant - b.variant || a.x - b.x);
  const at = { x: "x", y: "mean" };
  const marked = places.length <= MARKED_MAX || !isOrdered ? points : [];
  const failing = marked.filter(({ setting }) => setting.holds === false);
  const hasIntervals = points.some(({ low, high }) => low !== high);
  const marks: Markish[] = [
    measure.bound === undefined ? null : ruleY([measure.bound], { stroke: BROKEN_COLOR, strokeDasharray: "4 2" }),
    hasIntervals && isOrdered
      ? areaY(points, { x: "x", y1: "low", y2: "high", z: "variant", fill: "color", fillOpacity: 0.18 })
      : null,
    hasIntervals && !isOrdered ? ruleX(points, { x: "x", y1: "low", y2: "high", stroke: "color" }) : null,
    isOrdered ? line(points, { ...at, z: "variant", stroke: "color" }) : null,
    dot(
      marked.filter(({ setting }) => setting.holds !== false),
      { ...at, fill: "color", r: 3.5 },
    ),
    dot(failing, { ...at, stroke: "color", symbol: "times", r: 4 }),
    dot(
      points.filter(({ setting }) => isBest(summary, setting)),
      { ...at, stroke: "currentColor", r: 8 },
    ),
  ];
  const legend: LegendEntry[] =
    summary.variants.length > 1
      ? summary.variants.map((label, index) => ({ label, color: seriesColor(index), shape: "line" }))
      : [];
  if (measure.bound !== undefined) legend.push({ label: "the objective", color: BROKEN_COLOR, shape: "dashed" });
  const key = [
    hasIntervals && "With 95% intervals.",
    failing.length > 0 && "A cross marks a setting that breaks an objective.",
    summary.best && "The best is ringed.",
  ];
  return chartSvg({
    title: `${measure.name} by ${axis.path}`,
    subtitle: [`${measure.meaning}; ${scopeOf(summary)}.`, ...key].filter(Boolean).join(" ") + sourceOf({ summary }),
    legend,
    plots: [
      {
        height: 280,
        marginLeft: 72,
        marginRight: 30,
        marginBottom: 40,
        x: { ...scale, inset: 12, label: axis.path, labelAnchor: "center", labelArrow: false },
        y: valueScale(
          measure.unit,
          yOptionsOf(
            measure,
            points.flatMap(({ mean }) => mean ?? []),
          ),
        ),
        color: { type: "identity" },
        marks,
      },
    ],
  });
}

/** Latency past saturation is hundreds of times that before it, and would flatten all that matters. */
function yOptionsOf({ unit }: Measure, means: number[]): ScaleOptions {
  const [low, high] = means.reduce(
    ([least, most], mean) => [Math.min(least, mean), Math.max(most, mean)],
    [Infinity, 0],
  );
  if (means.length === 0 || (unit === "share" && low === high)) return { domain: [0, 1] };
  if (unit === "ms" && isWide({ low, high })) return { type: "log", ticks: 4, nice: true, clamp: true };
  return { zero: unit !== "share", nice: true };
}
