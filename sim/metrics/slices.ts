/** The slices from `from` up to, but not including, `to`. */
export interface SliceRange {
  from: number;
  to: number;
}

/**
 * Cuts a run's time so that every figure can be summed from whole pieces. *Spans* lie between the times that metrics
 * need (warm-up, objectives' windows, the end). *Slices* are spans cut again at the series' buckets. Whatever could
 * round differently with other cuts is kept by span, so no metric depends on the buckets.
 */
export class Slices {
  /** The slice that the clock is in. After the last edge it is `count`, which nothing reports. */
  current = -1;
  readonly count: number;
  readonly edgesMs: number[];
  /** By slice, the one past the end included. */
  readonly spanOf: Int32Array;
  readonly spanCount: number;
  /** Empty if the run keeps no series. */
  readonly buckets: SliceRange[];

  constructor(spanEdgesMs: number[], durationMs: number, intervalMs: number | null) {
    // The engine takes a field that was set only once for fixed, and would compile the run again at the first edge.
    this.current = 0;
    const bucketCount = intervalMs === null ? 0 : Math.ceil(durationMs / intervalMs - 1e-9);
    const bucketEdgesMs = Array.from({ length: bucketCount }, (_, bucket) => bucket * (intervalMs ?? 0));
    const spanEdges = new Set([0, ...spanEdgesMs, durationMs]);
    this.edgesMs = [...new Set([...spanEdges, ...bucketEdgesMs])].sort((a, b) => a - b);
    this.count = this.edgesMs.length - 1;
    this.spanCount = spanEdges.size - 1;
    let span = -1;
    this.spanOf = Int32Array.from(this.edgesMs, (edgeMs) => (spanEdges.has(edgeMs) ? ++span : span));
    const edgeAt = new Map(this.edgesMs.map((edgeMs, edge) => [edgeMs, edge]));
    const edges = [...bucketEdgesMs.map((edgeMs) => edgeAt.get(edgeMs) ?? 0), this.count];
    this.buckets = edges.slice(1).map((to, bucket) => ({ from: edges[bucket], to }));
  }

  /** Both times must be span edges. */
  between(fromMs: number, toMs: number): SliceRange {
    return { from: this.edgesMs.indexOf(fromMs), to: this.edgesMs.indexOf(toMs) };
  }

  isWholeSpans({ from, to }: SliceRange): boolean {
    return (from === 0 || this.spanOf[from - 1] < this.spanOf[from]) && this.spanOf[to - 1] < this.spanOf[to];
  }

  lengthMs({ from, to }: SliceRange): number {
    return this.edgesMs[to] - this.edgesMs[from];
  }
}
