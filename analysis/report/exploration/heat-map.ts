import { dot, link, type PlotOptions, rect, text } from "@observablehq/plot";
import { bisectRight, ticks } from "d3-array";
import { settingText, valueText } from "../../family.js";
import { isWide } from "../../limit/search.js";
import type { Axis, Setting, SweepSummary } from "../../sweep/summary.js";
import { isBest } from "../../sweep/verdict.js";
import { chartSvg, FONT_SIZE, HOLDS_COLOR, type LegendEntry, PLOT_WIDTH, shorten, textWidth } from "../charts/index.js";
import { sourceOf } from "../charts/selection.js";
import { formatValue } from "../format.js";
import { markOf, scopeOf } from "./common.js";
import { indexTicks } from "./line-chart.js";
import type { Measure } from "./measures.js";

const PANELS_MAX = 12;
/** From good to bad, ever darker, so that the order survives print and colour blindness. */
const SHADES = ["#fff6dc", "#fedf94", "#fdb455", "#ea7a22", "#b84a0c", "#702a0a"];
const DARK_SHADES = [...SHADES.slice(4), HOLDS_COLOR];
const BLANK = "#c4c9d2";
const INK = "#1c2330";

/** How a map colours and labels a setting. */
interface Colouring {
  legend: LegendEntry[];
  colorOf(setting: Setting): string;
  textOf(setting: Setting): string;
}

interface Layout {
  down: Axis;
  across: Axis;
  /** Each with its settings row by row. */
  panels: { title: string; settings: Setting[] }[];
}

/** The last two axes make a map, and there is one for each variant and value of the others. One axis makes a row a variant. */
function layoutOf({ axes, variants }: SweepSummary, settings: Setting[]): Layout {
  const across = axes[axes.length - 1];
  const down = axes.at(-2) ?? { path: "", values: variants };
  const size = down.values.length * across.values.length;
  const panels = Array.from({ length: settings.length / size }, (_, at) => {
    const { variant, values } = settings[at * size];
    const fixed = Object.fromEntries(axes.slice(0, -2).map(({ path }) => [path, values[path]]));
    const title = [variants.length > 1 && axes.length > 1 ? variant : "", settingText(fixed)]
      .filter(Boolean)
      .join(", ");
    return { title, settings: settings.slice(at * size, (at + 1) * size) };
  });
  return { down, across, panels };
}

/** Neighbours of one colour become one rectangle, which keeps a map of thousands of cells small. */
function stripsOf(
  cells: { x: number; y: number; color: string }[],
): { x1: number; x2: number; y1: number; y2: number; color: string }[] {
  const strips: ReturnType<typeof stripsOf> = [];
  for (const { x, y, color } of cells) {
    const last = strips.at(-1);
    if (last && x > 0 && last.color === color) last.x2++;
    else strips.push({ x1: x - 0.5, x2: x + 0.5, y1: y - 0.5, y2: y + 0.5, color });
  }
  return strips;
}

/** The sides of cells that hold and have no neighbour there that does. */
function outlineOf(settings: Setting[], columns: number): { x1: number; y1: number; x2: number; y2: number }[] {
  const holds = (x: number, y: number): boolean => x >= 0 && x < columns && settings[y * columns + x]?.holds === true;
  return settings.flatMap((_, at) => {
    const [x, y] = [at % columns, Math.floor(at / columns)];
    if (!holds(x, y)) return [];
    return [-0.5, 0.5].flatMap((side) => [
      ...(holds(x + 2 * side, y) ? [] : [{ x1: x + side, x2: x + side, y1: y - 0.5, y2: y + 0.5 }]),
      ...(holds(x, y + 2 * side) ? [] : [{ x1: x - 0.5, x2: x + 0.5, y1: y + side, y2: y + side }]),
    ]);
  });
}

function panelPlot(
  summary: SweepSummary,
  { down, across }: Layout,
  panel: Layout["panels"][number],
  colouring: Colouring,
  width: number,
): PlotOptions {
  const [columns, rows] = [across.values.length, down.values.length];
  const cells = panel.settings.map((setting, at) => ({
    setting,
    x: at % columns,
    y: Math.floor(at / columns),
    color: colouring.colorOf(setting),
  }));
  const labelWidth = down.values.reduce<number>(
    (most, value) => Math.max(most, textWidth(valueText(value), FONT_SIZE)),
    0,
  );
  const margins = {
    marginLeft: Math.min(130, labelWidth) + 18,
    marginRight: 16,
    marginTop: down.path ? 22 : 6,
    marginBottom: 42,
  };
  if (panel.title) margins.marginTop += 18;
  const room = { across: width - margins.marginLeft - margins.marginRight, down: Math.min(30 * rows, 420) };
  const fits =
    room.down / rows >= 15 &&
    cells.every(({ setting }) => textWidth(colouring.textOf(setting), 10) + 4 <= room.across / columns);
  const corners = { x1: "x1", x2: "x2", y1: "y1", y2: "y2" };
  const caption = { frameAnchor: "top-left", dx: -margins.marginLeft + 2 } as const;
  const ink = ({ color }: { color: string }): string => (DARK_SHADES.includes(color) ? "#fff" : INK);
  const best = cells.filter(({ setting }) => isBest(summary, setting));
  return {
    width,
    height: room.down + margins.marginTop + margins.marginBottom,
    ...margins,
    x: {
      domain: [-0.5, columns - 0.5],
      ...indexTicks(across, room.across),
      tickSize: 3,
      label: shorten(across.path, room.across, FONT_SIZE),
      labelAnchor: "center",
      labelArrow: false,
    },
    y: {
      domain: [-0.5, rows - 0.5],
      reverse: !down.path,
      ...indexTicks(down, room.down, true),
      tickSize: 3,
      label: null,
    },
    color: { type: "identity" },
    marks: [
      rect(stripsOf(cells), { ...corners, fill: "color", shapeRendering: "crispEdges" }),
      link(outlineOf(panel.settings, columns), {
        ...corners,
        stroke: HOLDS_COLOR,
        strokeWidth: 3,
        strokeLinecap: "square",
      }),
      fits
        ? text(cells, { x: "x", y: "y", text: ({ setting }) => colouring.textOf(setting), fill: ink, fontSize: 10 })
        : null,
      fits
        ? rect(stripsOf(best), { ...corners, fill: "none", stroke: ink, strokeWidth: 2, inset: 4 })
        : dot(best, { x: "x", y: "y", stroke: ink, r: 5 }),
      text([shorten(down.path, width - 20, FONT_SIZE)], { ...caption, dy: -17 }),
      text([shorten(panel.title, width - 40, 13)], { ...caption, dy: -36, fontSize: 12, fontWeight: "bold" }),
    ],
  };
}

function mapChart(
  summary: SweepSummary,
  settings: Setting[],
  colouring: Colouring,
  title: string,
  meaning: string,
): string {
  const layout = layoutOf(summary, settings);
  const hasBest = (panel: Layout["panels"][number]): boolean => panel.settings.some((one) => isBest(summary, one));
  const panels = layout.panels.filter((panel, at) => at < PANELS_MAX || hasBest(panel));
  const perRow = panels.length > 1 && layout.across.values.length <= 7 ? 2 : 1;
  const plots = panels.map((panel) => panelPlot(summary, layout, panel, colouring, PLOT_WIDTH / perRow));
  const key = [
    `${meaning}; ${scopeOf(summary)}.`,
    summary.best && "The best setting is framed.",
    panels.length < layout.panels.length &&
      `${panels.length} of ${layout.panels.length} maps are shown; sweep.csv has the rest.`,
  ];
  return chartSvg({
    title,
    subtitle: key.filter(Boolean).join(" ") + sourceOf({ summary }),
    legend: colouring.legend,
    plots: Array.from({ length: Math.ceil(plots.length / perRow) }, (_, row) =>
      plots.slice(row * perRow, (row + 1) * perRow),
    ),
  });
}

export function regionChart(summary: SweepSummary, settings: Setting[]): string {
  // Paler than the colour that holds, so that the two also differ in grey.
  const failing = "#f2c3a0";
  const colouring: Colouring = {
    legend: [
      { label: "every objective holds", color: HOLDS_COLOR },
      { label: "an objective breaks", color: failing },
    ],
    colorOf: ({ holds }) => (holds === null ? BLANK : holds ? HOLDS_COLOR : failing),
    textOf: ({ holds }) => markOf(holds),
  };
  return mapChart(
    summary,
    settings,
    colouring,
    "Where the objectives hold",
    "A setting holds only if every run of every case does",
  );
}

/** Round values between `low` and `high` that part them into at most as many classes as there are shades. */
function boundsOf(low: number, high: number, { unit, higherIsBetter }: Measure): number[] {
  // Even classes would give 81% and 99.99% one colour.
  const nines = [0.5, 0.9, 0.99, 0.999, 0.9999].filter((share) => share > low && share < high);
  if (unit === "share" && higherIsBetter && nines.length > 2) return nines;
  if (unit === "ms" && isWide({ low, high })) {
    const at = (step: number): number => Number((low * (high / low) ** (step / SHADES.length)).toPrecision(1));
    return [...new Set(SHADES.slice(1).map((_, step) => at(step + 1)))];
  }
  const inside = (count: number): number[] => ticks(low, high, count).filter((tick) => tick > low && tick < high);
  return [6, 5, 4, 3].map(inside).find((bounds) => bounds.length < SHADES.length) ?? [];
}

export function heatMap(summary: SweepSummary, settings: Setting[], measure: Measure): string {
  const means = new Map(settings.map((setting) => [setting, measure.of(setting).mean]));
  const known = [...means.values()].filter((mean) => mean !== null).sort((a, b) => a - b);
  const ends =
    known.length === 0
      ? []
      : [known[0], ...boundsOf(known[0], known[known.length - 1], measure), known[known.length - 1]];
  const bounds = ends.slice(1, -1);
  const shadeOf = (band: number): string => {
    const badness = measure.higherIsBetter ? bounds.length - band : band;
    return SHADES[Math.round((badness * (SHADES.length - 1)) / Math.max(1, bounds.length))];
  };
  const show = (value: number | null | undefined): string => formatValue(value, measure.unit);
  const legend: LegendEntry[] = ends
    .slice(1)
    .map((end, band) => ({ label: [...new Set([show(ends[band]), show(end)])].join(" to "), color: shadeOf(band) }));
  if (known.length < settings.length) legend.push({ label: "no value", color: BLANK });
  if (settings.some(({ holds }) => holds))
    legend.push({ label: "the objectives hold inside", color: HOLDS_COLOR, shape: "line" });
  const colouring: Colouring = {
    legend,
    colorOf(setting): string {
      const mean = means.get(setting) ?? null;
      return mean === null ? BLANK : shadeOf(bisectRight(bounds, mean));
    },
    textOf: (setting) => show(means.get(setting)),
  };
  return mapChart(summary, settings, colouring, measure.name, measure.meaning);
}
