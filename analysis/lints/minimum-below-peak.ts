import type { Scenario } from "../../sim/scenario/scenario.js";
import type { AutoscaleConfig } from "../../sim/scenario/schema/kubernetes.js";
import { formatTime } from "../../sim/scenario/units.js";
import { exceeds, greatest, roundUp } from "../capacity/arithmetic.js";
import type { ServiceDemand } from "../capacity/demand.js";
import { scheduledCountOf, settledCountOf, startupMsOf } from "../capacity/fleet.js";
import type { Load } from "../capacity/loads.js";
import { between, type Stretch } from "../capacity/stretches.js";
import { formatNumber, plural } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

/** The HPA keeps its highest recommendation for this long by default. */
const DOWN_WINDOW_MS = 300_000;

function stretchAt(stretches: Stretch<Load>[], atMs: number): Stretch<Load> {
  return stretches.findLast(({ fromMs }) => fromMs <= atMs) ?? stretches[0];
}

function loadAt(stretches: Stretch<Load>[], atMs: number): Load {
  const stretch = stretchAt(stretches, atMs);
  const [perS, need] = [between(stretch, atMs, (load) => load.perS), between(stretch, atMs, (load) => load.need)];
  return { ...stretch.last, perS, need };
}

/** The instances that are serving at `atMs`, if the autoscaler answers a load in full `lagMs` after it. */
function servingAt(
  scenario: Scenario,
  name: string,
  { stretches }: ServiceDemand,
  atMs: number,
  lagMs: number,
): number {
  const scheduledAt = scheduledCountOf(scenario, name);
  const askedAtMs = atMs - startupMsOf(scenario.services[name]);
  const service = stretchAt(stretches, askedAtMs).scenario.services[name];
  const autoscale = service.autoscale as AutoscaleConfig;
  const seenMs = [atMs - lagMs, ...stretches.map(({ toMs }) => toMs - 1)].filter(
    (ms) => ms >= Math.max(0, atMs - lagMs - DOWN_WINDOW_MS) && ms <= atMs - lagMs,
  );
  // Memory and backlog follow no formula: in a quiet time, expect the minimum.
  const byLoad = (ms: number): number =>
    autoscale.memory || autoscale.backlog
      ? roundUp(loadAt(stretches, ms).need)
      : settledCountOf(service, autoscale, loadAt(stretches, ms));
  const stillHeld = atMs < DOWN_WINDOW_MS || scheduledAt(atMs) !== scheduledAt(atMs - DOWN_WINDOW_MS);
  return Math.max(askedAtMs < 0 ? 0 : autoscale.min, stillHeld ? scheduledAt(atMs) : 0, ...seenMs.map(byLoad));
}

export function* minimumBelowPeak({ scenario, demand }: Subject): Iterable<Warning> {
  for (const [name, own] of demand.services) {
    const service = scenario.services[name];
    const { autoscale } = service;
    if (!autoscale || own.yields) continue;
    const lagMs = autoscale.metric_resolution + autoscale.sync_period + startupMsOf(service);
    const moments = own.stretches
      .flatMap(({ fromMs, toMs }) => [fromMs, Math.min(fromMs + lagMs, toMs) - 1, toMs - 1])
      .filter((atMs) => atMs >= scenario.warmup)
      .map((atMs) => ({
        atMs,
        load: loadAt(own.stretches, atMs),
        serving: servingAt(scenario, name, own, atMs, lagMs),
      }))
      .filter(({ load, serving }) => exceeds(load.need, serving) && serving < autoscale.max);
    if (moments.length === 0) continue;
    const { atMs, load, serving } = greatest(moments, (moment) => moment.load.need - moment.serving);
    yield {
      path: ["services", name, "autoscale", "min"],
      message:
        `By ${formatTime(Math.round(atMs / 1000) * 1000)} "${name}" gets ${formatNumber(load.perS)}/s and has about ` +
        `${plural(serving, "instance")}, enough for ${formatNumber(serving * load.capacityPerS)}/s. The autoscaler ` +
        `needs about ${formatTime(lagMs)} to see a rise and start more, and until then requests queue or fail. Raise ` +
        `the minimum, with \`instances\`, to at least ${formatNumber(roundUp(own.peak.need))} before the peak.`,
    };
  }
}
