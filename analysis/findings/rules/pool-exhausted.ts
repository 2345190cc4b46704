import type { PoolConfig } from "../../../sim/scenario/schema/service.js";
import { formatMs, formatNumber } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { tryNext } from "../words.js";

const TIMEOUT_SHARE_LEAST = 0.01;
const TIMEOUTS_LEAST = 5;
const WAIT_LEAST_MS = 250;
const UNJUDGED_WAIT_LEAST_MS = 1000;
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
    const failing = timeline.longest(timesOut, LEAST_S);
    const ranDry = `the pool "${policy.pool}" of "${service}" (${pool.size} an instance) ran dry`;
    if (failing && timeoutsIn(failing) >= TIMEOUTS_LEAST) {
      const seen = evidence.sentence(
        `${ranDry} ${evidence.during(failing)}: ${formatNumber(timeoutsIn(failing))} calls failed after waiting ${formatMs(pool.timeout)} for a connection`,
      );
      return [{ weight: timeoutsIn(failing), message: `${seen} ${remedy(evidence, service, pool, failing)}` }];
    }
    // A pool's timeout is often longer than its callers' patience, and then the wait is all there is to see.
    const waitMs = evidence.value(`${name}.pool_wait_p99_ms`);
    if (!(waitMs >= WAIT_LEAST_MS && waitMs >= evidence.value(`${name}.p99_ms`) / 2)) return [];
    const slow = timeline.longest((span) => timeline.mean(`${name}.mean_ms`, span) >= waitMs / 4, LEAST_S);
    const isUnjudged = scenario.slo.length === 0 && waitMs >= UNJUDGED_WAIT_LEAST_MS;
    if (!slow || !(evidence.harm(service, slow) || evidence.breaksObjective || isUnjudged)) return [];
    const seen = evidence.sentence(
      `${ranDry}: the p99 wait for a connection was ${formatMs(waitMs)}, and "${name}" was slowest ${evidence.during(slow)}`,
    );
    return [{ weight: 0, message: `${seen} ${remedy(evidence, service, pool, slow)}` }];
  });
}

function remedy(evidence: Evidence, service: string, pool: PoolConfig, span: Span): string {
  const { timeline, scenario } = evidence;
  if (timeline.mean(`${pool.to}.up`, span) < 0.5 * evidence.fleet(pool.to, span))
    return `"${pool.to}" was down for most of that time, so no \`size\` would help. ${tryNext("a `breaker` or a `fallback` on the call")}`;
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
