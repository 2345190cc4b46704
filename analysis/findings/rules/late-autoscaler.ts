import { formatSeconds } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import { resourceOf } from "../saturations.js";
import { shortagesOf } from "../scaling.js";
import { meanwhile, tryNext } from "../words.js";

const LATE_S = 20;

/** An autoscaler that did add instances, well after they were needed. */
export function lateAutoscaler(evidence: Evidence): Observation[] {
  const { timeline } = evidence;
  const told = new Set<string>();
  return shortagesOf(evidence).flatMap((shortage) => {
    const { service, span, askedAt, fleetAt, autoscale } = shortage;
    if (askedAt === undefined || told.has(service)) return [];
    const before = fleetAt(Math.max(0, askedAt - 1));
    const rest = timeline.bucketsOf({ from: askedAt, to: timeline.counted.to });
    const servingAtAsk = Math.min(before, timeline.at(`${service}.up`, Math.max(0, askedAt - 1)));
    const servedAt = rest.find((bucket) => timeline.at(`${service}.up`, bucket) >= servingAtAsk + 0.5);
    const lateS = timeline.lengthS({ from: span.from, to: servedAt ?? timeline.counted.to });
    if (lateS < LATE_S) return [];
    told.add(service);
    const arrival =
      servedAt === undefined
        ? "none was serving by the end"
        : `the first was serving at ${evidence.moment(servedAt)}, ${formatSeconds(lateS)} after it was needed`;
    const seen = evidence.sentence(
      `the autoscaler came late: ${resourceOf(shortage)} were full ${evidence.during(span)}; ` +
        `it asked for more than ${before} at ${evidence.moment(askedAt)}, and ${arrival}`,
    );
    const most = rest.reduce((count, bucket) => Math.max(count, fleetAt(bucket)), autoscale.min);
    const next = tryNext(
      `raising \`autoscale.min\` beforehand (it reached ${most})`,
      "a lower target",
      "a quicker start",
    );
    return [{ weight: lateS, message: `${seen}${meanwhile(shortage.harm)} ${next}` }];
  });
}
