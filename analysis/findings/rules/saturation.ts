import { least } from "d3-array";
import { targetOf } from "../../../sim/scenario/graph.js";
import { formatNumber } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import { calleesOf, resourceOf, type Saturation, saturationsOf } from "../saturations.js";
import { tryNext } from "../words.js";

/** The first resource to run out, and the next service that followed. */
export function saturation(evidence: Evidence): Observation[] {
  const { timeline, scenario } = evidence;
  const all = Object.keys(scenario.services).flatMap((service) => saturationsOf(evidence, service));
  // In a tie cores come before workers, and a service before its callers: the latter fill by waiting for the former.
  const waits = (one: Saturation): boolean =>
    one.metric === "busy" &&
    all.some((other) => other.span.from === one.span.from && calleesOf(evidence, one.service).includes(other.service));
  const first = least(all, (one) => one.span.from + (waits(one) ? 0.5 : 0));
  if (!first) return [];
  const { service, metric, span } = first;
  const second = least(
    all.filter((other) => other.service !== service),
    (other) => other.span.from,
  );
  const queued = timeline.max(`${service}.queue_max`, span);
  const seen = evidence.sentence(
    `${resourceOf(first)} were the first to saturate: ${Math.round(100 * timeline.mean(`${service}.${metric}`, span))}% ` +
      `in use ${evidence.during(span)}${queued > 0 ? `, with up to ${formatNumber(queued)} requests waiting on one instance` : ""}`,
  );
  const then = second ? ` Next were ${resourceOf(second)}, at ${evidence.moment(second.span.from)}.` : "";
  return [{ weight: 1, message: `${seen}${then} ${remedy(evidence, first)}` }];
}

function remedy(evidence: Evidence, { service, metric, span }: Saturation): string {
  const { proxy, rate_limit, shed } = evidence.scenario.services[service];
  const limit = !(proxy.rate_limit || rate_limit || shed) && "a `rate_limit` that refuses the excess";
  const isConsumer = Object.values(evidence.scenario.queues).some(
    ({ consumer }) => targetOf(evidence.scenario, consumer).name === service,
  );
  if (isConsumer) return tryNext("more consumers", "adding them sooner");
  if (metric === "cpu" || evidence.timeline.mean(`${service}.cpu`, span) >= 0.8)
    return tryNext("more instances", limit);
  const waitsOnCalls = calleesOf(evidence, service).length > 0;
  return tryNext(
    "more `workers`",
    "more instances",
    waitsOnCalls ? "a shorter `timeout` on the calls that hold them" : limit,
  );
}
