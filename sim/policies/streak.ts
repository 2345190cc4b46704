/** A verdict that changes only after so many probes in a row disagree with it. */
export class Streak {
  private against = 0;

  constructor(
    private readonly options: { fails: number; passes: number },
    public good: boolean,
  ) {}

  /** True if the verdict changed. */
  record(passed: boolean): boolean {
    this.against = passed === this.good ? 0 : this.against + 1;
    if (this.against < (this.good ? this.options.fails : this.options.passes)) return false;
    this.reset(passed);
    return true;
  }

  reset(good: boolean): void {
    this.good = good;
    this.against = 0;
  }
}
