import { plot } from "@observablehq/plot";
import { formatMoment, formatRange, formatValue, plural } from "../format.js";
import type { Offset, TimelineData } from "../page-data/types.js";
import { MARGIN_LEFT, MARGIN_RIGHT, scaleFor, timeGrid } from "../timeline/plot.js";
import { type Trace, type Track, varies } from "../timeline/tracks.js";
import { type Data, type Side, stepAt } from "./data.js";
import { element } from "./dom.js";

interface Shown extends Side {
  timeline: TimelineData;
  tracks: Track[];
}

/** Shows a moment in one panel, or none. */
type Cursor = (atS: number | null) => void;

/** Draws a row for each track and a column for each side. One cursor runs through them all. */
export function showTimelines(root: HTMLElement, data: Data, sides: Side[], worstRun: boolean): void {
  const shown = sides.map((side): Shown => {
    const timeline = (!worstRun && side.cell.mean) || side.cell.worst;
    return { ...side, timeline, tracks: timeline.tracks.map((track) => decoded(data, track, timeline.count)) };
  });
  const grid = element("div", `sides sides-${sides.length}`, ...shown.map((side) => heading(data, side)));
  root.replaceChildren(grid);
  const width = Math.max(280, (grid.firstElementChild as HTMLElement).clientWidth);
  const durationS = Math.max(...shown.map(({ timeline }) => timeline.durationS));
  const cursors: Cursor[] = [];
  const moveTo: Cursor = (atS) => {
    for (const cursor of cursors) cursor(atS);
  };
  for (const title of new Set(shown.flatMap(({ tracks }) => tracks.map((track) => track.title)))) {
    const row = shown.map(({ tracks }) => tracks.find((track) => track.title === title));
    const present = row.filter((track) => track !== undefined);
    const isDull = (track: Track): boolean => track.traces.length === 0 || (track.unit === "count" && !varies(track));
    if (present.every(isDull)) continue;
    const y = scaleFor(present, 3);
    for (const [at, side] of shown.entries()) {
      const track = row[at] ?? { ...present[0], traces: [] };
      const panel = { ...side.timeline, track, events: side.cell.events, column: 0, row: 0 };
      const svg = plot(timeGrid([panel], { width, panelHeight: 104, durationS, y }));
      const { node, cursor, area } = panelOf(side, track, svg, { width, durationS, named: sides.length > 1 });
      follow(area, { width, durationS, stepS: side.timeline.stepS }, moveTo);
      cursors.push(cursor);
      grid.append(node);
    }
  }
  moveTo(null);
}

function decoded(data: Data, track: Track<Offset>, length: number): Track {
  const read = (series: Offset): Float64Array => Float64Array.from({ length }, (_, step) => data.value(series, step));
  const traces = track.traces.map(({ values, band, ...style }): Trace => {
    return { ...style, values: read(values), band: band && [read(band[0]), read(band[1])] };
  });
  return { ...track, traces };
}

function heading({ runs }: Data, { name, cell, timeline }: Shown): HTMLElement {
  const isMean = timeline === cell.mean;
  const what = isMean
    ? `Mean of ${plural(runs, "run")}; bands span the lowest and highest run`
    : runs > 1
      ? `Run ${cell.worstRun + 1} of ${runs}, its worst`
      : "One run";
  const collapse =
    cell.collapsedRuns > 0 &&
    `${cell.collapsedRuns} of ${runs} runs collapsed${isMean ? ", which this mean hides" : ""}.`;
  return element(
    "div",
    "side-heading",
    name && element("h3", "", name),
    element("small", "", `${what}. Steps of ${formatMoment(timeline.stepS)}.`),
    collapse && element("div", "warning", collapse),
    runs > 1 && (!isMean || collapse) && element("pre", "", element("code", "", cell.command)),
  );
}

function panelOf(
  side: Shown,
  track: Track,
  svg: Element,
  { width, durationS, named }: { width: number; durationS: number; named: boolean },
): { node: HTMLElement; area: HTMLElement; cursor: Cursor } {
  const traces = track.traces.toReversed();
  const keys = traces.map(({ label, color, dashed }) => {
    const swatch = element("i", dashed ? "dashed" : track.stacked ? "box" : "");
    swatch.style.color = color;
    return element("span", "", swatch, label);
  });
  const [line, tip] = [element("div", "cursor"), element("div", "tip")];
  const area = element("div", "area", svg, line, tip);
  Object.assign(area, { tabIndex: 0, role: "slider", ariaLabel: `${side.name} ${track.title}`.trim() });
  Object.assign(area, { ariaValueMin: "0", ariaValueMax: String(durationS) });
  const title = element("b", "", named && element("span", "narrow", `${side.name} · `), track.title);
  const legend = element("span", "legend", ...(keys.length > 0 ? keys : ["none"]));
  const cursor: Cursor = (atS) => {
    const step = atS === null ? null : stepAt(side.timeline, atS);
    line.hidden = tip.hidden = step === null;
    if (atS === null || step === null) return;
    const share = (MARGIN_LEFT + (atS / durationS) * (width - MARGIN_LEFT - MARGIN_RIGHT)) / width;
    line.style.left = tip.style.left = `${share * 100}%`;
    tip.classList.toggle("flipped", share > 0.55);
    const moment = formatMoment(step * side.timeline.stepS);
    const readings = traces.flatMap((trace) => readingOf(track, trace, step) ?? []);
    tip.replaceChildren(element("b", "", moment), ...readings.map((text) => element("div", "", text)));
    Object.assign(area, { ariaValueNow: String(atS), ariaValueText: [moment, ...readings].join(", ") });
  };
  return { node: element("figure", "track", element("figcaption", "", title, legend), area), area, cursor };
}

/** Null for a layer that is empty just then, of which there may be a dozen. */
function readingOf({ unit, stacked }: Track, { label, values, band }: Trace, step: number): string | null {
  if (stacked && !(values[step] > 0)) return null;
  const range = band && formatRange({ low: band[0][step], high: band[1][step] }, unit);
  return `${label} ${formatValue(values[step], unit)}${range ? ` (${range})` : ""}`;
}

const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

function follow(area: HTMLElement, axis: { width: number; durationS: number; stepS: number }, moveTo: Cursor): void {
  const { width, durationS, stepS } = axis;
  const go = (atS: number): void => moveTo(Math.max(0, Math.min(durationS, atS)));
  const nowS = (): number => Number(area.ariaValueNow ?? 0);
  for (const type of ["pointermove", "pointerdown"] as const) {
    area.addEventListener(type, ({ clientX }) => {
      const box = area.getBoundingClientRect();
      const x = ((clientX - box.left) / box.width) * width;
      go(((x - MARGIN_LEFT) / (width - MARGIN_LEFT - MARGIN_RIGHT)) * durationS);
    });
  }
  area.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && moveTo(null));
  area.addEventListener("focus", () => go(nowS()));
  area.addEventListener("blur", () => moveTo(null));
  area.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(KEY_STEPS, event.key)) return;
    event.preventDefault();
    go(nowS() + KEY_STEPS[event.key] * stepS * (event.shiftKey ? 10 : 1));
  });
}
