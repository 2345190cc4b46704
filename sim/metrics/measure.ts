import { Sketch } from "./sketch.js";
import type { SliceRange, Slices } from "./slices.js";

/** An exact count of the values within a limit, so that no verdict hangs on a sketch's rounding. */
export class Bound {
  total = 0;
  readonly bySlice: Float64Array;

  constructor(
    readonly limit: number,
    slices: Slices,
  ) {
    this.bySlice = new Float64Array(slices.count + 1);
  }

  countIn({ from, to }: SliceRange): number {
    return this.bySlice.subarray(from, to).reduce((sum, count) => sum + count, 0);
  }
}

/** A limit for `Bound` that takes in, or leaves out, times that equal `ms` but for rounding. */
export function limitOf(ms: number, inclusive: boolean): number {
  return ms + (inclusive ? 1e-5 : -1e-5);
}

const EMPTY = new Sketch();

/** One measured time, such as a caller's latency, over the slices of a run. */
export class Measure {
  /** Values so far. */
  total = 0;
  private readonly sketches: (Sketch | null)[];
  private readonly sumsBySpan: Float64Array;
  private readonly bounds: Bound[] = [];

  /** Without `hasSeries` it keeps a sketch for each span only. */
  constructor(
    private readonly slices: Slices,
    readonly hasSeries: boolean,
  ) {
    this.sketches = Array.from({ length: (hasSeries ? slices.count : slices.spanCount) + 1 }, () => null);
    this.sumsBySpan = new Float64Array(slices.spanCount + 1);
  }

  add(slice: number, ms: number): void {
    const span = this.slices.spanOf[slice];
    const at = this.hasSeries ? slice : span;
    this.total++;
    this.sumsBySpan[span] += ms;
    (this.sketches[at] ?? this.newSketch(at)).add(ms);
    if (this.bounds.length > 0) this.countWithinBounds(slice, ms);
  }

  /** Must be asked for before the run. */
  bound(limit: number): Bound {
    const bound = new Bound(limit, this.slices);
    this.bounds.push(bound);
    return bound;
  }

  /** Without series, and always for `sumIn`, `range` must begin and end at span edges. */
  sketchIn({ from, to }: SliceRange): Sketch {
    const { spanOf } = this.slices;
    const [first, end] = this.hasSeries ? [from, to] : [spanOf[from], spanOf[to]];
    if (end === first + 1) return this.sketches[first] ?? EMPTY;
    const merged = new Sketch();
    for (const sketch of this.sketches.slice(first, end)) if (sketch) merged.merge(sketch);
    return merged;
  }

  sumIn({ from, to }: SliceRange): number {
    return this.sumsBySpan.subarray(this.slices.spanOf[from], this.slices.spanOf[to]).reduce((sum, ms) => sum + ms, 0);
  }

  sumSoFar(): number {
    return this.sumsBySpan.reduce((sum, ms) => sum + ms, 0);
  }

  private newSketch(at: number): Sketch {
    const sketch = new Sketch();
    this.sketches[at] = sketch;
    return sketch;
  }

  private countWithinBounds(slice: number, ms: number): void {
    for (const bound of this.bounds) {
      if (ms > bound.limit) continue;
      bound.total++;
      bound.bySlice[slice]++;
    }
  }
}
