import { bisector, max, min } from "d3-array";
import { meanOf } from "../../../sim/kernel/distribution.js";
import type { EventSpan } from "../../../sim/metrics/run-result.js";
import { type RateSegment, ratePerSAt, rateSegmentsOf } from "../../../sim/scenario/load.js";
import type { Scenario } from "../../../sim/scenario/scenario.js";
import { listed } from "../../lists.js";
import { formatMoment } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { percent, tryNext } from "../words.js";

const COLLAPSED_SHARE = 0.2;
const CALM_SHARE = 0.05;
const OUTLIVES_S = 30;
const SAME_LOAD = 1.05;

interface Trigger {
  label: string;
  fromS: number;
  toS: number;
  restarts: boolean;
}

/** A system that coped with this load before a passing fault or surge, and no longer does after it. */
export function lastingCollapse(evidence: Evidence): Observation[] {
  const { timeline, scenario } = evidence;
  const found = Object.keys(scenario.clients).flatMap((client) =>
    timeline
      .stretches((span) => evidence.failedShare(client, span) >= COLLAPSED_SHARE, OUTLIVES_S)
      .flatMap((collapse) => explain(evidence, client, collapse)),
  );
  // Clients of one system go down together, and one of them can speak for the rest.
  return found.sort((a, b) => b.weight - a.weight).slice(0, 1);
}

function explain(evidence: Evidence, client: string, collapse: Span): Observation[] {
  const { timeline, scenario, events } = evidence;
  const [fromS, toS] = [timeline.timeS(collapse.from), timeline.timeS(collapse.to)];
  // After a change that stays, it is another system, and what happens to it says nothing of this one.
  const changes = events.filter(stays);
  const change = changes.find((event) => event.from_s > fromS && event.from_s < toS);
  const untilS = change?.from_s ?? toS;
  const triggers = triggersOf(evidence, fromS, untilS);
  if (triggers.length === 0) return [];
  const [beganS, overS] = [min(triggers, (one) => one.fromS) ?? 0, max(triggers, (one) => one.toS) ?? 0];
  const calmToS = Math.min(beganS, fromS);
  const calm = timeline.between(calmToS - 30, calmToS);
  const after = timeline.between(Math.max(overS, fromS), untilS);
  const graceS = triggers.some(({ restarts }) => restarts) ? longestStartS(scenario) : 0;
  const loadAt = plannedLoad(scenario);
  const [calmLoads, lastLoads] = [loadAt(timeline.timeS(calm.from)), loadAt(timeline.timeS(after.to - 1))];
  const outlives =
    timeline.lengthS(calm) >= 10 &&
    evidence.failedShare(client, calm) < CALM_SHARE &&
    beganS <= fromS + OUTLIVES_S &&
    !changes.some((event) => event.from_s >= calmToS - 10 && event.from_s <= fromS) &&
    lastLoads.every((load, index) => load <= SAME_LOAD * calmLoads[index]) &&
    timeline.lengthS(after) >= OUTLIVES_S + graceS &&
    evidence.failedShare(client, after) >= COLLAPSED_SHARE;
  if (!outlives) return [];

  const until = change ? `"${change.name}" at ${formatMoment(untilS)}` : evidence.end(after);
  const cause = evidence.commonestCause(client, after);
  const seen = evidence.sentence(
    `${!change && after.to < timeline.counted.to ? "recovery was slow" : "the collapse outlived its trigger"}: ${listed(triggers.map(({ label }) => label))} ended at ${formatMoment(overS)}, ` +
      `yet from then until ${until} ${percent(evidence.failedShare(client, after))} of "${client}" requests failed ` +
      `at a load that was served before, most often with \`${cause}\``,
  );
  const stuck = evidence.runsWith(`${client}.recovered`, (recovered) => recovered === 0);
  const others = evidence.runs > 1 && stuck > 0 ? ` ${stuck} of ${evidence.runs} runs never recovered.` : "";
  return [
    { weight: timeline.sum(`${client}.failed`, after), message: `${seen}${others} ${remedy(evidence, cause, after)}` },
  ];
}

function stays(event: EventSpan): boolean {
  return event.to_s === null || event.do === "deploy";
}

/** The events and the surge of load that passed between shortly before `fromS` and `untilS`. */
function triggersOf({ events, scenario, timeline }: Evidence, fromS: number, untilS: number): Trigger[] {
  const triggers = events
    .filter((event) => !stays(event))
    .map((event) => ({
      label: `"${event.name}"`,
      fromS: event.from_s,
      toS: event.to_s ?? Infinity,
      restarts: ["crash", "blackhole", "scale"].includes(event.do),
    }));
  const loadAt = plannedLoad(scenario);
  const buckets = timeline.bucketsOf(timeline.between(0, untilS));
  const lastLoads = loadAt(timeline.timeS(buckets.length - 1));
  const surging = buckets.map((bucket) =>
    loadAt(timeline.timeS(bucket)).some((load, index) => load > SAME_LOAD * lastLoads[index]),
  );
  const last = surging.lastIndexOf(true);
  if (last >= 0) {
    const first = surging.lastIndexOf(false, last) + 1;
    triggers.push({ label: "the surge", fromS: timeline.timeS(first), toS: timeline.timeS(last + 1), restarts: false });
  }
  return triggers.filter((trigger) => trigger.fromS < untilS && trigger.toS >= fromS - OUTLIVES_S);
}

/** Each client's rate or users at a time, as the scenario has them. What `set` does to them counts as an event. */
function plannedLoad(scenario: Scenario): (atS: number) => number[] {
  const clients = Object.values(scenario.clients).map((client) => ({ client, segments: rateSegmentsOf(client, 1) }));
  return (atS) =>
    clients.map(({ client, segments }) => {
      const atMs = atS * 1000;
      // A traffic file can bring tens of thousands of segments.
      const segment = segments[byEnd.right(segments, atMs)];
      return segment && atMs >= segment.fromMs ? (client.users ?? ratePerSAt(segment, atMs)) : 0;
    });
}

const byEnd = bisector((segment: RateSegment) => segment.toMs);

/** Waiting for an instance to start is part of its crash, and no sign of a collapse. */
function longestStartS({ services }: Scenario): number {
  return (max(Object.values(services), ({ startup }) => (Array.isArray(startup) ? 0 : meanOf(startup))) ?? 0) / 1000;
}

function remedy(evidence: Evidence, cause: string | undefined, after: Span): string {
  const { timeline, scenario, callers } = evidence;
  const anywhere = (metric: string): boolean =>
    Object.keys(scenario.services).some((service) => timeline.sum(`${service}.${metric}`, after) > 0);
  const retrying = callers.some(
    ({ name, policy }) => policy.retry && timeline.ratio(`${name}.attempts`, `${name}.requests`, after) > 1.2,
  );
  return tryNext(
    cause === "breaker_open" && "a shorter `open_for`",
    anywhere("ooms") && "a cap on `workers`",
    retrying && "a `retry.budget`",
    anywhere("wasted") && "a short `queue.limit`",
    "more headroom",
  );
}
