import type { SliceRange, Slices } from "./slices.js";

/** A kind of tally's columns: first counts, then levels that are summed over time, then peaks. */
export interface Layout {
  sumsFrom: number;
  peaksFrom: number;
  width: number;
}

// Each column has three cells.
const TOTAL = 0;
const LEVEL = 1;
const SINCE_MS = 2;

/**
 * A component's running totals. Reading one changes nothing, so how often it is read changes no figure. It is itself the
 * array of its cells, which spares a request one fetch from memory at each of its half-dozen entries.
 */
export class Tally extends Array<number> {
  constructor(
    readonly layout: Layout,
    private readonly clock: { readonly nowMs: number },
  ) {
    super();
    // The engine then holds them as unboxed fractions from the start, and knows that none is missing.
    while (this.length < 3 * layout.width) this.push(0.5);
    this.fill(0);
  }

  count(column: number): void {
    this[3 * column]++;
  }

  /** Moves a level that is summed over time. */
  move(column: number, by: number): void {
    const at = 3 * column;
    const nowMs = this.clock.nowMs;
    this[at + TOTAL] += this[at + LEVEL] * (nowMs - this[at + SINCE_MS]);
    this[at + SINCE_MS] = nowMs;
    this[at + LEVEL] += by;
  }

  /** Sets a level that is summed over time. */
  hold(column: number, level: number): void {
    this.move(column, 0);
    this[3 * column + LEVEL] = level;
  }

  /** Sets a level whose highest point is kept. */
  gauge(column: number, level: number): void {
    const at = 3 * column;
    this[at + LEVEL] = level;
    if (level > this[at + TOTAL]) this[at + TOTAL] = level;
  }

  level(column: number): number {
    return this[3 * column + LEVEL];
  }

  /** A count, or a level's sum over time so far. */
  total(column: number): number {
    const at = 3 * column;
    return this[at + TOTAL] + this[at + LEVEL] * (this.clock.nowMs - this[at + SINCE_MS]);
  }

  /** Adds the totals to the row that begins at `start`. */
  addTotalsTo(rows: Float64Array, start: number): void {
    const { sumsFrom, peaksFrom } = this.layout;
    for (let column = 0; column < sumsFrom; column++) {
      if (this[3 * column] !== 0) rows[start + column] += this[3 * column];
    }
    for (let column = sumsFrom; column < peaksFrom; column++) rows[start + column] += this.total(column);
  }

  /** Raises that row's peaks to the highest levels since `restartPeaks`, or to the present ones. */
  raisePeaksOf(rows: Float64Array, start: number, to: "highest" | "present"): void {
    const { peaksFrom, width } = this.layout;
    const cell = to === "highest" ? TOTAL : LEVEL;
    for (let column = peaksFrom; column < width; column++) {
      rows[start + column] = Math.max(rows[start + column], this[3 * column + cell]);
    }
  }

  /** Adds the totals and the present levels to `row`. */
  addLiveTo(row: Float64Array): void {
    this.addTotalsTo(row, 0);
    this.raisePeaksOf(row, 0, "present");
  }

  restartPeaks(): void {
    for (let at = 3 * this.layout.peaksFrom; at < this.length; at += 3) this[at + TOTAL] = this[at + LEVEL];
  }
}

/** The history of some tallies taken together: a service's, a zone's, or just one. */
export class Ledger {
  readonly tallies: Tally[] = [];
  /** A row for each edge: the totals there, and the peaks since the edge before. */
  private readonly rows: Float64Array;

  /** Without `hasSeries` it keeps a row for each span only. */
  constructor(
    readonly layout: Layout,
    private readonly slices: Slices,
    readonly hasSeries: boolean,
  ) {
    this.rows = new Float64Array(((hasSeries ? slices.count : slices.spanCount) + 1) * layout.width);
  }

  /** Notes where the tallies stand as `slice` ends. */
  record(slice: number): void {
    const row = this.rowOf(slice) + 1;
    const start = row * this.layout.width;
    const closesRow = this.rowOf(slice + 1) === row;
    for (const tally of this.tallies) {
      if (closesRow) tally.addTotalsTo(this.rows, start);
      tally.raisePeaksOf(this.rows, start, "highest");
    }
  }

  /** Writes what happened in `range` into `row`. */
  read(range: SliceRange, row: Float64Array): void {
    const { rows } = this;
    const { peaksFrom, width } = this.layout;
    const from = this.rowOf(range.from) * width;
    const to = this.rowOf(range.to) * width;
    for (let column = 0; column < peaksFrom; column++) row[column] = rows[to + column] - rows[from + column];
    for (let column = peaksFrom; column < width; column++) {
      let peak = 0;
      for (let at = from + width; at <= to; at += width) peak = Math.max(peak, rows[at + column]);
      row[column] = peak;
    }
  }

  /** Writes the totals from the run's start up to `edge` into `row`. */
  totalsAt(edge: number, row: Float64Array): void {
    const at = this.rowOf(edge) * this.layout.width;
    row.set(this.rows.subarray(at, at + this.layout.peaksFrom));
  }

  private rowOf(slice: number): number {
    return this.hasSeries ? slice : this.slices.spanOf[slice];
  }
}
