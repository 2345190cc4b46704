import type { ProxyConfig } from "../../../sim/scenario/schema/proxy.js";
import { formatNumber } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { meanwhile, tryNext } from "../words.js";

const LEAST_S = 20;
/** An `unhealthy` instance also counts as impaired, but it serves as well as any. */
const HARMFUL = ["hang", "pause", "slow", "latency", "errors"];

/** Instances that are down or broken and still in the rotation, while sound ones could have taken their requests. */
export function faultyInRotation(evidence: Evidence): Observation[] {
  const { timeline } = evidence;
  return Object.entries(evidence.scenario.services).flatMap(([name, { proxy }]) => {
    const mean = (state: string, span: Span): number => timeline.mean(`${name}.${state}`, span) || 0;
    const broken = (span: Span): number =>
      mean("impaired", span) > 0 && evidence.eventsIn(span).some((event) => HARMFUL.includes(event.do))
        ? mean("impaired", span)
        : 0;
    const unnoticed = (span: Span): number => mean("down", span) + broken(span) - mean("ejected", span);
    const span = timeline.longest((part) => unnoticed(part) >= 0.75 && mean("up", part) - broken(part) >= 1, LEAST_S);
    const harm = span && evidence.harm(name, span);
    if (!span || !harm) return [];
    const areDown = mean("down", span) >= broken(span);
    const [faulty, all] = [unnoticed(span), evidence.fleet(name, span)].map((count) => formatNumber(Math.round(count)));
    const seen = evidence.sentence(
      `about ${faulty} of the ${all} instances of "${name}" stayed in rotation while ${areDown ? "down" : "under a fault"}, ${evidence.during(span)}`,
    );
    const next = areDown ? remedyForDown(proxy) : remedyForBroken(proxy);
    return [{ weight: harm.failedShare * timeline.lengthS(span), message: `${seen}${meanwhile(harm)} ${next}` }];
  });
}

function remedyForDown(proxy: ProxyConfig): string {
  return tryNext(
    proxy.health_check ? "a shorter `health_check` interval and timeout" : "a `proxy.health_check`",
    proxy.next_upstream ? "a shorter `connect_timeout`" : "`next_upstream` with a short `connect_timeout`",
  );
}

/** Probes miss an instance that is only slow or only fails real requests; checks on the requests themselves do not. */
function remedyForBroken(proxy: ProxyConfig): string {
  return tryNext(
    proxy.max_fails
      ? "a `proxy.timeout` below the caller's, with the failing status in `next_upstream.on`"
      : "passive checks (`max_fails`) with a `proxy.timeout` below the caller's",
    proxy.outlier ? "a higher `max_ejection_percent`" : "`outlier` detection",
  );
}
