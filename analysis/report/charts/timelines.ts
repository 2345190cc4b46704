import type { PlotOptions } from "@observablehq/plot";
import { formatMoment, formatShare } from "../format.js";
import { Buckets } from "../timeline/buckets.js";
import { type Panel, scaleFor, timeGrid } from "../timeline/plot.js";
import {
  ageTrack,
  depthTrack,
  fleetTrack,
  latencyTrack,
  outcomeTrack,
  saturationTrack,
  type Track,
  varies,
} from "../timeline/tracks.js";
import {
  clientsByWeight,
  durationOfS,
  type Entry,
  eventsOf,
  meanOf,
  namesIn,
  overRuns,
  servicesByStress,
  type View,
} from "../view.js";
import { type Chart, type LegendEntry, PLOT_WIDTH } from "./frame.js";
import { FAULT_COLOR, FAULT_OPACITY } from "./palette.js";
import { omissionOf, shownCases, shownVariants, sourceOf } from "./selection.js";

const COLUMNS_MAX = 4;
/** Across the whole chart: about one for every two pixels. */
const STEPS_MAX = 450;

interface Topic {
  title: string;
  measure: string;
  /** The clients, services or queues to draw, the most important first. */
  subjects: string[];
  noun: string;
  casesMax?: number;
  /** One grid for each. */
  tracks: ((buckets: Buckets, subject: string, entry: Entry) => Track)[];
  note?: (entry: Entry, subject: string) => string;
}

export function outcomesChart(view: View): Chart | null {
  return chartOf(view, {
    title: "Successes and drops by cause",
    measure: "Requests per second from all clients, by the time they began and how they ended",
    subjects: [""],
    noun: "",
    tracks: [(buckets, _, { scenario }) => outcomeTrack(buckets, Object.keys(scenario.clients))],
    note: ({ success }) => (view.isOfMessages ? "" : successNote(success.mean)),
  });
}

export function latencyChart(view: View): Chart | null {
  return chartOf(view, {
    title: "Latency percentiles",
    measure:
      "Latency of the requests that succeeded, by the time they began: the highest in each step, and a gap where none did",
    subjects: clientsByWeight(view.entries),
    noun: "client",
    tracks: [(buckets, client) => latencyTrack(buckets, client)],
    note: (entry, client) => successNote(meanOf(entry, `${client}.success_rate`)),
  });
}

export function saturationChart(view: View): Chart | null {
  const isUsed = (service: string): boolean =>
    view.entries.some((entry) => ["busy", "cpu", "memory_max"].some((metric) => meanOf(entry, `${service}.${metric}`)));
  return chartOf(view, {
    title: "Saturation",
    measure: "Share in use of the live instances' workers and cores, and of the memory limit",
    subjects: servicesByStress(view.entries).filter(isUsed),
    noun: "service",
    tracks: [saturationTrack],
    casesMax: 2,
  });
}

/** Only for services whose size changes: faults alone are told better by the chart of each instance. */
export function fleetChart(view: View): Chart | null {
  const isResized = (service: string): boolean =>
    view.entries.some(({ scenario, result }) => {
      const isTarget = scenario.events.some(
        (event) => (event.do === "scale" || event.do === "deploy") && (event.service ?? service) === service,
      );
      if (!isTarget && !scenario.services[service]?.autoscale) return false;
      return varies(fleetTrack(new Buckets(result.series, scenario, STEPS_MAX), service));
    });
  return chartOf(view, {
    title: "Instances over time",
    measure: "Number of instances by state",
    subjects: servicesByStress(view.entries).filter(isResized),
    noun: "service",
    tracks: [fleetTrack],
  });
}

export function queuesChart(view: View): Chart | null {
  return chartOf(view, {
    title: "Queue depth and age",
    measure: "Messages waiting (above) and the age of the oldest (below)",
    subjects: namesIn(view.entries, "queues"),
    noun: "queue",
    tracks: [depthTrack, ageTrack],
  });
}

function successNote(rate: number | null): string {
  return rate === null ? "" : `${formatShare(rate)} ok`;
}

/** A row for each variant, and a column for each case and subject. A single row or column is folded to fill the width. */
function chartOf(view: View, topic: Topic): Chart | null {
  const hasSubject = ({ scenario }: Entry): boolean =>
    topic.noun !== "queue" || Object.keys(scenario.queues).length > 0;
  const variants = shownVariants(view).filter((variant) =>
    view.entries.some((entry) => entry.result.variant === variant && hasSubject(entry)),
  );
  const subjects = topic.subjects.slice(0, variants.length > 1 ? (view.cases.length > 1 ? 2 : 3) : 6);
  const room = variants.length > 1 ? COLUMNS_MAX : 12;
  const cases = shownCases(view, Math.min(topic.casesMax ?? room, Math.floor(room / Math.max(1, subjects.length))));
  const across = cases.flatMap((inCase) => subjects.map((subject) => ({ inCase, subject })));
  const slots = variants.flatMap((variant) =>
    across.map((place) => ({ ...place, entry: view.at(variant, place.inCase) })),
  );
  const isMatrix = variants.length > 1 && across.length > 1;
  const columns = isMatrix ? across.length : slots.length === 4 ? 2 : Math.min(3, slots.length);
  const titleOf = ({ inCase, subject }: (typeof across)[number]): string =>
    joined(cases.length > 1 && `Case ${inCase}`, subjects.length > 1 && subject);
  const grids = topic.tracks.map((trackOf) =>
    slots.flatMap(({ entry, subject, inCase }, at): Panel[] => {
      if (!entry) return [];
      const buckets = new Buckets(entry.result.series, entry.scenario, STEPS_MAX / columns);
      const name = joined(view.variants.length > 1 && entry.result.variant, !isMatrix && titleOf({ inCase, subject }));
      return [
        {
          track: trackOf(buckets, subject, entry),
          stepS: buckets.stepS,
          durationS: buckets.durationS,
          events: eventsOf(entry),
          column: at % columns,
          row: Math.floor(at / columns),
          heading: name + (entry.result.collapsed_runs.length > 0 ? " *" : ""),
          note: topic.note?.(entry, subject),
        },
      ];
    }),
  );
  const panels = grids.flat();
  if (panels.every(({ track }) => track.traces.length === 0)) return null;
  const rows = Math.ceil(slots.length / columns) * grids.length;
  const panelHeight = rows === 1 ? 190 : rows === 2 ? 120 : 76;
  const durationS = durationOfS(slots.flatMap(({ entry }) => entry ?? []));
  const plots = grids.map((grid): PlotOptions => {
    const y = scaleFor(
      grid.map(({ track }) => track),
      rows > 2 ? 3 : 4,
    );
    return timeGrid(grid, {
      width: PLOT_WIDTH,
      panelHeight,
      durationS,
      y,
      columnTitles: isMatrix ? across.map(titleOf) : [],
    });
  });
  const about = [
    subjects.length === 1 && subjects[0],
    cases.length === 1 && view.cases.length > 1 && `case ${cases[0]}`,
  ].filter(Boolean);
  const omission = omissionOf([
    [variants.length, view.variants.length, "variant"],
    [cases.length, view.cases.length, "case"],
    [subjects.length, topic.subjects.length, topic.noun],
  ]);
  const steps = `in steps of ${formatMoment(panels[0].stepS)}${plots[0].y?.type === "log" ? ", on a log scale" : ""}`;
  return {
    title: about.length > 0 ? `${topic.title}: ${about.join(", ")}` : topic.title,
    subtitle: `${topic.measure}; ${overRuns(view)}, ${steps}.${collapseNote(slots)}${omission}${sourceOf(view)}`,
    legend: legendOf(panels),
    plots,
  };
}

function joined(...names: (string | false)[]): string {
  return names.filter(Boolean).join(" · ");
}

function collapseNote(slots: { entry?: Entry }[]): string {
  const collapsed = slots.some(({ entry }) => entry && entry.result.collapsed_runs.length > 0);
  return collapsed ? " Where marked *, some runs collapsed, which the mean hides." : "";
}

function legendOf(panels: Panel[]): LegendEntry[] {
  const entries = new Map<string, LegendEntry>();
  for (const { track } of panels) {
    for (const { label, color, dashed } of track.traces.toReversed()) {
      entries.set(label, { label, color, shape: dashed ? "dashed" : track.stacked ? "box" : "line" });
    }
  }
  const hasFault = panels.some(({ events }) => events.some(({ fault, from_s, to_s }) => fault && from_s !== to_s));
  return [...entries.values(), ...(hasFault ? [{ label: "fault", color: FAULT_COLOR, opacity: FAULT_OPACITY }] : [])];
}
