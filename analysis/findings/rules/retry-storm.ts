import { greatest, groups } from "d3-array";
import { formatNumber } from "../../report/format.js";
import type { Caller, Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { percent, tryNext } from "../words.js";

const FACTOR_LEAST = 1.5;
const FAILED_SHARE_LEAST = 0.1;
const RETRIES_LEAST = 30;
const LEAST_S = 15;

/** Retries that multiply the load and still fail. Retries that hide a fault are doing their job, and pass. */
export function retryStorm(evidence: Evidence): Observation[] {
  // Callers of one target storm together, and the loudest can speak for the rest.
  const byTarget = groups(evidence.callers, ({ name, policy }) => policy.call?.split("/")[0] ?? name);
  return byTarget.flatMap(([, callers]) => greatest(stormsOf(evidence, callers), ({ weight }) => weight) ?? []);
}

function stormsOf(evidence: Evidence, callers: Caller[]): Observation[] {
  return callers.flatMap((caller) => {
    const { name, policy } = caller;
    if (!policy.retry) return [];
    const requests = (span: Span): number => evidence.timeline.sum(`${name}.requests`, span);
    const sent = (span: Span): number => attemptsSent(evidence, caller, span);
    const storm = evidence.timeline.longest(
      (span) => sent(span) >= FACTOR_LEAST * requests(span) && evidence.failedShare(name, span) >= FAILED_SHARE_LEAST,
      LEAST_S,
    );
    if (!storm || sent(storm) - requests(storm) < RETRIES_LEAST) return [];
    const perS = (count: number): string => `${formatNumber(count / evidence.timeline.lengthS(storm))}/s`;
    const seen = evidence.sentence(
      `retries multiplied the load from "${name}" by ${formatNumber(sent(storm) / requests(storm), 2)} ${evidence.during(storm)} ` +
        `(${perS(requests(storm))} became ${perS(sent(storm))}), and ${percent(evidence.failedShare(name, storm))} of those requests still failed`,
    );
    const next = tryNext(
      policy.retry.budget ? "a smaller `retry.budget`" : "a `retry.budget` of 10%",
      policy.retry.attempts > 2 ? "fewer `attempts`" : "no retries here",
    );
    return [{ weight: sent(storm) - requests(storm), message: `${seen} ${next}` }];
  });
}

/** A lower bound: `attempts` also counts those that the caller's own breaker refused, which load nothing. */
function attemptsSent({ timeline }: Evidence, { name, policy }: Caller, span: Span): number {
  const refusalsEach = policy.retry?.on?.includes("breaker_open") ? policy.retry.attempts : 1;
  const refused = policy.breaker ? timeline.sum(`${name}.failed.breaker_open`, span) * refusalsEach : 0;
  return timeline.sum(`${name}.attempts`, span) - refused;
}
