/** Running totals of three kinds of event over the last so many steps. A step is one call, or one second. */
export class SlidingWindow {
  readonly totals = new Float64Array(3);
  private readonly cells: Uint32Array;
  private step = 0;
  private at = 0;

  constructor(private readonly length: number) {
    this.cells = new Uint32Array(3 * length);
  }

  /** Forgets whatever is `length` steps or more before `step`. */
  advanceTo(step: number): void {
    for (let left = Math.min(step - this.step, this.length); left > 0; left--) this.advance();
    this.step = step;
  }

  advance(): void {
    this.at = this.at + 3 === this.cells.length ? 0 : this.at + 3;
    this.forget(0);
    this.forget(1);
    this.forget(2);
  }

  add(kind: number): void {
    this.totals[kind]++;
    this.cells[this.at + kind]++;
  }

  clear(): void {
    this.totals.fill(0);
    this.cells.fill(0);
  }

  private forget(kind: number): void {
    const count = this.cells[this.at + kind];
    if (count === 0) return;
    this.totals[kind] -= count;
    this.cells[this.at + kind] = 0;
  }
}
