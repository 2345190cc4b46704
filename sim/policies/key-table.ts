import { grown } from "../kernel/arrays.js";

const FIRST_CAPACITY = 16;
/** No entry. Entry 0 is the head of the ring that keeps the order of use. */
export const ABSENT = 0;

// An entry begins with three links, in the room of two numbers. Then come its key and the user's numbers.
const NEWER = 0;
const OLDER = 1;
/** The next entry of its bucket, or the next that is free. */
const NEXT = 2;
const KEY = 2;
const FIELDS = 3;

/**
 * Numbers kept by key, in order of use, in typed arrays: a million keys take some 60 MB. An entry is an index that
 * stays good until its key is removed.
 *
 * Keys are ranks, the popular ones lowest, so a key's low bits name its bucket. That leaves few to share one, and keeps
 * the buckets that are asked for most in the processor's cache, where a hash would scatter them.
 */
export class KeyTable {
  size = 0;
  /** Two views of the same memory, so that one fetch brings all of an entry. */
  private cells: Float64Array;
  private links: Int32Array;
  private buckets = new Int32Array(2 * FIRST_CAPACITY);
  private readonly stride: number;
  /** Where the next new entry goes. An entry is the index of its first cell. */
  private end: number;
  private freeEntry = ABSENT;

  /** `onGrow` is told of each new entry's room, so that it can enforce a limit. */
  constructor(
    width: number,
    private readonly onGrow: () => void,
  ) {
    this.stride = FIELDS + width;
    this.end = this.stride;
    this.cells = new Float64Array(this.stride * FIRST_CAPACITY);
    this.links = new Int32Array(this.cells.buffer);
  }

  find(key: number): number {
    const { cells, links } = this;
    let entry = this.buckets[this.bucketOf(key)];
    while (entry !== ABSENT && cells[entry + KEY] !== key) entry = links[2 * entry + NEXT];
    return entry;
  }

  /** The key must be absent. The entry is the newest, and its numbers are whatever was there before. */
  add(key: number): number {
    const entry = this.freeEntry === ABSENT ? this.newEntry() : this.freeEntry;
    if (entry === this.freeEntry) this.freeEntry = this.links[2 * entry + NEXT];
    this.cells[entry + KEY] = key;
    this.putInBucket(entry);
    this.link(entry);
    this.size++;
    return entry;
  }

  get(entry: number, field: number): number {
    return this.cells[entry + FIELDS + field];
  }

  set(entry: number, field: number, value: number): void {
    this.cells[entry + FIELDS + field] = value;
  }

  /** Makes the entry the newest. */
  touch(entry: number): void {
    this.unlink(entry);
    this.link(entry);
  }

  /** The least recently used entry, or `ABSENT`. */
  oldest(): number {
    return this.links[NEWER];
  }

  remove(entry: number): void {
    const { buckets, links } = this;
    const bucket = this.bucketOf(this.cells[entry + KEY]);
    let before = buckets[bucket];
    if (before === entry) buckets[bucket] = links[2 * entry + NEXT];
    else {
      while (links[2 * before + NEXT] !== entry) before = links[2 * before + NEXT];
      links[2 * before + NEXT] = links[2 * entry + NEXT];
    }
    this.unlink(entry);
    links[2 * entry + NEXT] = this.freeEntry;
    this.freeEntry = entry;
    this.size--;
  }

  private bucketOf(key: number): number {
    return key & (this.buckets.length - 1);
  }

  private putInBucket(entry: number): void {
    const bucket = this.bucketOf(this.cells[entry + KEY]);
    this.links[2 * entry + NEXT] = this.buckets[bucket];
    this.buckets[bucket] = entry;
  }

  private link(entry: number): void {
    const { links } = this;
    const newest = links[OLDER];
    links[2 * newest + NEWER] = entry;
    links[2 * entry + NEWER] = ABSENT;
    links[2 * entry + OLDER] = newest;
    links[OLDER] = entry;
  }

  private unlink(entry: number): void {
    const { links } = this;
    const newer = links[2 * entry + NEWER];
    const older = links[2 * entry + OLDER];
    links[2 * newer + OLDER] = older;
    links[2 * older + NEWER] = newer;
  }

  private newEntry(): number {
    const { end, stride } = this;
    this.onGrow();
    if (end === this.cells.length) {
      this.cells = grown(this.cells, 2 * end);
      this.links = new Int32Array(this.cells.buffer);
      this.buckets = new Int32Array(2 * this.buckets.length);
      // No entry is free, or this one would not be new.
      for (let entry = stride; entry < end; entry += stride) this.putInBucket(entry);
    }
    this.end += stride;
    return end;
  }
}
