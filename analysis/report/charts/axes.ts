import { type Markish, rectX, ruleX, type ScaleOptions, text } from "@observablehq/plot";
import type { Unit } from "../../../sim/metrics/catalog.js";
import type { EventSpan } from "../../../sim/metrics/run-result.js";
import { formatMoment, formatValue } from "../format.js";
import { FAULT_COLOR, FAULT_OPACITY } from "./palette.js";
import { shorten } from "./text.js";

const STEPS_S = [0.01, 0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

/** A scale of seconds, with ticks on round minutes and hours that fit in `width` pixels. */
export function timeScale(durationS: number, width: number): ScaleOptions {
  const leastS = durationS / Math.max(2, Math.min(10, width / 44));
  const roomyS = (stepS: number): boolean => stepS >= leastS * (stepS % 60 === 0 || durationS <= 60 ? 1 : 1.25);
  const stepS = STEPS_S.find(roomyS) ?? Math.ceil(leastS / 86_400) * 86_400;
  const ticks = Array.from({ length: Math.floor(durationS / stepS + 1e-9) + 1 }, (_, at) => at * stepS);
  return { type: "linear", domain: [0, durationS], ticks, tickFormat: formatMoment, tickSize: 3, label: null };
}

/** A scale whose ticks carry their unit. */
export function valueScale(unit: Unit, options: ScaleOptions = {}): ScaleOptions {
  const tickFormat = (value: number): string => {
    if (value === 0 && unit === "ms") return "0";
    // Seven digits do not fit in the margin.
    if (value >= 1e6 && (unit === "count" || unit === "per_s")) {
      return formatValue(value / 1e6, unit).replace(/[\d.,]+/, "$&M");
    }
    return formatValue(value, unit, 1);
  };
  return { grid: true, tickSize: 0, label: null, tickFormat, ...options };
}

/** An event in the panel at `column` and `row` of a faceted plot. */
export type PlacedSpan = EventSpan & { column?: number; row?: number };

/** Shades faults, draws a dashed line at what is over at once or is an operator's action, and names both. */
export function eventMarks(spans: PlacedSpan[], durationS: number, width: number): Markish[] {
  const shown = spans.filter((span) => span.from_s < durationS);
  if (shown.length === 0) return [];
  const facets = shown[0].column === undefined ? {} : { fx: "column", fy: "row" };
  const shaded = shown.filter((span) => span.fault && span.to_s !== span.from_s);
  const marked = shown.filter((span) => !shaded.includes(span));
  const labels = shown.flatMap((span, at) => {
    const next = shown[at + 1];
    const untilS = next && next.column === span.column && next.row === span.row ? next.from_s : durationS;
    const room = ((untilS - span.from_s) / durationS) * width - 5;
    return room < 24 ? [] : [{ ...span, label: shorten(span.name, room, 10) }];
  });
  const endS = (span: EventSpan): number => Math.min(span.to_s ?? durationS, durationS);
  return [
    rectX(shaded, { ...facets, x1: "from_s", x2: endS, fill: FAULT_COLOR, fillOpacity: FAULT_OPACITY, insetTop: -13 }),
    marked.length > 0
      ? ruleX(marked, { ...facets, x: "from_s", strokeDasharray: "3 3", strokeOpacity: 0.6, insetTop: -13 })
      : null,
    text(labels, {
      ...facets,
      x: "from_s",
      text: "label",
      frameAnchor: "top",
      textAnchor: "start",
      dx: 3,
      dy: -12,
      fontSize: 10,
      fillOpacity: 0.75,
    }),
  ];
}
