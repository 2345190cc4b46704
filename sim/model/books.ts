import type { Clock } from "../kernel/clock.js";
import type { Subject } from "../metrics/catalog.js";
import type { Figures } from "../metrics/figures.js";
import { Meter, type OpenCalls } from "../metrics/meter.js";
import { Slices } from "../metrics/slices.js";
import type { Ledger } from "../metrics/tally.js";
import type { Scenario } from "../scenario/scenario.js";

/** Slices turn before anything else at their instant, so what happens at an edge belongs to the slice that it opens. */
const EDGE_RANK = 2;

/** Something that has figures. A zone has series but no metrics. */
export interface Account {
  of: Subject | "zone";
  figures: Figures;
  ledger: Ledger;
}

/** Keeps a run's figures, turns its slices, and stops the clock when all that counts has ended. */
export class Books implements OpenCalls {
  count = 0;
  readonly slices: Slices;
  /** By the prefix of their metrics. */
  readonly accounts = new Map<string, Account>();
  /** Called before each edge, for levels that rise on their own, such as a message's age. */
  readonly beforeEdge: (() => void)[] = [];
  private isOver = false;

  constructor(
    private readonly scenario: Scenario,
    private readonly clock: Clock,
    readonly keepsSeries: boolean,
  ) {
    const edgesMs = scenario.slo.flatMap(({ window }) => [window.fromMs, window.toMs]);
    this.slices = new Slices([scenario.warmup, ...edgesMs], scenario.duration, keepsSeries ? scenario.interval : null);
    this.awaitEdge();
  }

  open(subject: string, of: Account["of"], figures: Figures, ledger: Ledger): void {
    this.accounts.set(subject, { of, figures, ledger });
  }

  /** The meter of a client or a step, made on first use. */
  meter(subject: string): Meter {
    const known = this.accounts.get(subject)?.figures;
    if (known instanceof Meter) return known;
    const meter = new Meter(
      this.slices,
      this.clock,
      this,
      this.keepsSeries && Object.hasOwn(this.scenario.clients, subject),
    );
    this.open(subject, "caller", meter, meter.ledger);
    return meter;
  }

  /** Before the run: it will not wait for the calls of other subjects. */
  followOnly(subjects: Set<string>): void {
    for (const [subject, { figures }] of this.accounts) {
      if (figures instanceof Meter && !subjects.has(subject)) figures.open = { count: 0, onNone: (): void => {} };
    }
  }

  onNone(): void {
    if (this.slices.current === this.slices.count) this.end();
  }

  private end(): void {
    if (!this.isOver) this.clock.stop();
    this.isOver = true;
  }

  private awaitEdge(): void {
    this.clock.ranked(EDGE_RANK, this.slices.edgesMs[this.slices.current + 1], () => this.turn());
  }

  private turn(): void {
    const { slices } = this;
    for (const refresh of this.beforeEdge) refresh();
    for (const { ledger } of this.accounts.values()) ledger.record(slices.current);
    // A tally is in several ledgers, so its peaks restart only when all have read them.
    for (const { of, ledger } of this.accounts.values()) {
      if (of !== "instance" && of !== "zone") for (const tally of ledger.tallies) tally.restartPeaks();
    }
    if (++slices.current < slices.count) this.awaitEdge();
    else if (this.count === 0) this.end();
    else this.clock.ranked(EDGE_RANK, this.clock.nowMs + this.scenario.drain, () => this.end());
  }
}
