import { formatNumber } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { meanwhile, tryNext } from "../words.js";

const LEAST_S = 20;

/** Instances that are down and still in the rotation, while others could have taken their requests. */
export function deadInRotation(evidence: Evidence): Observation[] {
  const { timeline } = evidence;
  return Object.entries(evidence.scenario.services).flatMap(([name, service]) => {
    const unnoticed = (span: Span): number =>
      timeline.mean(`${name}.down`, span) - (timeline.mean(`${name}.ejected`, span) || 0);
    const span = timeline.longest((part) => unnoticed(part) >= 0.75 && timeline.mean(`${name}.up`, part) >= 1, LEAST_S);
    const harm = span && evidence.harm(name, span);
    if (!span || !harm) return [];
    const seen = evidence.inWorstRun(
      `about ${formatNumber(Math.round(unnoticed(span)))} of the ${formatNumber(Math.round(evidence.fleet(name, span)))} ` +
        `instances of "${name}" stayed in rotation while down, ${evidence.during(span)}.`,
    );
    const { proxy } = service;
    const next = tryNext(
      proxy.health_check ? "a shorter `health_check` interval and timeout" : "a `proxy.health_check`",
      proxy.next_upstream ? "a shorter `connect_timeout`" : "`next_upstream` with a short `connect_timeout`",
    );
    return [{ weight: harm.failedShare * timeline.lengthS(span), message: `${seen}${meanwhile(harm)} ${next}` }];
  });
}
