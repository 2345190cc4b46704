import { Sketch } from "./sketch.js";
import type { SliceRange, Slices } from "./slices.js";

/** An exact count of the values within a limit, so that no verdict hangs on a sketch's rounding. */
export class Bound {
  within = 0;
  readonly bySlice: Float64Array;

  constructor(
    readonly limit: number,
    slices: Slices,
  ) {
    this.bySlice = new Float64Array(slices.count + 1);
  }
}

/** A limit for `Bound` that takes in, or leaves out, times that equal `ms` but for rounding. */
export function limitOf(ms: number, inclusive: boolean): number {
  return ms + (inclusive ? 1e-5 : -1e-5);
}

const EMPTY = new Sketch();
const BATCH = 128;
const NO_SLICE = -1;

/** One measured time, such as a caller's latency, over the slices of a run. */
export class Measure {
  /** Values wait here and are filed together, which is several times as fast as one by one. Each reader files first. */
  private readonly batch = new Float64Array(BATCH);
  private batched = 0;
  /** For each stretch of the batch that is of one slice: where it begins, and the slice. */
  private readonly stretches = new Int32Array(2 * BATCH);
  private stretchesEnd = 0;
  private latestSlice = NO_SLICE;
  private filed = 0;
  private readonly sketches: (Sketch | null)[];
  private readonly countsBySlice: Float64Array;
  private readonly sumsBySlice: Float64Array;
  private readonly sumsBySpan: Float64Array;
  private readonly bounds: Bound[] = [];

  /** Without `hasSeries` it keeps a sketch for each span only. */
  constructor(
    private readonly slices: Slices,
    readonly hasSeries: boolean,
  ) {
    this.sketches = new Array((hasSeries ? slices.count : slices.spanCount) + 1).fill(null);
    this.countsBySlice = new Float64Array(slices.count + 1);
    this.sumsBySlice = new Float64Array(slices.count + 1);
    this.sumsBySpan = new Float64Array(slices.spanCount + 1);
  }

  add(slice: number, ms: number): void {
    if (slice !== this.latestSlice) this.beginStretch(slice);
    this.batch[this.batched] = ms;
    if (++this.batched === BATCH) this.file();
  }

  /** Must be asked for before the run. */
  bound(limit: number): Bound {
    const bound = new Bound(limit, this.slices);
    this.bounds.push(bound);
    return bound;
  }

  /** Without series, `range` must begin and end at span edges. */
  sketchIn({ from, to }: SliceRange): Sketch {
    this.file();
    const { spanOf } = this.slices;
    const [first, end] = this.hasSeries ? [from, to] : [spanOf[from], spanOf[to]];
    if (end === first + 1) return this.sketches[first] ?? EMPTY;
    const merged = new Sketch();
    for (const sketch of this.sketches.slice(first, end)) if (sketch) merged.merge(sketch);
    return merged;
  }

  /** With `bound`, only the values within it. */
  countIn({ from, to }: SliceRange, bound?: Bound): number {
    this.file();
    return sumOf(bound?.bySlice ?? this.countsBySlice, from, to);
  }

  countSoFar(bound?: Bound): number {
    this.file();
    return bound?.within ?? this.filed;
  }

  /** Over whole spans the sum is the same to the last bit, however they are sliced. */
  sumIn(range: SliceRange): number {
    this.file();
    const { slices } = this;
    if (!slices.isWholeSpans(range)) return sumOf(this.sumsBySlice, range.from, range.to);
    return sumOf(this.sumsBySpan, slices.spanOf[range.from], slices.spanOf[range.to]);
  }

  sumSoFar(): number {
    this.file();
    return sumOf(this.sumsBySpan, 0, this.sumsBySpan.length);
  }

  private beginStretch(slice: number): void {
    this.stretches[this.stretchesEnd++] = this.batched;
    this.stretches[this.stretchesEnd++] = slice;
    this.latestSlice = slice;
  }

  private file(): void {
    const { stretches, stretchesEnd, batched } = this;
    for (let at = 0; at < stretchesEnd; at += 2)
      this.fileIn(stretches[at + 1], stretches[at], at + 2 < stretchesEnd ? stretches[at + 2] : batched);
    this.stretchesEnd = 0;
    this.latestSlice = NO_SLICE;
    this.filed += batched;
    this.batched = 0;
  }

  private fileIn(slice: number, from: number, to: number): void {
    const { batch } = this;
    const span = this.slices.spanOf[slice];
    this.countsBySlice[slice] += to - from;
    this.sumsBySlice[slice] = sumOf(batch, from, to, this.sumsBySlice[slice]);
    this.sumsBySpan[span] = sumOf(batch, from, to, this.sumsBySpan[span]);
    const at = this.hasSeries ? slice : span;
    (this.sketches[at] ?? this.newSketch(at)).add(batch, from, to);
    for (const bound of this.bounds) {
      let within = 0;
      for (let index = from; index < to; index++) if (batch[index] <= bound.limit) within++;
      bound.within += within;
      bound.bySlice[slice] += within;
    }
  }

  /** Values go to the slice in which their request began, so the one just before still gets some. */
  private newSketch(at: number): Sketch {
    if (at >= 2) this.sketches[at - 2]?.pack();
    const sketch = new Sketch();
    this.sketches[at] = sketch;
    return sketch;
  }
}

/** Adds the values from `from` up to, but not including, `to` to `start`, in order. */
export function sumOf(values: Float64Array, from: number, to: number, start: number = 0): number {
  let sum = start;
  for (let index = from; index < to; index++) sum += values[index];
  return sum;
}
