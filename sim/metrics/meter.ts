import { CACHE_FORMULAS } from "./cache-columns.js";
import { PERCENTILES } from "./catalog.js";
import { column, type Figures, type Formula, type Percentile, shareOf } from "./figures.js";
import { Measure, sumOf } from "./measure.js";
import { CAUSES, DEGRADATIONS, OK, PLAIN, UNFINISHED } from "./outcomes.js";
import type { SuccessLog } from "./recovery.js";
import { tidy } from "./sketch.js";
import type { SliceRange, Slices } from "./slices.js";
import { type Layout, Ledger, Tally } from "./tally.js";

/** What a meter reads of a call, and the two fields that it stamps. */
export interface Metered {
  slice: number;
  startedMs: number;
  readonly rootCause: number;
  readonly degraded: number;
  readonly ageMs: number;
}

// Counted when they happen, after the cache's columns.
const REQUESTS = 3;
const ENDED_OK = 4;
const BREAKER_OPENS = 5;
const BREAKER_OPEN_SHARE = 6;
const LAYOUT: Layout = { sumsFrom: BREAKER_OPEN_SHARE, peaksFrom: 7, width: 7 };
// Counted in the slice in which the request began.
/** Attempts beyond one a request. A cache hit takes one away. */
const EXTRA_ATTEMPTS = 7;
const LATENCY_SUM_MS = 8;
/** Plus the outcome: success, or a cause. */
const OUTCOME = 9;
/** Plus the kind of degradation. */
const DEGRADED = OUTCOME + CAUSES.length;
const WIDTH = DEGRADED + DEGRADATIONS.length + 1;

const degraded: Formula = (row) => sumOf(row, DEGRADED + 1, WIDTH);
const attempts: Formula = (row) => row[REQUESTS] + row[EXTRA_ATTEMPTS];

const FORMULAS = new Map<string, Formula>([
  ["requests", column(REQUESTS)],
  ["ok", column(OUTCOME + OK)],
  ["degraded", degraded],
  ...DEGRADATIONS.map((kind, index): [string, Formula] => [`degraded.${kind}`, column(DEGRADED + index + 1)]),
  ["failed", (row) => row[REQUESTS] - row[OUTCOME + OK]],
  ...CAUSES.map((cause, index): [string, Formula] => [`failed.${cause}`, column(OUTCOME + index + 1)]),
  ["success_rate", (row) => shareOf(row[OUTCOME + OK], row[REQUESTS])],
  ["degraded_rate", (row, lengthMs) => shareOf(degraded(row, lengthMs), row[REQUESTS])],
  ["attempts", attempts],
  ["retry_factor", (row, lengthMs) => (row[REQUESTS] > 0 ? attempts(row, lengthMs) / row[REQUESTS] : Number.NaN)],
  ["goodput", (row, lengthMs) => (row[ENDED_OK] * 1000) / lengthMs],
  ["breaker_opens", column(BREAKER_OPENS)],
  ["breaker_open_s", (row) => row[BREAKER_OPEN_SHARE] / 1000],
  ...CACHE_FORMULAS,
  ["mean_ms", (row) => tidy(row[LATENCY_SUM_MS] / row[OUTCOME + OK])],
]);

/** How many counted calls are still open. The run goes on until there are none. */
export interface OpenCalls {
  count: number;
  onNone(): void;
}

/** The figures of one client or call step, over all its processes. */
export class Meter implements Figures {
  readonly width = WIDTH;
  readonly levelsFrom = WIDTH;
  readonly addsUp = true;
  readonly formulas = FORMULAS;
  readonly percentiles: Map<string, Percentile>;
  readonly tally: Tally;
  readonly ledger: Ledger;
  readonly poolWait: Measure;
  log: SuccessLog | null = null;
  private readonly latency: Measure;
  private readonly failedLatency: Measure;
  private readonly dataAge: Measure;
  private readonly rows: Float64Array;
  /** What has ended so far, whenever it began. */
  private readonly ended = new Float64Array(WIDTH);
  private breakers = 0;
  private breakersOpen = 0;

  /** Latency series take a sketch for each bucket, so only clients have them. */
  constructor(
    private readonly slices: Slices,
    private readonly clock: { readonly nowMs: number },
    public open: OpenCalls,
    hasLatencySeries: boolean,
  ) {
    this.tally = new Tally(LAYOUT, clock);
    this.ledger = new Ledger(LAYOUT, slices, true);
    this.ledger.tallies.push(this.tally);
    this.rows = new Float64Array((slices.count + 1) * WIDTH);
    this.latency = new Measure(slices, hasLatencySeries);
    this.failedLatency = new Measure(slices, false);
    this.dataAge = new Measure(slices, false);
    this.poolWait = new Measure(slices, false);
    const attempted = column(REQUESTS);
    this.percentiles = new Map<string, Percentile>([
      ...Object.entries(PERCENTILES).map(([name, share]): [string, Percentile] => [
        name,
        { measure: this.latency, share, unitMs: 1, attempted },
      ]),
      ["failed_p50_ms", { measure: this.failedLatency, share: 0.5, unitMs: 1 }],
      ["failed_p99_ms", { measure: this.failedLatency, share: 0.99, unitMs: 1 }],
      ["data_age_p99_s", { measure: this.dataAge, share: 0.99, unitMs: 1000 }],
      ["pool_wait_p99_ms", { measure: this.poolWait, share: 0.99, unitMs: 1 }],
    ]);
  }

  begin(call: Metered): void {
    const slice = this.slices.current;
    call.slice = slice;
    call.startedMs = this.clock.nowMs;
    this.tally.count(REQUESTS);
    if (slice < this.slices.count) this.open.count++;
    if (this.log !== null) this.log.begin(call.startedMs);
  }

  end(call: Metered): void {
    const { slice, rootCause } = call;
    const ms = this.clock.nowMs - call.startedMs;
    if (rootCause === OK) {
      this.tally.count(ENDED_OK);
      this.latency.add(slice, ms);
      if (call.degraded !== PLAIN) this.add(slice, DEGRADED + call.degraded, 1);
      if (call.ageMs >= 0) this.dataAge.add(slice, call.ageMs);
      if (this.log !== null) this.log.succeed(call.startedMs, ms);
    } else {
      this.add(slice, OUTCOME + rootCause, 1);
      this.failedLatency.add(slice, ms);
    }
    this.abandon(call);
  }

  /** The call will never end, which leaves it `unfinished`. */
  abandon(call: Metered): void {
    if (call.slice < this.slices.count && --this.open.count === 0) this.open.onNone();
  }

  addAttempts(slice: number, count: number): void {
    this.add(slice, EXTRA_ATTEMPTS, count);
  }

  /** Breakers come and go with their processes, and open and close. */
  shiftBreakers(existing: number, open: number): void {
    this.breakers += existing;
    this.breakersOpen += open;
    if (open > 0) this.tally.count(BREAKER_OPENS);
    this.tally.hold(BREAKER_OPEN_SHARE, this.breakersOpen === 0 ? 0 : this.breakersOpen / this.breakers);
  }

  read(range: SliceRange, row: Float64Array): void {
    this.sumRows(range.from, range.to, row);
    this.ledger.read(range, row);
    row[OUTCOME + OK] = this.latency.countIn(range);
    row[OUTCOME + UNFINISHED] = row[REQUESTS] - sumOf(row, OUTCOME, OUTCOME + UNFINISHED);
    row[LATENCY_SUM_MS] = this.latency.sumIn(range);
  }

  /** Monitoring learns of a request when it ends. */
  readLive(row: Float64Array): void {
    row.set(this.ended);
    this.tally.addLiveTo(row);
    row[OUTCOME + OK] = row[ENDED_OK];
    row[REQUESTS] = sumOf(row, OUTCOME, OUTCOME + UNFINISHED);
    row[LATENCY_SUM_MS] = this.latency.sumSoFar();
  }

  private add(slice: number, index: number, count: number): void {
    this.rows[slice * WIDTH + index] += count;
    this.ended[index] += count;
  }

  private sumRows(from: number, to: number, row: Float64Array): void {
    row.fill(0);
    for (let at = from * WIDTH; at < to * WIDTH; at += WIDTH) {
      for (let index = EXTRA_ATTEMPTS; index < WIDTH; index++) row[index] += this.rows[at + index];
    }
  }
}
