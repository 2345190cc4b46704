import type { Scenario } from "../../sim/scenario/scenario.js";
import type { CacheConfig } from "../../sim/scenario/schema/call-policy.js";
import type { Client } from "../../sim/scenario/schema/client.js";
import { sum } from "./arithmetic.js";

/** Requests per second of one client, for each band of keys. A client without keys has one figure. */
export type KeyedRate = number[];

/** Keys within a band are taken to be equally popular. */
const BAND_GROWTH = 1.4;

/** Where each band of keys ends, from the most popular. All clients share the keys, and so the bands. */
export function bandEndsOf(scenario: Scenario): number[] {
  const counts = Object.values(scenario.clients).flatMap((client) => client.keys?.count ?? []);
  const ends = new Set(counts);
  for (let end = 1; end < Math.max(...counts); end = Math.ceil(end * BAND_GROWTH)) ends.add(end);
  return [...ends].sort((a, b) => a - b);
}

/** The share of a client's requests that falls in each band. */
export function popularityOf({ keys }: Client, bandEnds: number[]): number[] {
  if (!keys) return [1];
  const weights = bandEnds
    .filter((end) => end <= keys.count)
    .map((end, band) => {
      const start = bandEnds[band - 1] ?? 0;
      return (end - start) * Math.sqrt((start + 1) * end) ** -keys.zipf;
    });
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/**
 * The share of look-ups that miss in each band, in a cache that sees `perS` look-ups in that band. Each miss begins a
 * run of hits, which ends at `freshS` or at the first gap so long that the entry is dropped.
 */
export function missSharesOf(cache: CacheConfig, freshS: number, perS: number[], bandEnds: number[]): number[] {
  const bands = bandEnds.map((end, band) => {
    const keys = end - (bandEnds[band - 1] ?? 0);
    return { keys, perKey: perS[band] / keys };
  });
  const idleS = Math.min(cache.inactive / 1000, evictedAfterS(cache, bands));
  return bands.map(({ perKey }) => {
    const hits = Math.min(perKey * freshS, Math.expm1(perKey * idleS));
    return 1 / (1 + hits);
  });
}

/** Che's approximation: a full LRU cache drops an entry once `max_entries` other keys have been asked for. */
function evictedAfterS({ max_entries, inactive }: CacheConfig, bands: { keys: number; perKey: number }[]): number {
  const keysWithin = (seconds: number): number =>
    bands.reduce((total, { keys, perKey }) => total - keys * Math.expm1(-perKey * seconds), 0);
  let [lowS, highS] = [1e-9, inactive / 1000];
  if (max_entries === undefined || keysWithin(highS) <= max_entries) return Infinity;
  while (highS > lowS * 1.001) {
    const middleS = Math.sqrt(lowS * highS);
    if (keysWithin(middleS) > max_entries) highS = middleS;
    else lowS = middleS;
  }
  return highS;
}
