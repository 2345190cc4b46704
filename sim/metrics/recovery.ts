const WINDOW_MS = 10_000;
const WINDOW_REQUESTS = 200;
const HOLD_MS = 30_000;
const DROP_ALLOWED = 0.05;
const ERRORS_ALLOWED = 4;
const TICKS_MAX = 200_000;

/** What users are promised: that all but a share of requests succeed within a time. */
export interface Promised {
  limitMs: number;
  allowedShare: number;
}

/** A caller's requests and successes by the second in which they began, whatever the series' interval. */
export class SuccessLog {
  /** A second, unless the run lasts for days. */
  private readonly tickMs: number;
  private readonly ticks: number;
  // One entry past the end takes what begins after it.
  private readonly begun: Float64Array;
  /** A row for each tick, with an entry for each promise: the successes that kept it. */
  private readonly kept: Float64Array;
  private readonly limitsMs: Float64Array;

  /** The first promise must be the one without a time limit. */
  constructor(
    private readonly durationMs: number,
    private readonly promises: Promised[],
  ) {
    this.tickMs = 1000 * Math.ceil(durationMs / 1000 / TICKS_MAX);
    this.ticks = Math.ceil(durationMs / this.tickMs);
    this.begun = new Float64Array(this.ticks + 1);
    this.kept = new Float64Array((this.ticks + 1) * promises.length);
    this.limitsMs = Float64Array.from(promises, ({ limitMs }) => limitMs);
  }

  begin(startedMs: number): void {
    this.begun[this.tickOf(startedMs)]++;
  }

  succeed(startedMs: number, latencyMs: number): void {
    const { kept, limitsMs } = this;
    const row = this.tickOf(startedMs) * limitsMs.length;
    kept[row]++;
    for (let index = 1; index < limitsMs.length; index++) if (latencyMs <= limitsMs[index]) kept[row + index]++;
  }

  /** Whether, and how long after `faultsEndMs`, the success rate was back for good at its level before `firstFaultMs`. */
  recovery(
    warmupMs: number,
    firstFaultMs: number,
    faultsEndMs: number,
  ): { recovered: number | null; recoveryS: number | null } {
    const windows = this.windowsOf(0);
    const level = windows.rate(Math.ceil(warmupMs / this.tickMs), Math.floor(firstFaultMs / this.tickMs));
    const first = Math.ceil(faultsEndMs / this.tickMs);
    if (Number.isNaN(level) || faultsEndMs + HOLD_MS > this.durationMs || windows.requests(first, this.ticks) === 0) {
      return { recovered: null, recoveryS: null };
    }
    const isLow = (from: number, to: number): boolean =>
      !(level - windows.rate(from, to) <= Math.max(DROP_ALLOWED, noise(level, windows.requests(from, to))) + 1e-12);
    let back = first;
    for (let tick = first; tick < this.ticks; tick++) {
      const end = windows.endOf(tick);
      // A window cut short by the end of the run is judged only if there is no whole one to go by.
      if (end <= this.ticks ? isLow(tick, end) : tick === back && isLow(tick, this.ticks)) back = tick + 1;
    }
    const backMs = back === first ? faultsEndMs : back * this.tickMs;
    return backMs + HOLD_MS > this.durationMs
      ? { recovered: 0, recoveryS: null }
      : { recovered: 1, recoveryS: (backMs - faultsEndMs) / 1000 };
  }

  /** When a promise was first broken by more than chance explains; infinity if never. */
  firstHurtMs(warmupMs: number): number {
    const times = this.promises.map(({ allowedShare }, index) => {
      const windows = this.windowsOf(index);
      const isHurt = (from: number, to: number): boolean =>
        1 - windows.rate(from, to) > allowedShare + noise(allowedShare, windows.requests(from, to));
      for (let tick = Math.ceil(warmupMs / this.tickMs); tick < this.ticks; tick++) {
        const end = Math.min(windows.endOf(tick), this.ticks);
        if (!isHurt(tick, end)) continue;
        // The window may open well before the trouble that it holds.
        let start = tick;
        while (start + 1 < end && !isHurt(start, start + 1)) start++;
        return start * this.tickMs;
      }
      return Infinity;
    });
    return Math.min(...times);
  }

  private windowsOf(promise: number): Windows {
    const kept = this.kept.filter((_, at) => at % this.promises.length === promise);
    return new Windows(this.begun, kept, this.ticks, Math.ceil(WINDOW_MS / this.tickMs));
  }

  private tickOf(ms: number): number {
    const { durationMs, tickMs, ticks } = this;
    return ms < durationMs ? (ms / tickMs) | 0 : ticks;
  }
}

function noise(share: number, requests: number): number {
  return ERRORS_ALLOWED * Math.sqrt((share * (1 - share)) / requests);
}

/** Sums over stretches of ticks, in constant time. */
class Windows {
  private readonly begunBefore: Float64Array;
  private readonly keptBefore: Float64Array;
  private end = 0;

  constructor(
    begun: Float64Array,
    kept: Float64Array,
    private readonly ticks: number,
    private readonly widthMin: number,
  ) {
    this.begunBefore = new Float64Array(ticks + 1);
    this.keptBefore = new Float64Array(ticks + 1);
    for (let tick = 0; tick < ticks; tick++) {
      this.begunBefore[tick + 1] = this.begunBefore[tick] + begun[tick];
      this.keptBefore[tick + 1] = this.keptBefore[tick] + kept[tick];
    }
  }

  requests(from: number, to: number): number {
    return from < to && to <= this.ticks ? this.begunBefore[to] - this.begunBefore[from] : 0;
  }

  /** NaN without requests. */
  rate(from: number, to: number): number {
    const requests = this.requests(from, to);
    return requests > 0 ? (this.keptBefore[to] - this.keptBefore[from]) / requests : Number.NaN;
  }

  /** The end of the window that opens at `from`; past the last tick if it does not fit. Ask in rising order. */
  endOf(from: number): number {
    this.end = Math.max(this.end, from + this.widthMin);
    while (this.end <= this.ticks && this.requests(from, this.end) < WINDOW_REQUESTS) this.end++;
    return this.end;
  }
}
