import { column, type Formula, type Percentile, shareOf } from "./figures.js";
import type { Measure } from "./measure.js";
import { LedgerFigures } from "./server-figures.js";
import type { SliceRange } from "./slices.js";
import type { Layout, Ledger } from "./tally.js";

export const PUBLISHED = 0;
export const CONSUMED = 1;
export const EXPIRED = 2;
export const DROPPED = 3;
export const DUPLICATES = 4;
export const DEAD_LETTERED = 5;
/** Messages handed to a consumer, and deliveries that have ended or timed out. */
export const DELIVERED = 6;
export const SETTLED = 7;
export const DEPTH = 8;
export const OLDEST_AGE_MS = 9;

export const QUEUE_LAYOUT: Layout = { sumsFrom: DEPTH, peaksFrom: DEPTH, width: OLDEST_AGE_MS + 1 };

// Two more columns, for what stands at the end of a range.
const PENDING = QUEUE_LAYOUT.width;
const WITH_CONSUMERS = PENDING + 1;

function ended(row: Float64Array): number {
  return row[CONSUMED] + row[EXPIRED] + row[DROPPED] + row[DEAD_LETTERED];
}

/** A backlog that grew counts against a queue, or one whose consumers are all dead would have nothing against it. */
const attempted: Formula = (row) => ended(row) + Math.max(0, row[PUBLISHED] - ended(row) - row[WITH_CONSUMERS]);

const FORMULAS = new Map<string, Formula>([
  ["published", column(PUBLISHED)],
  ["consumed", column(CONSUMED)],
  ["expired", column(EXPIRED)],
  ["dropped", column(DROPPED)],
  ["duplicates", column(DUPLICATES)],
  ["dead_lettered", column(DEAD_LETTERED)],
  ["pending", column(PENDING)],
  ["success_rate", (row, lengthMs) => shareOf(row[CONSUMED], attempted(row, lengthMs))],
  ["depth_max", column(DEPTH)],
  ["oldest_age_max_s", (row) => row[OLDEST_AGE_MS] / 1000],
]);

export class QueueFigures extends LedgerFigures {
  override readonly width = WITH_CONSUMERS + 1;
  override readonly addsUp = false;
  private readonly sinceStart = new Float64Array(QUEUE_LAYOUT.width);

  constructor(ledger: Ledger, latency: Measure) {
    const percentile = (share: number): Percentile => ({ measure: latency, share, unitMs: 1, attempted });
    super(
      ledger,
      FORMULAS,
      new Map([
        ["p50_ms", percentile(0.5)],
        ["p99_ms", percentile(0.99)],
      ]),
    );
  }

  override read(range: SliceRange, row: Float64Array): void {
    super.read(range, row);
    this.ledger.totalsAt(range.to, this.sinceStart);
    addStanding(this.sinceStart, row);
  }

  override readLive(row: Float64Array): void {
    super.readLive(row);
    addStanding(row, row);
  }
}

function addStanding(totals: Float64Array, row: Float64Array): void {
  row[PENDING] = totals[PUBLISHED] - ended(totals);
  row[WITH_CONSUMERS] = totals[DELIVERED] - totals[SETTLED];
}
