import { Appointment } from "../../kernel/appointment.js";
import type { Clock } from "../../kernel/clock.js";
import { exponential } from "../../kernel/exponential.js";
import { draw, type Stream, saltOf } from "../../kernel/random.js";
import { type RateSegment, ratePerSAt, rateSegmentsOf, requestsUntil } from "../../scenario/load.js";
import type { RateStage } from "../../scenario/schema/client.js";
import type { Client } from "./client.js";

const GAP_SALT = saltOf("gap");
const PROCESS_SALT = saltOf("process");

/**
 * Arrivals at a rate that may step and ramp. Each comes when the area under the rate since the one before reaches a
 * draw: exponential for Poisson arrivals, and 1 for even ones.
 */
export class OpenLoad {
  private readonly clock: Clock;
  private readonly stream: Stream;
  private readonly isEven: boolean;
  private readonly processes: number;
  private segments: RateSegment[] = [];
  private segment = 0;
  private readonly next = new Appointment<OpenLoad>(arrive, this);
  private turn = 0;
  /** The area that the next arrival waits for, and since when. */
  private area = 0.5;
  private sinceMs = 0.5;
  /** Until when the rate holds still, and the mean time between arrivals until then. */
  private steadyUntilMs = 0.5;
  private meanGapMs = 0.5;

  constructor(private readonly client: Client) {
    const { run, config, name } = client;
    this.clock = run.clock;
    this.clock.favour(this.next);
    this.stream = run.stream(`client/${name}`);
    this.isEven = config.arrivals === "even";
    this.processes = config.count;
    this.area = this.isEven ? 0.5 : exponential(this.stream.int32());
    const written = config.rate;
    let [stages, stagesAtMs, load]: [RateStage[] | undefined, number, number] = [undefined, config.at, Number.NaN];
    run.scope.readSettings(() => {
      if (stages === config.rate && load === run.scenario.load) return;
      // Stages that an operator sets count from that moment.
      if (stages !== config.rate)
        stagesAtMs = config.rate === written ? config.at : Math.max(config.at, this.clock.nowMs);
      [stages, load] = [config.rate, run.scenario.load];
      const lengthMs = config.for === undefined ? undefined : config.at + config.for - stagesAtMs;
      this.follow(rateSegmentsOf({ ...config, at: stagesAtMs, for: lengthMs }, load));
    });
    run.scope.onClose(() => this.clock.unset(this.next));
  }

  arrive(): void {
    const id = this.stream.int32();
    this.area = this.isEven ? 1 : exponential(draw(id, GAP_SALT));
    const { clock } = this;
    const dueMs = clock.nowMs + this.area * this.meanGapMs;
    this.sinceMs = clock.nowMs;
    if (dueMs < this.steadyUntilMs) clock.set(this.next, dueMs);
    else this.plan();
    this.client.send(id, this.processes === 1 ? 0 : this.nextProcess(id));
  }

  /** Splitting at random keeps each process's arrivals Poisson, and taking turns keeps them even. */
  private nextProcess(id: number): number {
    if (!this.isEven) return draw(id, PROCESS_SALT) >>> 2;
    this.turn = (this.turn + 1) % this.processes;
    return this.turn;
  }

  private follow(segments: RateSegment[]): void {
    const covered = requestsUntil(this.segments, this.clock.nowMs) - requestsUntil(this.segments, this.sinceMs);
    this.area = Math.max(0, this.area - covered);
    this.segments = segments;
    this.segment = 0;
    this.clock.unset(this.next);
    this.plan();
  }

  private plan(): void {
    const { segments, clock } = this;
    this.sinceMs = clock.nowMs;
    for (let area = this.area; this.segment < segments.length; this.segment++) {
      const segment = segments[this.segment];
      const fromMs = Math.max(clock.nowMs, segment.fromMs);
      const perS = ratePerSAt(segment, fromMs);
      if (fromMs >= segment.toMs || perS + segment.toPerS <= 0) continue;
      const available = ((perS + segment.toPerS) * (segment.toMs - fromMs)) / 2000;
      if (area < available) {
        clock.set(this.next, fromMs + timeToCover(area, perS, segment));
        this.steadyUntilMs = segment.fromPerS === segment.toPerS ? segment.toMs : 0;
        this.meanGapMs = 1000 / perS;
        return;
      }
      area -= available;
    }
  }
}

function arrive(load: OpenLoad): void {
  load.arrive();
}

function timeToCover(area: number, perS: number, { fromMs, toMs, fromPerS, toPerS }: RateSegment): number {
  if (fromPerS === toPerS) return (1000 * area) / perS;
  const slopePerS2 = (1000 * (toPerS - fromPerS)) / (toMs - fromMs);
  // The root of a quadratic, in the form that stays exact when the slope is small.
  return area === 0 ? 0 : (2000 * area) / (perS + Math.sqrt(Math.max(0, perS * perS + 2 * slopePerS2 * area)));
}
