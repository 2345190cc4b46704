import { type RateSegment, ratePerSAt, rateSegmentsOf } from "../../sim/scenario/load.js";
import { withValueAt } from "../../sim/scenario/paths.js";
import type { Scenario, ScenarioEvent } from "../../sim/scenario/scenario.js";
import type { Client } from "../../sim/scenario/schema/client.js";
import { greatest, sum } from "./arithmetic.js";

/** A time in which no setting changes and every figure moves in a straight line. */
export interface Stretch<T> {
  fromMs: number;
  toMs: number;
  /** With the `set` and `deploy` events that have begun by then. */
  scenario: Scenario;
  first: T;
  last: T;
}

/** A traffic file can have thousands of stages. Past this many, neighbours are averaged, though never a peak. */
const STRETCHES_MAX = 100;

export type TimedEvent = ScenarioEvent & { at: number };

/** The events that begin at a known time, in order. When a runbook step begins only a run can tell. */
export function timedEventsOf(scenario: Scenario): TimedEvent[] {
  return scenario.events.filter((event): event is TimedEvent => event.at !== undefined).sort((a, b) => a.at - b.at);
}

export function endOfMs(event: TimedEvent): number {
  return event.at + (("for" in event && event.for) || Infinity);
}

/** The scenario as it stands at one moment. A rolling update is taken to be over at once. */
function scenarioAt(scenario: Scenario, atMs: number): Scenario {
  const inForce = (state: Scenario): TimedEvent[] =>
    timedEventsOf(state).filter((event) => event.at <= atMs && atMs < endOfMs(event));
  let state = scenario;
  for (const { path, value } of inForce(scenario).flatMap((event) => event.changes))
    state = withValueAt(state, path, value);
  for (const event of inForce(state)) {
    if (event.do !== "deploy") continue;
    for (const [group, config] of event.configs.entries())
      state = withValueAt(state, ["services", event.service as string, "groups", group, "config"], config);
  }
  return state;
}

function boundsWithin(fromMs: number, toMs: number, timesMs: number[]): number[] {
  return [...new Set([fromMs, toMs, ...timesMs.filter((ms) => fromMs < ms && ms < toMs)])].sort((a, b) => a - b);
}

/** A closed client's users stand in for its rate. */
function levelSegmentsOf(client: Client, load: number): RateSegment[] {
  return rateSegmentsOf(client.users === undefined ? client : { ...client, rate: [{ rate: client.users }] }, load);
}

/** The run from 0 to `duration`, with each client's rate or users. */
export function stretchesOf(scenario: Scenario): Stretch<number[]>[] {
  const changes = timedEventsOf(scenario).filter((event) => event.do === "set" || event.do === "deploy");
  const changesMs = changes.flatMap((event) => [event.at, endOfMs(event)]);
  const bounds = boundsWithin(0, scenario.duration, [scenario.warmup, ...changesMs]);
  return bounds
    .slice(1)
    .flatMap((toMs, index) => thinned(stretchesWithin(scenarioAt(scenario, bounds[index]), bounds[index], toMs)));
}

function stretchesWithin(scenario: Scenario, startMs: number, endMs: number): Stretch<number[]>[] {
  const segments = Object.values(scenario.clients).map((client) => levelSegmentsOf(client, scenario.load));
  const bounds = boundsWithin(
    startMs,
    endMs,
    segments.flat().flatMap(({ fromMs, toMs }) => [fromMs, toMs]),
  );
  const cursors = segments.map(() => 0);
  return bounds.slice(1).map((toMs, index) => {
    const fromMs = bounds[index];
    const current = segments.map((own, client): RateSegment | undefined => {
      while (own[cursors[client]]?.toMs <= fromMs) cursors[client]++;
      return own[cursors[client]]?.fromMs <= fromMs ? own[cursors[client]] : undefined;
    });
    const levelsAt = (atMs: number): number[] => current.map((segment) => (segment ? ratePerSAt(segment, atMs) : 0));
    return { fromMs, toMs, scenario, first: levelsAt(fromMs), last: levelsAt(toMs) };
  });
}

function thinned(stretches: Stretch<number[]>[]): Stretch<number[]>[] {
  if (stretches.length <= STRETCHES_MAX) return stretches;
  const measures = [sum, ...stretches[0].first.map((_, client) => (levels: number[]) => levels[client])];
  const peaks = measures.map((of) => greatest(stretches, ({ first, last }) => Math.max(of(first), of(last))));
  const width = Math.ceil(stretches.length / STRETCHES_MAX);
  const runs: Stretch<number[]>[][] = [];
  for (const [index, stretch] of stretches.entries()) {
    if (index % width === 0 || peaks.includes(stretch) || peaks.includes(stretches[index - 1])) runs.push([]);
    runs[runs.length - 1].push(stretch);
  }
  return runs.map((run) => {
    if (run.length === 1) return run[0];
    const [{ fromMs }, { toMs }] = [run[0], run[run.length - 1]];
    const levels = run[0].first.map(
      (_, client) =>
        sum(run.map((part) => ((part.first[client] + part.last[client]) / 2) * (part.toMs - part.fromMs))) /
        (toMs - fromMs),
    );
    return { ...run[0], toMs, first: levels, last: levels };
  });
}

/** A figure at `atMs`, on the straight line between its values at the ends of the stretch. */
export function between<T>(stretch: Stretch<T>, atMs: number, figureOf: (end: T) => number): number {
  const [first, last] = [figureOf(stretch.first), figureOf(stretch.last)];
  return first === last ? first : first + ((last - first) * (atMs - stretch.fromMs)) / (stretch.toMs - stretch.fromMs);
}
