import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { sum } from "d3-array";
import { INSTANCES_WITH_SERIES } from "../../../sim/metrics/catalog.js";
import type { Result } from "../../summary.js";
import { type Html, html } from "../html.js";
import { Buckets } from "../timeline/buckets.js";
import {
  ageTrack,
  attemptTrack,
  depthTrack,
  fleetTrack,
  latencyTrack,
  outcomeTrack,
  saturationTrack,
  successTrack,
  type Track,
  waitingTrack,
} from "../timeline/tracks.js";
import { clientsByWeight, type Entry, eventsOf, namesIn, servicesByStress, type View } from "../view.js";
import { ValuePool } from "./pool.js";
import { replayData, SERIES_PER_INSTANCE } from "./replay.js";
import type { Offset, PageData, TimelineData } from "./types.js";

/** Of each kind, the timelines show this many, the most important first. */
export const SUBJECTS_MAX = 6;
/** About this many values go to the timelines, and as many to the replay: a larger comparison gets coarser steps. */
const VALUES_MAX = 700_000;

type Subjects = Record<"clients" | "services" | "queues", string[]>;

/** The page's data as an element for its script to find, compressed. */
export async function pageData(view: View): Promise<Html> {
  const { entries, variants, cases, summary } = view;
  const subjects: Subjects = {
    clients: clientsByWeight(entries).slice(0, SUBJECTS_MAX),
    services: servicesByStress(entries).slice(0, SUBJECTS_MAX),
    queues: namesIn(entries, "queues").slice(0, SUBJECTS_MAX),
  };
  const tracesPerRun = 4 + 8 * subjects.clients.length + 6 * subjects.services.length + 2 * subjects.queues.length;
  const steps = stepsFor(entries.length * Math.min(2, summary.runs) * tracesPerRun, 1200);
  const fleets = entries.flatMap(({ result }) => Object.values(result.worst_run.instances));
  const frames = stepsFor(
    SERIES_PER_INSTANCE * sum(fleets, ({ length }) => 1 + Math.min(length, INSTANCES_WITH_SERIES)),
    300,
  );
  const pool = new ValuePool();
  const data: PageData = {
    runs: summary.runs,
    variants,
    cases,
    opening: openingOf(view),
    cells: entries.map((entry) => {
      const { result } = entry;
      const timeline = (series: Result["series"], bands: Result["bands"]): TimelineData =>
        timelineData(entry, new Buckets(series, entry.scenario, steps), bands, subjects, pool);
      return {
        variant: variants.indexOf(result.variant),
        case: cases.indexOf(result.case),
        worstRun: result.worst_run.run,
        collapsedRuns: result.collapsed_runs.length,
        command: view.replayCommand(result),
        events: eventsOf(entry),
        mean: summary.runs > 1 ? timeline(result.series, result.bands) : null,
        worst: timeline(result.worst_run.series, {}),
        replay: replayData(entry, frames, pool),
      };
    }),
  };
  const [layout, values] = await Promise.all([packed(JSON.stringify(data)), packed(pool.bytes())]);
  return html`<div id="data" hidden data-layout="${layout}" data-values="${values}"></div>`;
}

function stepsFor(series: number, most: number): number {
  return Math.max(40, Math.min(most, Math.floor(VALUES_MAX / series)));
}

async function packed(content: string | Uint8Array): Promise<string> {
  const bytes = await promisify(gzip)(content, { level: 3 });
  // The header's tenth byte names the operating system, and must not make the same result differ between machines.
  bytes[9] = 255;
  return bytes.toString("base64");
}

/** The baseline beside the best of the others. */
function openingOf({ variants, cases, tellingCases, summary }: View): PageData["opening"] {
  const baseline = variants.indexOf(summary.baseline);
  const rival = variants.findIndex((variant) => variant !== summary.baseline);
  return { case: cases.indexOf(tellingCases[0]), variants: [baseline, rival].filter((at) => at >= 0) };
}

function timelineData(
  entry: Entry,
  buckets: Buckets,
  bands: Result["bands"],
  subjects: Subjects,
  pool: ValuePool,
): TimelineData {
  const { scenario } = entry;
  const [clients, services, queues] = (["clients", "services", "queues"] as const).map((kind) =>
    subjects[kind].filter((name) => Object.hasOwn(scenario[kind], name)),
  );
  const tracks = [
    ...clients.map((client) => successTrack(buckets, client, bands)),
    outcomeTrack(buckets, Object.keys(scenario.clients)),
    ...clients.flatMap((client) => [latencyTrack(buckets, client, bands), attemptTrack(buckets, client)]),
    ...queues.flatMap((queue) => [depthTrack(buckets, queue), ageTrack(buckets, queue)]),
    ...services.flatMap((service) => [saturationTrack, waitingTrack, fleetTrack].map((of) => of(buckets, service))),
  ];
  const stored = (track: Track): Track<Offset> => {
    const add = (values: Float64Array): Offset => pool.add(values, track.unit === "share");
    const traces = track.traces.map(({ values, band, ...style }) => {
      return { ...style, values: add(values), band: band && ([add(band[0]), add(band[1])] as [Offset, Offset]) };
    });
    return { ...track, traces };
  };
  return { stepS: buckets.stepS, durationS: buckets.durationS, count: buckets.count, tracks: tracks.map(stored) };
}
