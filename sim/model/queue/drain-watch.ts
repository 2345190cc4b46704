/** Times a queue from its deepest point in the counted time until it is next empty. */
export class DrainWatch {
  private deepest = 0;
  private deepestMs = 0;
  private emptiedMs: number | null = 0;

  constructor(
    private readonly clock: { readonly nowMs: number },
    private readonly fromMs: number,
    private readonly toMs: number,
  ) {}

  /** Null if it never emptied. */
  get drainS(): number | null {
    return this.emptiedMs === null ? null : (this.emptiedMs - this.deepestMs) / 1000;
  }

  note(depth: number): void {
    const { nowMs } = this.clock;
    if (nowMs < this.fromMs || nowMs > this.toMs) return;
    if (depth > this.deepest) {
      this.deepest = depth;
      this.deepestMs = nowMs;
      this.emptiedMs = null;
    } else if (depth === 0 && this.emptiedMs === null) this.emptiedMs = nowMs;
  }
}
