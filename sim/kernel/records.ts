export interface Pooled {
  /** How many were made before it. */
  readonly serial: number;
  nextSpare: Pooled | null;
}

/** So many records are always at hand, however few are in use. */
const AT_HAND_MIN = 64;

/**
 * Hands out records and takes them back, so that a run in steady state allocates nothing.
 *
 * Those that a burst brought about are shelved once it is over. Left in use, they would spread the work over all the
 * memory that the burst took, which makes the rest of the run up to twice as slow. For the same reason the oldest
 * leave the shelf first.
 */
export class Records<T extends Pooled> {
  /** Every record ever made, in use or not. */
  readonly all: T[] = [];
  inUse = 0;
  private atHand: Pooled | null = null;
  /** A bit for each record on the shelf. No word before `firstShelf` has one. */
  private readonly shelves: number[] = [];
  private firstShelf = 0;

  /** `make` is given the record's serial number, and can enforce a limit by it. */
  constructor(private readonly make: (serial: number) => T) {}

  take(): T {
    const record = this.atHand;
    this.inUse++;
    if (record === null) return this.fetch();
    this.atHand = record.nextSpare;
    return record as T;
  }

  free(record: T): void {
    if (record.serial >= 2 * --this.inUse + AT_HAND_MIN) this.shelve(record.serial);
    else {
      record.nextSpare = this.atHand;
      this.atHand = record;
    }
  }

  private shelve(serial: number): void {
    this.shelves[serial >> 5] |= 1 << serial;
    this.firstShelf = Math.min(this.firstShelf, serial >> 5);
  }

  private fetch(): T {
    const { shelves } = this;
    for (; this.firstShelf < shelves.length; this.firstShelf++) {
      const shelf = shelves[this.firstShelf];
      if (shelf === 0) continue;
      shelves[this.firstShelf] = shelf & (shelf - 1);
      return this.all[(this.firstShelf << 5) + 31 - Math.clz32(shelf & -shelf)];
    }
    if (this.all.length % 32 === 0) shelves.push(0);
    const record = this.make(this.all.length);
    this.all.push(record);
    return record;
  }
}
