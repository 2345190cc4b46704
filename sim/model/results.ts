import { alertSubject, METRICS, type Metric } from "../metrics/catalog.js";
import { orNull, timelinessIn, valuesIn } from "../metrics/figures.js";
import { Meter } from "../metrics/meter.js";
import type { RunResult, RunTimeline } from "../metrics/run-result.js";
import { seriesOf } from "../metrics/series.js";
import { meets } from "../scenario/objectives.js";
import type { Account } from "./books.js";
import type { World } from "./world.js";

/** By kind of subject, in the catalog's order. A zone has an instance's. */
const LISTED = new Map<string, Metric[]>(
  (["caller", "service", "instance", "queue"] as const).map((subject) => [
    subject,
    METRICS.filter(({ of }) => of.includes(subject)),
  ]),
);

function listedFor({ of }: Account): Metric[] {
  return LISTED.get(of === "zone" ? "instance" : of) ?? [];
}

/** Reads a finished run. */
export function resultOf(world: World): RunResult {
  const metrics = metricsOf(world);
  return {
    seed: world.run.seed,
    metrics,
    objectives: objectivesOf(world, metrics),
    events: world.events.spans.filter(({ from_s }) => from_s * 1000 < world.run.scenario.duration),
    timeline: world.run.books.keepsSeries ? timelineOf(world) : null,
  };
}

function metricsOf(world: World): RunResult["metrics"] {
  const { books, scenario, queues } = world.run;
  const counted = books.slices.between(scenario.warmup, scenario.duration);
  const metrics: RunResult["metrics"] = {};
  for (const [subject, account] of books.accounts) {
    if (account.of === "zone") continue;
    const values: Map<string, number | null> = valuesIn(account.figures, books.slices, counted);
    if (account.figures instanceof Meter) {
      const { recovered, recoveryS } = recoveryOf(world, account.figures);
      values.set("recovered", recovered).set("recovery_s", recoveryS);
    }
    if (account.of === "queue") values.set("drain_s", queues.get(subject)?.drainWatch.drainS ?? null);
    for (const { name, only } of listedFor(account)) {
      if (only !== "series") metrics[`${subject}.${name}`] = orNull(values.get(name) ?? Number.NaN);
    }
  }
  const hurtMs =
    world.alerts.size === 0
      ? Infinity
      : Math.min(...world.clients.map(({ meter }) => meter.log?.firstHurtMs(scenario.warmup) ?? Infinity));
  for (const [name, { firedMs }] of world.alerts) {
    const subject = alertSubject(name);
    metrics[`${subject}.fired`] = Number(firedMs !== null);
    metrics[`${subject}.fired_s`] = firedMs === null ? null : firedMs / 1000;
    metrics[`${subject}.lead_s`] = firedMs === null || hurtMs === Infinity ? null : (hurtMs - firedMs) / 1000;
  }
  return metrics;
}

function recoveryOf({ events, run }: World, meter: Meter): { recovered: number | null; recoveryS: number | null } {
  const { warmup, duration } = run.scenario;
  const faults = events.spans.filter(({ fault, from_s }) => fault && from_s * 1000 < duration);
  const endsS = faults.flatMap(({ to_s }) => to_s ?? []);
  if (meter.log === null || endsS.length === 0) return { recovered: null, recoveryS: null };
  return meter.log.recovery(warmup, Math.round(faults[0].from_s * 1000), Math.round(Math.max(...endsS) * 1000));
}

function objectivesOf({ run, bounds }: World, metrics: RunResult["metrics"]): RunResult["objectives"] {
  const { slices, accounts } = run.books;
  return run.scenario.slo.map((rule, index) => {
    const figures = accounts.get(rule.subject)?.figures;
    const range = slices.between(rule.window.fromMs, rule.window.toMs);
    const bound = bounds[index];
    if (figures && bound) return timelinessIn(figures, rule.metric, bound, range);
    const value =
      figures && rule.during
        ? orNull(valuesIn(figures, slices, range).get(rule.metric) ?? Number.NaN)
        : (metrics[`${rule.subject}.${rule.metric}`] ?? null);
    return { value, holds: meets(value, rule) };
  });
}

function timelineOf({ run }: World): RunTimeline {
  const { books, services, scenario } = run;
  const { slices } = books;
  const series: RunTimeline["series"] = {};
  for (const [subject, account] of books.accounts) {
    if (!account.ledger.hasSeries) continue;
    const names = listedFor(account).flatMap(({ name, only }) => (only === "run" ? [] : [name]));
    for (const [name, values] of seriesOf(account.figures, slices, names)) series[`${subject}.${name}`] = values;
  }
  const instances = [...services].map(([name, { slots, config }]) => [
    name,
    slots.all.map(({ zone, group }) => ({
      zone: scenario.zones[zone] ?? null,
      group: config.groups[group].name ?? null,
    })),
  ]);
  return {
    time_s: slices.buckets.map(({ from }) => slices.edgesMs[from] / 1000),
    series,
    instances: Object.fromEntries(instances),
  };
}
