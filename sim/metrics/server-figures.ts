import { CACHE_FORMULAS } from "./cache-columns.js";
import { column, type Figures, type Formula, type Percentile, shareOf } from "./figures.js";
import { CAUSES } from "./outcomes.js";
import type { SliceRange } from "./slices.js";
import type { Layout, Ledger } from "./tally.js";

// Counts, after the cache's.
export const WASTED = 3;
export const LOST = 4;
export const OOMS = 5;
export const RESTARTS = 6;
export const EJECTIONS = 7;
/** Plus a cause. */
export const FAILED_WITH = 7;
// Every request touches these two and the next, so they lie together.
export const RECEIVED = 20;
export const COMPLETED = 21;
// Levels summed over time.
/** Requests in progress that hold one of a limited number of workers, and the others. */
export const BUSY = 22;
export const UNLIMITED = 23;
export const WORKERS = 24;
export const CPU = 25;
export const CORES = 26;
export const UP = 27;
export const STARTING = 28;
export const DOWN = 29;
export const IMPAIRED = 30;
export const EJECTED = 31;
export const COST_PER_HOUR = 32;
// Peaks.
export const MEMORY_SHARE = 33;
export const MEMORY_BYTES = 34;
export const WAITING = 35;
export const INSTANCES = 36;
export const CONNECTIONS = 37;

export const SERVER_LAYOUT: Layout = { sumsFrom: BUSY, peaksFrom: MEMORY_SHARE, width: CONNECTIONS + 1 };

/** What a service has been given; without it a figure has no value. */
export interface Traits {
  memory: boolean;
  memoryLimit: boolean;
  cost: boolean;
}

const NONE: Formula = () => Number.NaN;

function average(index: number): Formula {
  return (row, lengthMs) => row[index] / lengthMs;
}

/** The formulas of an instance or a zone, or with `whole` those of the service. */
export function serverFormulas(traits: Traits, whole: boolean): Map<string, Formula> {
  const ofService: [string, Formula][] = [
    ["instances_max", column(INSTANCES)],
    ["connections_max", column(CONNECTIONS)],
    ...CACHE_FORMULAS,
    ["cost", traits.cost ? (row): number => row[COST_PER_HOUR] / 3_600_000 : NONE],
  ];
  return new Map<string, Formula>([
    ["received", column(RECEIVED)],
    ["completed", column(COMPLETED)],
    ["wasted", column(WASTED)],
    ["lost", column(LOST)],
    ...CAUSES.map((cause, index): [string, Formula] => [`failed.${cause}`, column(FAILED_WITH + index + 1)]),
    ["ooms", column(OOMS)],
    ["restarts", column(RESTARTS)],
    ["ejections", column(EJECTIONS)],
    ["busy", (row) => shareOf(row[BUSY], row[WORKERS])],
    ["cpu", (row) => shareOf(row[CPU], row[CORES])],
    ["memory_max", traits.memoryLimit ? column(MEMORY_SHARE) : NONE],
    ["memory_max_bytes", traits.memory ? column(MEMORY_BYTES) : NONE],
    ["queue_max", column(WAITING)],
    ["in_progress", (row, lengthMs) => (row[BUSY] + row[UNLIMITED]) / lengthMs],
    ["up", average(UP)],
    ["starting", average(STARTING)],
    ["down", average(DOWN)],
    ["impaired", average(IMPAIRED)],
    ["ejected", average(EJECTED)],
    ...(whole ? ofService : []),
  ]);
}

const NO_PERCENTILES = new Map<string, Percentile>();

/** Figures that come straight from a ledger. */
export class LedgerFigures implements Figures {
  readonly width: number;
  readonly levelsFrom: number;
  readonly addsUp: boolean = true;

  constructor(
    readonly ledger: Ledger,
    readonly formulas: ReadonlyMap<string, Formula>,
    readonly percentiles: ReadonlyMap<string, Percentile> = NO_PERCENTILES,
  ) {
    this.width = ledger.layout.width;
    this.levelsFrom = ledger.layout.peaksFrom;
  }

  read(range: SliceRange, row: Float64Array): void {
    this.ledger.read(range, row);
  }

  readLive(row: Float64Array): void {
    for (const tally of this.ledger.tallies) tally.addLiveTo(row);
  }
}
