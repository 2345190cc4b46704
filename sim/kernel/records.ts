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
 * memory that the burst took, which makes the rest of the run up to twice as slow.
 */
export class Records<T extends Pooled> {
  /** Every record ever made, in use or not. */
  readonly all: T[] = [];
  inUse = 0;
  private atHand: Pooled | null = null;
  private readonly shelved: T[] = [];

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
    if (record.serial >= 2 * --this.inUse + AT_HAND_MIN) this.shelved.push(record);
    else {
      record.nextSpare = this.atHand;
      this.atHand = record;
    }
  }

  private fetch(): T {
    if (this.shelved.length > 0) return this.shelved.pop() as T;
    const record = this.make(this.all.length);
    this.all.push(record);
    return record;
  }
}
