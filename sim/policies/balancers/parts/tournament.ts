import { grown } from "../../../kernel/arrays.js";

/**
 * Finds the greatest of many values that each rise at a slope of their own, in about log n for a change or a step.
 * It is a kinetic tournament: each match remembers the step at which its loser would catch up, and only then is it
 * played again. Values are whole numbers, so that ties are exact; the lower `order` wins them.
 */
export class Tournament {
  /** A power of two. Slot s is the leaf `capacity + s`, and the final is node 1. */
  capacity = 2;
  step = 0;
  // By slot. A value is `base + slope * step`, and an empty slot's is minus infinity.
  bases = new Float64Array(2).fill(-Infinity);
  slopes = new Float64Array(2);
  orders = new Int32Array(2);
  // By node: the winning slot, and the first step at which a match at or below the node may turn out otherwise.
  private winners = Int32Array.of(0, 0, 0, 1);
  private expiries = new Float64Array(4).fill(Infinity);

  valueAt(slot: number): number {
    return this.bases[slot] + this.slopes[slot] * this.step;
  }

  /** `replay` must follow. */
  set(slot: number, value: number, slope: number, order: number): void {
    this.bases[slot] = value - slope * this.step;
    this.slopes[slot] = slope;
    this.orders[slot] = order;
  }

  leader(): number {
    return this.winners[1];
  }

  /** Takes one step, and returns the slot that then leads. */
  advance(): number {
    if (this.expiries[1] <= ++this.step) this.replayExpired(1);
    return this.winners[1];
  }

  /** Plays a changed slot's matches again, as far up as that makes a difference. */
  replay(slot: number): void {
    const { winners, expiries } = this;
    for (let node = (this.capacity + slot) >> 1; node > 0; node >>= 1) {
      const winner = winners[node];
      const expiry = expiries[node];
      this.play(node);
      if (winner !== slot && winners[node] === winner && expiries[node] === expiry) return;
    }
  }

  replayAll(): void {
    for (let node = this.capacity - 1; node > 0; node--) this.play(node);
  }

  grow(): void {
    const capacity = 2 * this.capacity;
    this.bases = grown(this.bases, capacity).fill(-Infinity, this.capacity);
    this.slopes = grown(this.slopes, capacity);
    this.orders = grown(this.orders, capacity);
    this.winners = new Int32Array(2 * capacity);
    for (let slot = 0; slot < capacity; slot++) this.winners[capacity + slot] = slot;
    this.expiries = new Float64Array(2 * capacity).fill(Infinity);
    this.capacity = capacity;
    this.replayAll();
  }

  private replayExpired(node: number): void {
    if (this.expiries[2 * node] <= this.step) this.replayExpired(2 * node);
    if (this.expiries[2 * node + 1] <= this.step) this.replayExpired(2 * node + 1);
    this.play(node);
  }

  private play(node: number): void {
    const { winners, expiries, bases, slopes, orders, step } = this;
    const left = winners[2 * node];
    const right = winners[2 * node + 1];
    const gain = slopes[right] - slopes[left];
    // Between two empty slots this is NaN, and the left one wins.
    const lead = bases[right] - bases[left] + gain * step;
    const rightWins = +(lead > 0) | (+(lead === 0) & +(orders[right] < orders[left]));
    // Arithmetic, not a branch: the processor cannot predict the winner.
    winners[node] = left ^ ((left ^ right) & -rightWins);
    let expiry = Math.min(expiries[2 * node], expiries[2 * node + 1]);
    if (gain * (1 - 2 * rightWins) > 0) expiry = Math.min(expiry, step + Math.max(1, Math.ceil(-lead / gain)));
    expiries[node] = expiry;
  }
}
