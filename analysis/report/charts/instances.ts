import { type PlotOptions, type RenderFunction, text } from "@observablehq/plot";
import { group, mean } from "d3-array";
import { INSTANCES_WITH_SERIES, instanceSubject } from "../../../sim/metrics/catalog.js";
import { Buckets } from "../timeline/buckets.js";
import { type Gauge, gaugeOf, STATE_LABELS, STATES, statesOf } from "../timeline/states.js";
import { durationOfS, type Entry, eventsOf, labelOf, type View } from "../view.js";
import { eventMarks, timeScale } from "./axes.js";
import { type Chart, type LegendEntry, PLOT_WIDTH } from "./frame.js";
import { STATE_COLORS } from "./palette.js";
import { omissionOf, shownCases, shownVariants, sourceOf } from "./selection.js";
import { shorten } from "./text.js";

/** Fifths of the gauge, from ColorBrewer's blues. */
const FILLS = ["#dcebf7", "#b0d2e9", "#6baed6", "#3182bd", "#08458c"];
const STEPS_MAX = 300;
const MARGIN_LEFT = 64;

/** A stretch of one colour in an instance's row. */
interface Bar {
  color: string;
  fromS: number;
  toS: number;
  y: number;
  /** Covers only the lower part of the row, so that what is under it still shows. */
  thin?: boolean;
}

interface Fleet {
  entry: Entry;
  bars: Bar[];
  zones: { label: string; y: number }[];
  rows: number;
}

/** A row for each instance, grouped by zone, in each variant's worst run: a mean of states is no state. */
export function instancesChart(view: View, service: string): Chart | null {
  const variants = shownVariants(view, 6);
  const cases = shownCases(view, variants.length > 1 ? 2 : 6);
  const candidates = variants.flatMap((variant) => cases.map((name) => view.at(variant, name)));
  const entries = candidates.filter(
    (entry): entry is Entry => (entry?.result.worst_run.instances[service]?.length ?? 0) > 0,
  );
  if (entries.length === 0) return null;
  const columns = Math.min(2, entries.length);
  const buckets = entries.map(
    ({ result, scenario }) => new Buckets(result.worst_run.series, scenario, STEPS_MAX / columns),
  );
  const gauge = gaugeOf(buckets, service);
  const fleets = entries.map((entry, at) => fleetOf(entry, buckets[at], service, gauge));
  const plots = fleets.map((fleet) =>
    fleetPlot(fleet, labelOf(view, fleet.entry), PLOT_WIDTH / columns, durationOfS(entries)),
  );
  const instances = Math.max(...entries.map(({ result }) => result.worst_run.instances[service].length));
  const omission = omissionOf([
    [variants.length, view.variants.length, "variant"],
    [cases.length, view.cases.length, "case"],
    [Math.min(instances, INSTANCES_WITH_SERIES), instances, "instance"],
  ]);
  const run = view.summary.runs > 1 ? `the worst of ${view.summary.runs} runs` : "one run";
  return {
    title: `The instances of ${service}: state and ${gauge.label}`,
    subtitle: `A row for each instance, in ${run}. Blue is an instance that is up, darker with more ${gauge.label}.${omission}${sourceOf(view)}`,
    legend: legendOf(fleets, gauge),
    plots: plots.flatMap((_, at) => (at % columns === 0 ? [plots.slice(at, at + columns)] : [])),
  };
}

function fleetOf(entry: Entry, buckets: Buckets, service: string, gauge: Gauge): Fleet {
  const places = entry.result.worst_run.instances[service].slice(0, INSTANCES_WITH_SERIES);
  const byZone = group(places.keys(), (index) => places[index].zone);
  const fleet: Fleet = { entry, bars: [], zones: [], rows: 0 };
  for (const zone of [...entry.scenario.zones, null]) {
    const indices = byZone.get(zone);
    if (!indices) continue;
    if (fleet.rows > 0) fleet.rows += 0.6;
    const label =
      zone === null ? "no zone" : entry.scenario.zones.length > 1 ? (zone.length > 2 ? zone : `zone ${zone}`) : "";
    fleet.zones.push({ label, y: fleet.rows + (mean(indices.keys()) ?? 0) + 0.5 });
    for (const index of indices)
      fleet.bars.push(...barsOf(buckets, instanceSubject(service, index), gauge, fleet.rows++));
  }
  return fleet;
}

function barsOf(buckets: Buckets, instance: string, gauge: Gauge, y: number): Bar[] {
  const fullness = buckets.read(`${instance}.${gauge.metric}`, gauge.merge);
  const colors = Array.from(statesOf(buckets, instance), (code, step) => {
    const state = STATES[code];
    if (state !== "up") return state === "absent" ? "" : STATE_COLORS[state];
    return FILLS[Math.min(FILLS.length - 1, Math.floor((fullness[step] || 0) * FILLS.length))];
  });
  const ejected = Array.from(buckets.read(`${instance}.ejected`, "mean"), (share) =>
    share >= 0.5 ? STATE_COLORS.ejected : "",
  );
  const bars: Bar[] = [];
  for (const layer of [colors, ejected]) {
    for (const [step, color] of layer.entries()) {
      const toS = Math.min((step + 1) * buckets.stepS, buckets.durationS);
      if (color === "") continue;
      if (color === layer[step - 1]) bars[bars.length - 1].toS = toS;
      else bars.push({ color, fromS: step * buckets.stepS, toS, y, thin: layer === ejected });
    }
  }
  return bars;
}

function fleetPlot(
  { entry, bars, zones, rows }: Fleet,
  heading: string,
  width: number,
  durationS: number,
): PlotOptions {
  const innerWidth = width - MARGIN_LEFT - 18;
  const marginTop = heading ? 38 : 18;
  return {
    width,
    height: Math.round(rows * Math.max(5, Math.min(18, width / 4.5 / rows))) + marginTop + 24,
    marginTop,
    marginBottom: 24,
    marginLeft: MARGIN_LEFT,
    marginRight: 18,
    x: timeScale(durationS, innerWidth),
    y: { axis: null, domain: [rows, 0] },
    marks: [
      ...eventMarks(eventsOf(entry), durationS, innerWidth),
      barPaths(bars),
      text(zones, {
        y: "y",
        frameAnchor: "left",
        textAnchor: "end",
        dx: -6,
        text: ({ label }) => shorten(label, MARGIN_LEFT - 2, 10),
        fontSize: 10,
      }),
      text([shorten(heading, innerWidth, 12)], { frameAnchor: "top-left", dy: -28, fontWeight: "bold" }),
    ],
  };
}

/** One path for each colour: as `rect` marks, the bars would be thousands of elements. */
function barPaths(bars: Bar[]): RenderFunction {
  return (_index, { x, y }, _values, _dimensions, { document }) => {
    const all = document.createElementNS("http://www.w3.org/2000/svg", "g");
    const layers = [...group(bars, ({ color }) => color)].sort(([, a], [, b]) => Number(a[0].thin) - Number(b[0].thin));
    for (const [color, own] of layers) {
      const outlines = own.map(({ fromS, toS, y: row, thin }) => {
        const [left, right, top, bottom] = [x?.(fromS), x?.(toS), y?.(row + (thin ? 0.55 : 0)), y?.(row + 1) - 1].map(
          Math.round,
        );
        return `M${left},${top}H${right}V${bottom}H${left}z`;
      });
      const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
      path.setAttribute("fill", color);
      path.setAttribute("shape-rendering", "crispEdges");
      path.setAttribute("d", outlines.join(""));
      all.append(path);
    }
    return all;
  };
}

function legendOf(fleets: Fleet[], gauge: Gauge): LegendEntry[] {
  const used = new Set(fleets.flatMap(({ bars }) => bars.map(({ color }) => color)));
  const fifths = FILLS.map((color, at) => ({
    color,
    label: `${at === 0 ? `${gauge.label} ` : ""}${at * 20}–${at * 20 + 20}%`,
  }));
  const states = STATES.flatMap((state) =>
    state === "absent" ? [] : [{ label: STATE_LABELS[state], color: STATE_COLORS[state] }],
  );
  const others: LegendEntry[] = [...states, { label: "out of rotation", color: STATE_COLORS.ejected, shape: "line" }];
  return [...fifths, ...others.filter(({ color }) => used.has(color))];
}
