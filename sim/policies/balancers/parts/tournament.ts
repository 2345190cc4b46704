import { grown } from "../../../kernel/arrays.js";
import type { Seat } from "./seats.js";

const NO_SLOT = -1;

/**
 * Finds the greatest of many current weights, each rising at a slope of its own, in about log n for a change or a step.
 * It is a kinetic tournament: each match remembers the step at which its loser would catch up, and only then is it
 * played again. Values are whole numbers, so ties are exact; the peer with the lower `order` wins them.
 */
export class Tournament {
  private size = 0;
  /** A power of two. Slot s is the leaf `capacity + s`, and the final is node 1. */
  private capacity = 0;
  private steps = 0;
  /** The latest winner, whose matches are replayed late: a ranking is about to remove it anyway. */
  private staleSlot = NO_SLOT;
  // By slot. A value is `base + slope * steps`, and an empty slot's is minus infinity.
  private bases = new Float64Array(0);
  private slopes = new Float64Array(0);
  private orders = new Int32Array(0);
  // By node: the winning slot, and the first step at which a match at or below the node may turn out otherwise.
  private winners = new Int32Array(0);
  private expiries = new Float64Array(0);

  /** Starts afresh with two seats or more, in the order of their slots. */
  load(seats: readonly Seat[]): this {
    if (seats.length > this.capacity) this.resize(1 << Math.ceil(Math.log2(seats.length)));
    this.bases.fill(-Infinity, seats.length);
    this.slopes.fill(0, seats.length);
    this.size = 0;
    this.staleSlot = NO_SLOT;
    for (const seat of seats) this.append(seat);
    this.playAll();
    return this;
  }

  /** It is whole already. Saying so keeps the engine from boxing every seat's weight. */
  valueAt(slot: number): number {
    return Math.trunc(this.bases[slot] + this.slopes[slot] * this.steps);
  }

  push(seat: Seat): void {
    this.replayStale();
    if (this.size === this.capacity) {
      this.resize(2 * this.capacity);
      this.playAll();
    }
    this.append(seat);
    this.replay(this.size - 1);
  }

  /** Gives the last slot's entry this slot, and returns the value that it had. */
  replaceWithLast(slot: number): number {
    const { bases, slopes, orders } = this;
    const value = this.valueAt(slot);
    const last = --this.size;
    if (this.staleSlot === slot) this.staleSlot = NO_SLOT;
    this.replayStale();
    if (slot !== last) {
      bases[slot] = bases[last];
      slopes[slot] = slopes[last];
      orders[slot] = orders[last];
      this.replay(slot);
    }
    bases[last] = -Infinity;
    slopes[last] = 0;
    this.replay(last);
    return value;
  }

  /** Raises every value by its slope, takes `price` from the greatest, and returns its slot. */
  step(price: number): number {
    this.replayStale();
    if (this.expiries[1] <= ++this.steps) this.replayExpired(1);
    this.staleSlot = this.winners[1];
    this.bases[this.staleSlot] -= price;
    return this.staleSlot;
  }

  private append(seat: Seat): void {
    const slot = this.size++;
    this.bases[slot] = seat.currentWeight - seat.weight * this.steps;
    this.slopes[slot] = seat.weight;
    this.orders[slot] = seat.peer.order;
  }

  private resize(capacity: number): void {
    this.bases = grown(this.bases, capacity).fill(-Infinity, this.capacity);
    this.slopes = grown(this.slopes, capacity);
    this.orders = grown(this.orders, capacity);
    this.winners = new Int32Array(2 * capacity);
    for (let slot = 0; slot < capacity; slot++) this.winners[capacity + slot] = slot;
    this.expiries = new Float64Array(2 * capacity).fill(Infinity);
    this.capacity = capacity;
  }

  private playAll(): void {
    for (let node = this.capacity - 1; node > 0; node--) this.play(node);
  }

  private replayStale(): void {
    if (this.staleSlot !== NO_SLOT) this.replay(this.staleSlot);
    this.staleSlot = NO_SLOT;
  }

  /** Plays a changed slot's matches again, as far up as that makes a difference. */
  private replay(slot: number): void {
    const { winners, expiries } = this;
    for (let node = (this.capacity + slot) >> 1; node > 0; node >>= 1) {
      const winner = winners[node];
      const expiry = expiries[node];
      this.play(node);
      if (winner !== slot && winners[node] === winner && expiries[node] === expiry) return;
    }
  }

  private replayExpired(node: number): void {
    if (this.expiries[2 * node] <= this.steps) this.replayExpired(2 * node);
    if (this.expiries[2 * node + 1] <= this.steps) this.replayExpired(2 * node + 1);
    this.play(node);
  }

  private play(node: number): void {
    const { winners, expiries, bases, slopes, orders, steps } = this;
    const left = winners[2 * node];
    const right = winners[2 * node + 1];
    const gain = slopes[right] - slopes[left];
    // Between two empty slots this is NaN, and the left one wins.
    const lead = bases[right] - bases[left] + gain * steps;
    const rightWins = +(lead > 0) | (+(lead === 0) & +(orders[right] < orders[left]));
    // Arithmetic, not a branch: the processor cannot predict the winner.
    winners[node] = left ^ ((left ^ right) & -rightWins);
    let expiry = Math.min(expiries[2 * node], expiries[2 * node + 1]);
    if (gain * (1 - 2 * rightWins) > 0) expiry = Math.min(expiry, steps + Math.max(1, Math.ceil(-lead / gain)));
    expiries[node] = expiry;
  }
}
