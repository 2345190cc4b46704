import type { Scenario } from "../../sim/scenario/scenario.js";
import type { RetryConfig } from "../../sim/scenario/schema/call-policy.js";
import { formatTime } from "../../sim/scenario/units.js";
import { greatest } from "../capacity/arithmetic.js";
import { type Caller, patienceKeyOf, patienceMsOf, proxyTriesOf, remembered } from "./callers.js";
import type { Subject, Warning } from "./rule.js";

/** Retries that can take `ms` in all. */
interface Retries {
  ms: number;
  what: string;
}

const NONE: Retries = { ms: 0, what: "" };

function backoffsMsOf({ attempts, backoff, multiplier, max_backoff = Infinity }: RetryConfig): number {
  let [totalMs, ceilingMs] = [0, backoff];
  for (let retry = 1; retry < attempts; retry++, ceilingMs *= multiplier) totalMs += Math.min(ceilingMs, max_backoff);
  return totalMs;
}

function ownRetriesOf({ label, policy: { retry, timeout = 0, deadline = Infinity } }: Caller): Retries {
  if (!retry || retry.attempts < 2) return NONE;
  const each = timeout > 0 ? ` of ${formatTime(timeout)}` : "";
  return {
    ms: Math.min(retry.attempts * timeout + backoffsMsOf(retry), deadline),
    what: `the ${retry.attempts} attempts${each} that ${label} makes${retry.backoff > 0 ? ", with their back-off," : ""}`,
  };
}

function proxyRetriesOf(scenario: Scenario, caller: Caller): Retries {
  if (!caller.target) return NONE;
  const { next_upstream: next, timeout = Infinity } = scenario.services[caller.target.name].proxy;
  // A caller that leaves before the first timeout is another rule's business.
  if (!next || timeout >= patienceMsOf(caller) || !next.on.includes("timeout")) return NONE;
  // Without `tries` nobody means to wait for every instance in turn, but a second try should fit.
  const tries = Math.min(
    proxyTriesOf(scenario, caller.target.name),
    next.tries || 2,
    Math.ceil((next.within || Infinity) / timeout),
  );
  if (tries < 2) return NONE;
  return {
    ms: tries * timeout,
    what: `${tries} tries of ${formatTime(timeout)} by the proxy of "${caller.target.name}"`,
  };
}

export function* timeoutShorterThanRetries({ scenario, callers }: Subject): Iterable<Warning> {
  // A caller with a time limit of its own answers for whatever is beneath it.
  const longestBeneath: (caller: Caller) => Retries = remembered((caller) => {
    const deeper = caller.beneath.filter((next) => patienceMsOf(next) === Infinity).map(longestBeneath);
    return greatest([proxyRetriesOf(scenario, caller), ...caller.beneath.map(ownRetriesOf), ...deeper], ({ ms }) => ms);
  });
  for (const caller of callers) {
    const { ms, what } = longestBeneath(caller);
    if (ms <= patienceMsOf(caller)) continue;
    const length = ms < 1e12 ? formatTime(ms) : "years";
    yield {
      path: [...caller.path, patienceKeyOf(caller)],
      message:
        `${caller.label} gives up after ${formatTime(patienceMsOf(caller))}, but ${what} can take ${length}. ` +
        "The later retries cannot reach it in time, and only add load. Retry less or sooner beneath it, or raise " +
        `this \`${patienceKeyOf(caller)}\`.`,
    };
  }
}
