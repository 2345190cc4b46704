import { INSTANCES_WITH_SERIES, instanceSubject, zoneSubject } from "../../metrics/catalog.js";
import type { Formula } from "../../metrics/figures.js";
import { LedgerFigures, SERVER_LAYOUT, serverFormulas } from "../../metrics/server-figures.js";
import { Ledger, Tally } from "../../metrics/tally.js";
import { configsOf } from "../../scenario/graph.js";
import { OUTSIDE, type Place } from "../../scenario/placement.js";
import type { Account } from "../books.js";
import type { Run } from "../run.js";

/** An instance's number, with its figures. A number that falls free goes to the next instance of the same zone and group. */
export interface Slot extends Place {
  readonly tally: Tally;
  /** Instances that had it before. */
  uses: number;
}

/** Numbers a service's instances, and opens the accounts of the service, its zones and its instances. */
export class Slots {
  readonly all: Slot[] = [];
  /** For what happens to the service and to no one instance. */
  readonly tally: Tally;
  private readonly free: Slot[] = [];
  private readonly whole: Ledger;
  private readonly zones = new Map<number, Ledger>();
  private readonly partFormulas: Map<string, Formula>;

  constructor(
    private readonly run: Run,
    private readonly service: string,
  ) {
    const configs = configsOf(run.scenario, service);
    const traits = {
      memory: configs.some(({ memory }) => memory !== undefined),
      memoryLimit: configs.some(({ memory }) => memory?.limit !== undefined),
      cost: configs.some(({ cost }) => cost !== undefined),
    };
    this.partFormulas = serverFormulas(traits, false);
    this.tally = new Tally(SERVER_LAYOUT, run.clock);
    this.whole = this.open(service, "service", serverFormulas(traits, true), true);
    this.whole.tallies.push(this.tally);
  }

  take(zone: number, group: number): Slot {
    const at = this.free.findIndex((slot) => slot.zone === zone && slot.group === group);
    if (at >= 0) return this.free.splice(at, 1)[0];
    const index = this.all.length;
    const slot = { index, zone, group, tally: new Tally(SERVER_LAYOUT, this.run.clock), uses: 0 };
    const own = this.open(
      instanceSubject(this.service, index),
      "instance",
      this.partFormulas,
      index < INSTANCES_WITH_SERIES,
    );
    for (const ledger of [this.whole, own, this.ledgerOf(zone)]) ledger?.tallies.push(slot.tally);
    this.all.push(slot);
    return slot;
  }

  giveBack(slot: Slot): void {
    slot.uses++;
    this.free.push(slot);
    this.free.sort((a, b) => a.index - b.index);
  }

  /** With one zone, its series would only repeat the service's. */
  private ledgerOf(zone: number): Ledger | undefined {
    const { scenario, books } = this.run;
    if (zone === OUTSIDE || scenario.zones.length === 1 || !books.keepsSeries) return undefined;
    if (!this.zones.has(zone))
      this.zones.set(zone, this.open(zoneSubject(this.service, scenario.zones[zone]), "zone", this.partFormulas, true));
    return this.zones.get(zone);
  }

  private open(subject: string, of: Account["of"], formulas: Map<string, Formula>, hasSeries: boolean): Ledger {
    const ledger = new Ledger(SERVER_LAYOUT, this.run.books.slices, hasSeries);
    this.run.books.open(subject, of, new LedgerFigures(ledger, formulas), ledger);
    return ledger;
  }
}
