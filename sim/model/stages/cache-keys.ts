import { type Stream, unit } from "../../kernel/random.js";
import { PLAIN } from "../../metrics/outcomes.js";
import type { CacheStore } from "../../policies/cache-store.js";
import { reachedBy } from "../../scenario/graph.js";
import type { Scenario } from "../../scenario/scenario.js";
import type { CacheConfig } from "../../scenario/schema/call-policy.js";

/** The keys 0 to `count` - 1 of one endpoint. The lower a key, the more popular. */
export interface KeySpace {
  endpoint: number;
  count: number;
}

/** Above any client's `keys.count`, and odd, so that one key's endpoints differ in their low bits too. */
const ENDPOINT_STRIDE = 1_000_000_007;

export function cacheKeyOf(key: number, endpoint: number): number {
  return key + endpoint * ENDPOINT_STRIDE;
}

/** The most keys that any client brings to one of `calls`. */
export function keyCountAt(scenario: Scenario, calls: string[]): number {
  const counts = Object.entries(scenario.clients).map(([name, { keys, idempotent }]) => {
    const reached = reachedBy(scenario, name);
    return idempotent && calls.some((call) => reached.has(call)) ? (keys?.count ?? 0) : 0;
  });
  return Math.max(0, ...counts);
}

/** Fills a cache with the most popular keys. Their ages are spread, as in a cache that has been in use, or all would expire at once. */
export function warm(store: CacheStore, config: CacheConfig, spaces: KeySpace[], stream: Stream): void {
  const used = spaces.filter(({ count }) => count > 0);
  let room = config.max_entries ?? Infinity;
  const counts = used
    .toSorted((a, b) => a.count - b.count)
    .map(({ endpoint, count }, index) => {
      const taken = Math.min(count, Math.floor(room / (used.length - index)));
      room -= taken;
      return { endpoint, count: taken };
    });
  for (let key = Math.max(0, ...counts.map(({ count }) => count)) - 1; key >= 0; key--) {
    for (const { endpoint, count } of counts) {
      if (key < count) store.put(cacheKeyOf(key, endpoint), -config.valid * unit(stream.int32()), 0, PLAIN);
    }
  }
}
