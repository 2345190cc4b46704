/** Hands out records and takes them back, so that a run in steady state allocates nothing. */
export class Records<T> {
  /** Every record ever made, in use or not. */
  readonly all: T[] = [];
  private readonly spare: T[] = [];
  private spareCount = 0;

  /** `make` is told how many exist already, so that it can enforce a limit. */
  constructor(private readonly make: (count: number) => T) {}

  get inUse(): number {
    return this.all.length - this.spareCount;
  }

  take(): T {
    return this.spareCount > 0 ? this.spare[--this.spareCount] : this.grow();
  }

  free(record: T): void {
    this.spare[this.spareCount++] = record;
  }

  private grow(): T {
    const record = this.make(this.all.length);
    this.all.push(record);
    return record;
  }
}
