import { grown } from "../kernel/arrays.js";
import { draw } from "../kernel/random.js";

const FIRST_CAPACITY = 16;
/** No entry. Entry 0 is the head of the ring that keeps the order of use. */
export const ABSENT = 0;

/**
 * Numbers kept by key, in order of use, in typed arrays: a million keys take some 50 MB. An entry is an index that
 * stays good until its key is removed.
 */
export class KeyTable {
  size = 0;
  /** For each entry: its key, then the user's `width` numbers. One key's data shares a cache line. */
  private cells: Float64Array;
  /** For each entry: the next newer and the next older. */
  private links = new Int32Array(2 * FIRST_CAPACITY);
  /** Open addressing with linear probing; at most half full. */
  private buckets = new Int32Array(2 * FIRST_CAPACITY);
  private readonly stride: number;
  private entriesMade = 1;
  private freeEntry = ABSENT;

  /** `onGrow` is told of each new entry's room, so that it can enforce a limit. */
  constructor(
    width: number,
    private readonly onGrow: () => void,
  ) {
    this.stride = width + 1;
    this.cells = new Float64Array(this.stride * FIRST_CAPACITY);
  }

  find(key: number): number {
    return this.buckets[this.bucketOf(key)];
  }

  /** The key must be absent. The entry is the newest, and its numbers are whatever was there before. */
  add(key: number): number {
    const entry = this.freeEntry === ABSENT ? this.newEntry() : this.freeEntry;
    if (entry === this.freeEntry) this.freeEntry = this.links[2 * entry];
    this.cells[entry * this.stride] = key;
    this.buckets[this.bucketOf(key)] = entry;
    this.link(entry);
    this.size++;
    return entry;
  }

  get(entry: number, field: number): number {
    return this.cells[entry * this.stride + 1 + field];
  }

  set(entry: number, field: number, value: number): void {
    this.cells[entry * this.stride + 1 + field] = value;
  }

  /** Makes the entry the newest. */
  touch(entry: number): void {
    this.unlink(entry);
    this.link(entry);
  }

  /** The least recently used entry, or `ABSENT`. */
  oldest(): number {
    return this.links[0];
  }

  remove(entry: number): void {
    const { buckets, cells, stride } = this;
    const mask = buckets.length - 1;
    let hole = this.bucketOf(cells[entry * stride]);
    // Later entries of the same run move back, unless that would put them before their home.
    for (let at = (hole + 1) & mask; buckets[at] !== ABSENT; at = (at + 1) & mask) {
      const home = hashOf(cells[buckets[at] * stride]);
      if (((at - home) & mask) < ((at - hole) & mask)) continue;
      buckets[hole] = buckets[at];
      hole = at;
    }
    buckets[hole] = ABSENT;
    this.unlink(entry);
    this.links[2 * entry] = this.freeEntry;
    this.freeEntry = entry;
    this.size--;
  }

  /** Where the key is, or else where it would go. */
  private bucketOf(key: number): number {
    const { buckets, cells, stride } = this;
    const mask = buckets.length - 1;
    let at = hashOf(key) & mask;
    while (buckets[at] !== ABSENT && cells[buckets[at] * stride] !== key) at = (at + 1) & mask;
    return at;
  }

  private link(entry: number): void {
    const { links } = this;
    const newest = links[1];
    links[2 * newest] = entry;
    links[2 * entry] = ABSENT;
    links[2 * entry + 1] = newest;
    links[1] = entry;
  }

  private unlink(entry: number): void {
    const { links } = this;
    links[2 * links[2 * entry] + 1] = links[2 * entry + 1];
    links[2 * links[2 * entry + 1]] = links[2 * entry];
  }

  private newEntry(): number {
    this.onGrow();
    if (2 * this.entriesMade === this.links.length) {
      this.cells = grown(this.cells, 2 * this.cells.length);
      this.links = grown(this.links, 2 * this.links.length);
      this.buckets = new Int32Array(this.links.length);
      // No entry is free, or this one would not be new.
      for (let entry = 1; entry < this.entriesMade; entry++)
        this.buckets[this.bucketOf(this.cells[entry * this.stride])] = entry;
    }
    return this.entriesMade++;
  }
}

function hashOf(key: number): number {
  return draw(key | 0, 0x9e3779b9 | 0);
}
