import * as z from "zod";
import { CAUSES } from "../../metrics/outcomes.js";
import { parseNumber } from "../units.js";
import {
  bounded,
  choice,
  conditions,
  field,
  flag,
  name,
  number,
  period,
  positiveTime,
  readTimeMs,
  readWhole,
  section,
  share,
  time,
  whole,
} from "./fields.js";
import { target } from "./references.js";

/** The causes that a policy can meet. */
export const SEEN_CAUSES = CAUSES.filter((cause) => cause !== "unfinished");

const retry = section({
  attempts: whole(1, 1_000_000).describe("Tries in all, the first included"),
  backoff: time.prefault(0).describe("Before retry n the ceiling is `backoff * multiplier^(n-1)`"),
  multiplier: number(1, 1000).prefault(2).describe("Growth of the ceiling"),
  max_backoff: time.optional().describe("Cap on the ceiling"),
  jitter: choice("none", "full", "equal", "decorrelated")
    .prefault("none")
    .describe("How the wait is drawn under the ceiling"),
  on: conditions(SEEN_CAUSES).optional().describe("Causes or statuses to retry; by default all but `breaker_open`"),
  budget: section({
    ratio: share.describe("Retries that each new call earns"),
    burst: number(1, 1e9).prefault(10).describe("Most retries saved up; it starts full"),
  })
    .optional()
    .describe("Holds retries to a share of traffic"),
});

function readWindow(value: unknown): { calls: number } | { seconds: number } {
  if (!Number.isNaN(Number(value))) return { calls: readWhole(1, 1_000_000)(parseNumber(value)) };
  return { seconds: readWholeSeconds(value) / 1000 };
}

/** For windows that are kept as one bucket a second. */
function readWholeSeconds(value: unknown): number {
  const wholeOnly = (text: unknown): number => (readTimeMs(text) % 1000 === 0 ? readTimeMs(text) : -1);
  return bounded(wholeOnly, 1000, 86_400_000, "whole seconds, from 1s to 24h")(value);
}

const breaker = z.discriminatedUnion("type", [
  section({
    type: z.literal("consecutive"),
    failures: whole(1).prefault(5).describe("Failures in a row that open it"),
    open_for: time.prefault("30s").describe("Time until one trial call may pass"),
  }),
  section({
    type: z.literal("rate"),
    threshold: share.prefault("50%").describe("Failure share that opens it"),
    window: field(readWindow, { type: ["integer", "string"], title: "calls or time" })
      .prefault(100)
      .describe("The last so many calls, or seconds"),
    min_calls: whole(1).prefault(100).describe("Calls needed before it judges"),
    open_for: time.prefault("60s").describe("Time until trial calls may pass"),
    trials: whole(1, 1_000_000).prefault(10).describe("Calls let through while half open"),
    slow_after: time.prefault("60s").describe("A call longer than this is slow"),
    slow_threshold: share.prefault("100%").describe("Slow share that opens it"),
  }),
  section({
    type: z.literal("adaptive"),
    k: number(1, 1000).prefault(2).describe("Sends about k times what is accepted"),
    window: field(readWholeSeconds, { type: "string", title: "time" })
      .prefault("2m")
      .describe("How far back it counts"),
  }),
  section({
    type: z.literal("custom"),
    name: name.describe("A breaker supplied through the library"),
    options: z.record(z.string(), z.unknown()).prefault({}).describe("Passed to it as written"),
  }),
]);

export const cache = section({
  valid: positiveTime.describe("How long an entry is fresh"),
  inactive: positiveTime.prefault("10m").describe("An entry unused for this long is deleted, fresh or not"),
  max_entries: whole(1).optional().describe("Past this the least recently used entry goes"),
  use_stale: conditions([...SEEN_CAUSES, "updating"])
    .prefault([])
    .describe("When an expired entry is served anyway"),
  lock: flag.prefault(false).describe("One request fills a missing entry while the others wait"),
  lock_timeout: period.prefault("5s").describe("Longest wait for the lock, after which a request goes upstream itself"),
  lock_age: period.prefault("5s").describe("A lock held for this long passes to a waiter"),
  background_update: flag.prefault(false).describe("Serve the expired entry at once and refresh it; needs `updating`"),
  warm: flag.prefault(false).describe("Starts filled with the most popular keys"),
});

/** The keys that a client and a step share. */
export const callPolicy = {
  timeout: positiveTime.optional().describe("For one attempt"),
  deadline: positiveTime.optional().describe("For the whole call, waits included"),
  retry: retry.optional().describe("Tries again after a failure"),
  breaker: breaker.optional().describe("Stops calling a failing target. It sees every attempt"),
  hedge: section({
    after: time.describe("Wait before sending another copy"),
    attempts: whole(1, 100).prefault(2).describe("Copies in all"),
  })
    .optional()
    .describe("Races copies of a slow call; the first success wins"),
  cache: cache.optional().describe("Cache-aside, in each calling process"),
  fallback: z
    .union([choice("default"), section({ call: target.describe("What to call instead") })])
    .optional()
    .describe("When all else has failed; the answer counts as degraded"),
};

export const CALL_POLICY_KEYS = [...Object.keys(callPolicy), "pool"];

export type CallPolicy = z.output<z.ZodObject<typeof callPolicy>> & { pool?: string };
export type RetryConfig = z.output<typeof retry>;
export type BreakerConfig = z.output<typeof breaker>;
export type CacheConfig = z.output<typeof cache>;
