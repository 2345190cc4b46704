import type { PoolConfig } from "../../../sim/scenario/schema/service.js";
import { formatMs, formatNumber } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { tryNext } from "../words.js";

const TIMEOUT_SHARE_LEAST = 0.01;
const TIMEOUTS_LEAST = 5;
const WAIT_LEAST_MS = 250;
const LEAST_S = 10;

/** Calls that fail for want of a connection, or wait so long for one that users suffer. */
export function poolExhausted(evidence: Evidence): Observation[] {
  const { timeline, scenario } = evidence;
  return evidence.callers.flatMap(({ name, service, policy }) => {
    const pool =
      service === null || policy.pool === undefined ? undefined : scenario.services[service].pools?.[policy.pool];
    if (service === null || !pool) return [];
    // The step's count may have its root further down, and the service's may come from another pool.
    const timeoutsIn = (span: Span): number =>
      Math.min(timeline.sum(`${name}.failed.pool_timeout`, span), timeline.sum(`${service}.failed.pool_timeout`, span));
    const timesOut = (span: Span): boolean =>
      timeoutsIn(span) > 0 && timeoutsIn(span) >= TIMEOUT_SHARE_LEAST * timeline.sum(`${name}.requests`, span);
    const waits = (span: Span): boolean => timeline.mean(`${name}.pool_wait_p99_ms`, span) >= WAIT_LEAST_MS;
    const span = timeline.longest((part) => timesOut(part) || waits(part), LEAST_S);
    if (!span) return [];
    const timeouts = timeoutsIn(span);
    const waitMs = timeline.max(`${name}.pool_wait_p99_ms`, span);
    const matters =
      evidence.harm(service, span) || evidence.breaksObjective || (scenario.slo.length === 0 && waitMs >= 1000);
    if (timeouts < TIMEOUTS_LEAST && !matters) return [];
    const effect =
      timeouts >= TIMEOUTS_LEAST
        ? `${formatNumber(timeouts)} calls failed after waiting ${formatMs(pool.timeout)} for a connection`
        : `the p99 wait for a connection reached ${formatMs(waitMs)}`;
    const seen = evidence.inWorstRun(
      `the pool "${policy.pool}" of "${service}" (${pool.size} an instance) ran dry ${evidence.during(span)}: ${effect}.`,
    );
    return [{ weight: timeouts + timeline.lengthS(span), message: `${seen} ${remedy(evidence, service, pool, span)}` }];
  });
}

function remedy(evidence: Evidence, service: string, pool: PoolConfig, span: Span): string {
  const { timeline, scenario } = evidence;
  const allowed = (scenario.services[pool.to].max_connections ?? Infinity) * Math.round(evidence.fleet(pool.to, span));
  if (timeline.max(`${pool.to}.connections_max`, span) >= allowed) {
    const instances = Math.round(evidence.fleet(service, { from: span.to - 1, to: span.to }));
    const fair = Math.floor(allowed / instances);
    const smaller = fair >= 1 && fair < pool.size && `a \`size\` of at most ${fair} for ${instances} instances`;
    const next = tryNext(smaller, "a lower `min_idle`", "a higher `max_connections`");
    return `"${pool.to}" was at its limit of ${formatNumber(allowed)} connections. ${next}`;
  }
  const isFull = ["cpu", "busy"].some((metric) => timeline.mean(`${pool.to}.${metric}`, span) >= 0.9);
  if (isFull)
    return `"${pool.to}" was itself full, so a bigger pool would only move the wait. ${tryNext("more capacity there")}`;
  return tryNext("a bigger `size`", "holding each connection for less time");
}
