import { greatest, group } from "d3-array";
import type { Evidence, Observation } from "../evidence.js";
import { resourceOf } from "../saturations.js";
import { type Shortage, shortagesOf } from "../scaling.js";
import { percent, tryNext } from "../words.js";

/** Two scrapes and two syncs, at their defaults: by then an autoscaler that is going to act has acted. */
const PATIENCE_S = 60;

/** An autoscaler that cannot help: it is at its maximum, or it watches something that is not running out. */
export function stuckAutoscaler(evidence: Evidence): Observation[] {
  const byService = group(shortagesOf(evidence), ({ service }) => service);
  return [...byService.values()].flatMap((shortages) => {
    const found = shortages.flatMap((shortage) => atMaximum(evidence, shortage) ?? blind(evidence, shortage) ?? []);
    return greatest(found, ({ weight }) => weight) ?? [];
  });
}

function atMaximum(evidence: Evidence, shortage: Shortage): Observation | undefined {
  const { timeline } = evidence;
  const { service, span, autoscale, fleetAt } = shortage;
  const from = timeline.bucketsOf(span).find((bucket) => timeline.at(`${service}.up`, bucket) > autoscale.max - 0.5);
  if (from === undefined || fleetAt(span.to - 1) !== autoscale.max) return undefined;
  const capped = { from, to: span.to };
  if (timeline.lengthS(capped) < PATIENCE_S) return undefined;
  const seen = evidence.sentence(
    `the autoscaler was at its maximum of ${autoscale.max} ${evidence.during(capped)}, and ${resourceOf(shortage)} were still full`,
  );
  const next = tryNext("a higher `autoscale.max`, if what it calls can take more");
  return { weight: timeline.lengthS(capped), message: `${seen} ${next}` };
}

function blind(evidence: Evidence, shortage: Shortage): Observation | undefined {
  const { timeline } = evidence;
  const { service, metric, span, autoscale, askedAt, fleetAt } = shortage;
  const watchesLoad = autoscale.busy !== undefined || autoscale.backlog !== undefined;
  if (metric !== "busy" || watchesLoad || askedAt !== undefined || timeline.lengthS(span) < PATIENCE_S)
    return undefined;
  const [first, last] = [fleetAt(span.from), fleetAt(span.to - 1)];
  const did = last < first ? `shrank it from ${first} instances to ${last}` : "added nothing";
  const seen = evidence.sentence(
    `${resourceOf(shortage)} were full ${evidence.during(span)}, yet the autoscaler ${did}: ` +
      `it does not watch workers, and CPU stood at ${percent(timeline.mean(`${service}.cpu`, span) || 0)}`,
  );
  return { weight: timeline.lengthS(span), message: `${seen} ${tryNext("a target on `autoscale.busy`")}` };
}
