import { column, type Formula, shareOf } from "./figures.js";

/** The first columns of both a service's tally and a caller's, so that a cache counts in either the same way. */
export const CACHE_LOOKUPS = 0;
export const CACHE_HITS = 1;
export const CACHE_EVICTIONS = 2;

export const CACHE_FORMULAS: [string, Formula][] = [
  ["cache_hit_rate", (row) => shareOf(row[CACHE_HITS], row[CACHE_LOOKUPS])],
  ["cache_evictions", column(CACHE_EVICTIONS)],
];
