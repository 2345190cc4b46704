import { area, line, type Markish, type PlotOptions, ruleY, type ScaleOptions, text } from "@observablehq/plot";
import type { EventSpan } from "../../../sim/metrics/run-result.js";
import { eventMarks, timeScale, valueScale } from "../charts/axes.js";
import { OK_COLOR } from "../charts/palette.js";
import { shorten, textWidth } from "../charts/text.js";
import type { Steps } from "./buckets.js";
import type { Trace, Track } from "./tracks.js";

/** A track in its place in a grid. */
export interface Panel extends Steps {
  track: Track;
  events: EventSpan[];
  column: number;
  row: number;
  heading?: string;
  /** Set to the right of the heading. */
  note?: string;
}

export interface Grid {
  width: number;
  panelHeight: number;
  durationS: number;
  y: ScaleOptions;
  /** What all the panels of a column have in common, which their headings then have no need to repeat. */
  columnTitles?: string[];
}

export const MARGIN_LEFT = 58;
export const MARGIN_RIGHT = 14;
const GAP = 32;

interface Point {
  column: number;
  row: number;
  trace: number;
  color: string;
  x: number;
  low: number;
  high: number;
}

/** Small multiples on shared axes. It is one plot, since each plot has a fixed cost. */
export function timeGrid(panels: Panel[], grid: Grid): PlotOptions {
  const { width, panelHeight, durationS, y, columnTitles = [] } = grid;
  const titlesHeight = columnTitles.length > 0 ? 22 : 0;
  const [columns, rows] = (["column", "row"] as const).map((axis) => 1 + Math.max(...panels.map((one) => one[axis])));
  const above = panels.some(({ heading, note }) => heading || note) ? 46 : 16;
  const panelWidth = (width - MARGIN_LEFT - MARGIN_RIGHT - (columns - 1) * GAP) / columns;
  const facets = { fx: "column", fy: "row" };
  const floor = (y.domain as number[])[0];
  const { layers, bands, lines, dashes } = pointsOf(panels, floor);
  const filled = { ...facets, x1: "x", y1: "low", y2: "high", z: "trace", fill: "color" };
  const stroked = { ...facets, x: "x", y: "high", z: "trace", stroke: "color", strokeWidth: 1.3 };
  const spans = panels.flatMap(({ events, column, row }) => events.map((event) => ({ ...event, column, row })));
  const [well, unwell] = [true, false].map((isWell) => layers.filter(({ color }) => (color === OK_COLOR) === isWell));
  const marks: Markish[] = [
    // A fault shades what is well, and leaves the colours of what is not as the legend has them.
    well.length > 0 ? area(well, filled) : null,
    ...eventMarks(spans, durationS, panelWidth),
    unwell.length > 0 ? area(unwell, filled) : null,
    bands.length > 0 ? area(bands, { ...filled, fillOpacity: 0.22 }) : null,
    lines.length > 0 ? line(lines, stroked) : null,
    dashes.length > 0 ? line(dashes, { ...stroked, strokeWidth: 2, strokeDasharray: "4 3" }) : null,
    ruleY(panels, { ...facets, y: floor, strokeOpacity: 0.45 }),
    above > 16 ? headingMarks(panels, panelWidth) : null,
    titlesHeight > 0 ? titleMarks(columnTitles, panelWidth) : null,
  ];
  const band = (count: number, gap: number, size: number): ScaleOptions => {
    return {
      axis: null,
      domain: [...Array(count).keys()],
      paddingInner: gap / (gap + size),
      paddingOuter: 0,
      round: false,
    };
  };
  return {
    width,
    height: rows * (panelHeight + above) + titlesHeight + 20,
    marginTop: above + titlesHeight,
    marginBottom: 20,
    marginLeft: MARGIN_LEFT,
    marginRight: MARGIN_RIGHT,
    fx: band(columns, GAP, panelWidth),
    fy: band(rows, above, panelHeight),
    x: timeScale(durationS, panelWidth),
    y,
    color: { type: "identity" },
    marks,
  };
}

function headingMarks(panels: Panel[], width: number): Markish[] {
  const place = { fx: "column", fy: "row", dy: -28 };
  const heading = ({ heading = "", note = "" }: Panel): string => shorten(heading, width - textWidth(note, 10) - 6, 12);
  return [
    text(panels, { ...place, frameAnchor: "top-left", text: heading, fontWeight: "bold" }),
    text(panels, { ...place, frameAnchor: "top-right", text: "note", fontSize: 10, fillOpacity: 0.8 }),
  ];
}

function titleMarks(titles: string[], width: number): Markish {
  const placed = titles.map((title, column) => ({ label: shorten(title, width, 14), column, row: 0 }));
  return text(placed, { fx: "column", fy: "row", text: "label", frameAnchor: "top", dy: -52, fontSize: 13 });
}

function pointsOf(panels: Panel[], floor: number): Record<"layers" | "bands" | "lines" | "dashes", Point[]> {
  const points = { layers: [] as Point[], bands: [] as Point[], lines: [] as Point[], dashes: [] as Point[] };
  for (const { track, column, row, stepS, durationS } of panels) {
    let stack: Float64Array | undefined;
    for (const [trace, { values, band, color, dashed }] of track.traces.entries()) {
      const add = (to: Point[], lows: Float64Array, highs: Float64Array): void => {
        const last = highs.length - 1;
        // A value stands in the middle of its step; the first and last also reach the ends of the axis.
        for (let at = -1; at <= last + 1; at++) {
          const step = Math.max(0, Math.min(at, last));
          const middle = (step * stepS + Math.min((step + 1) * stepS, durationS)) / 2;
          const x = at < 0 ? 0 : at > last ? durationS : middle;
          if (at > 0 && at < last && isLevel(lows, at) && isLevel(highs, at)) continue;
          to.push({
            column,
            row,
            trace,
            color,
            x,
            low: Math.max(floor, lows[step]),
            high: Math.max(floor, highs[step]),
          });
        }
      };
      if (band) add(points.bands, band[0], band[1]);
      if (track.stacked && !dashed) {
        const below = stack ?? new Float64Array(values.length);
        stack = values.map((value, step) => below[step] + (value || 0));
        add(points.layers, below, stack);
      } else add(dashed ? points.dashes : points.lines, values, values);
    }
  }
  return points;
}

/** A point between two of its own height adds nothing to a path. */
function isLevel(values: Float64Array, at: number): boolean {
  return Object.is(values[at - 1], values[at]) && Object.is(values[at], values[at + 1]);
}

function extentOf(tracks: Track[]): { least: number; leastAboveZero: number; most: number } {
  let [least, leastAboveZero, most] = [Infinity, Infinity, 0];
  const drawn = ({ stacked, traces }: Track): Float64Array[] => {
    const all = traces.flatMap(({ values, band }) => [values, ...(band ?? [])]);
    return stacked && traces.length > 0 ? [...all, totalOf(traces)] : all;
  };
  for (const values of tracks.flatMap(drawn)) {
    for (const value of values) {
      if (value < least) least = value;
      if (value > 0 && value < leastAboveZero) leastAboveZero = value;
      if (value > most) most = value;
    }
  }
  return { least, leastAboveZero, most };
}

function totalOf(traces: Trace[]): Float64Array {
  const layers = traces.filter(({ dashed }) => !dashed);
  return traces[0].values.map((_, step) => layers.reduce((sum, { values }) => sum + (values[step] || 0), 0));
}

/** One scale for tracks of one kind, so that their panels can be compared by eye. */
export function scaleFor(tracks: Track[], ticks: number): ScaleOptions {
  const { unit, scale } = tracks[0];
  const { least, leastAboveZero, most } = extentOf(tracks);
  if (scale === "success") {
    const floor = [0.99, 0.9].find((level) => least >= level) ?? 0;
    return valueScale(unit, { domain: [floor, 1], ticks: [floor, (floor + 1) / 2, 1] });
  }
  if (unit === "share") return valueScale(unit, { domain: [0, Math.max(1, most)], ticks: [0, 0.5, 1] });
  if (scale === "latency" && most > 40 * leastAboveZero) {
    const top = Math.log10(most);
    const first = Math.floor(Math.max(Math.log10(leastAboveZero), top - 5));
    const powers = Array.from({ length: Math.floor(top) - first + 1 }, (_, at) => 10 ** (first + at));
    return valueScale(unit, { type: "log", domain: [10 ** first, most], ticks: powers });
  }
  const top = most > 0 ? most : 1;
  return valueScale(unit, { domain: [0, top], ticks: unit === "count" ? Math.min(ticks, Math.ceil(top)) : ticks });
}
