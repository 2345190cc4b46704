import { greatest, range } from "d3-array";
import { INSTANCES_WITH_SERIES, instanceSubject } from "../../../sim/metrics/catalog.js";
import type { Evidence, Observation } from "../evidence.js";
import { FULL } from "../saturations.js";
import type { Span } from "../timeline.js";
import { meanwhile, percent, tryNext } from "../words.js";

const ROOM_BELOW = 0.8;
const EJECTED_LEAST = 0.5;
const LEAST_S = 20;

/** A sound instance that is full while its service has room, which the service's average hides. */
export function unevenLoad(evidence: Evidence): Observation[] {
  const { timeline } = evidence;
  return Object.entries(evidence.scenario.services).flatMap(([name, { proxy }]) => {
    if (!evidence.harm(name, timeline.counted)) return [];
    const count = Math.min(evidence.result.worst_run.instances[name]?.length ?? 0, INSTANCES_WITH_SERIES);
    const hot = range(count).flatMap((index) =>
      ["cpu", "busy"].flatMap((metric) => {
        const instance = instanceSubject(name, index);
        const isHot = (span: Span): boolean =>
          timeline.mean(`${instance}.${metric}`, span) >= FULL && timeline.mean(`${name}.${metric}`, span) < ROOM_BELOW;
        // What queued up during a fault keeps an instance full for a while, through no fault of the balancer.
        const wasImpaired = (span: Span): boolean => timeline.sum(`${instance}.impaired`, { from: 0, to: span.to }) > 0;
        const span = timeline.longest(isHot, LEAST_S);
        // No balancer can give work to the idle instances that a check keeps out of rotation.
        const hasEjected = (span: Span): boolean =>
          timeline.mean(`${name}.ejected`, span) - timeline.mean(`${name}.down`, span) >= EJECTED_LEAST;
        const harm = span && !wasImpaired(span) && !hasEjected(span) && evidence.harm(name, span);
        return span && harm ? [{ index, metric, span, harm }] : [];
      }),
    );
    const worst = greatest(hot, ({ span }) => timeline.lengthS(span));
    if (!worst) return [];
    const { index, metric, span, harm } = worst;
    const others = new Set(hot.map((one) => one.index)).size - 1;
    const seen = evidence.sentence(
      `the ${metric === "cpu" ? "cores" : "workers"} of instance ${index} of "${name}" were full ${evidence.during(span)}, ` +
        `while the service stood at ${percent(timeline.mean(`${name}.${metric}`, span))}` +
        (others > 0 ? `, and ${others} more had such a spell` : ""),
    );
    const next = tryNext(proxy.balance === "least_conn" ? "`max_conns` with a proxy `queue`" : "`balance: least_conn`");
    return [{ weight: timeline.lengthS(span), message: `${seen}${meanwhile(harm)} ${next}` }];
  });
}
