/** Millionths of a retry: whole numbers do not drift. */
const ONE = 1_000_000;

/** Holds retries to a share of traffic, so that an outage cannot multiply its own load. It starts full. */
export class RetryBudget {
  private readonly earned: number;
  private readonly creditMax: number;
  private credit: number;

  constructor(options: { ratio: number; burst: number }) {
    this.earned = Math.round(options.ratio * ONE);
    this.creditMax = Math.round(options.burst * ONE);
    this.credit = this.creditMax;
  }

  onNewCall(): void {
    this.credit = Math.min(this.credit + this.earned, this.creditMax);
  }

  admitRetry(): boolean {
    if (this.credit < ONE) return false;
    this.credit -= ONE;
    return true;
  }
}
