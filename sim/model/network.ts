import { meanOf, Sampler } from "../kernel/distribution.js";
import { OUTSIDE } from "../scenario/placement.js";
import type { Scenario } from "../scenario/scenario.js";

/** What lies between zones: delays, and partitions. */
export class Network {
  /** Whether anything can ever happen to a request on its way. */
  readonly matters: boolean;
  /** Whether an event ever puts a delay in front of an instance. */
  readonly hasLatencyFaults: boolean;
  private readonly sameZone: Sampler;
  private readonly crossZone: Sampler;
  private readonly zones: number;
  /** By pair of zones: the partitions between them. */
  private readonly cuts: Int32Array;

  constructor({ network, zones, events }: Scenario) {
    this.sameZone = new Sampler(network.same_zone);
    this.crossZone = new Sampler(network.cross_zone);
    this.zones = zones.length;
    this.cuts = new Int32Array(zones.length ** 2);
    this.hasLatencyFaults = events.some((event) => event.do === "latency");
    this.matters =
      meanOf(network.same_zone) + meanOf(network.cross_zone) > 0 ||
      this.hasLatencyFaults ||
      events.some((event) => event.do === "partition");
  }

  /** One way. */
  delayMs(from: number, to: number, bits: number): number {
    return (from === to && from !== OUTSIDE ? this.sameZone : this.crossZone).sample(bits);
  }

  isCut(from: number, to: number): boolean {
    return from !== OUTSIDE && to !== OUTSIDE && this.cuts[from * this.zones + to] > 0;
  }

  /** A partition begins (1) or ends (-1). */
  shiftCuts(one: number, other: number, by: number): void {
    this.cuts[one * this.zones + other] += by;
    this.cuts[other * this.zones + one] += by;
  }
}
