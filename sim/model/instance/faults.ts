import { Sampler } from "../../kernel/distribution.js";
import { draw, unit } from "../../kernel/random.js";
import type { InstanceFault } from "../../scenario/scenario.js";
import { SUCCESS } from "../calls.js";

/** A fault under way. `salt` sets its draws apart from other faults'. */
export interface Strike {
  readonly event: InstanceFault;
  readonly salt: number;
}

/** No speed-up is worth more, and it keeps a speed finite. */
const SLOWDOWN_MIN = 1e-6;

/** The faults on one instance, and what they come to together. */
export class Faults {
  isCrashed = false;
  isDark = false;
  isHung = false;
  isPaused = false;
  isUnhealthy = false;
  ignoresRequests = false;
  addsErrors = false;
  slowdown = 1;
  private readonly strikes = new Set<Strike>();
  private errors: { salt: number; share: number; status: number | undefined }[] = [];
  private delays: { salt: number; sampler: Sampler }[] = [];

  /** `id` is the instance's own random number. */
  constructor(private readonly id: number) {}

  get any(): boolean {
    return this.strikes.size > 0;
  }

  add(strike: Strike): void {
    this.strikes.add(strike);
    this.sumUp();
  }

  /** False if it was not there. */
  remove(strike: Strike): boolean {
    const wasThere = this.strikes.delete(strike);
    this.sumUp();
    return wasThere;
  }

  /** A deadlock dies with its process. */
  cureHangs(): void {
    for (const strike of this.strikes) if (strike.event.do === "hang") this.remove(strike);
  }

  /** The status that `errors` events give a request that would have succeeded. */
  errorStatus(bits: number, usualStatus: number): number {
    for (const { salt, share, status } of this.errors) if (unit(draw(bits, salt)) < share) return status ?? usualStatus;
    return SUCCESS;
  }

  /** What `latency` events add to a request's round trip. */
  delayMs(id: number): number {
    let totalMs = 0;
    for (const { salt, sampler } of this.delays) totalMs += sampler.sample(draw(id, salt));
    return totalMs;
  }

  private sumUp(): void {
    const strikes = [...this.strikes];
    const has = (kind: InstanceFault["do"]): boolean => strikes.some(({ event }) => event.do === kind);
    this.isCrashed = has("crash");
    this.isDark = has("blackhole");
    this.isHung = has("hang");
    this.isPaused = has("pause");
    this.isUnhealthy = has("unhealthy");
    this.addsErrors = has("errors");
    this.ignoresRequests = this.isHung || this.isPaused;
    this.errors = strikes.flatMap(({ event, salt }) =>
      event.do === "errors" ? [{ salt, share: event.error_rate, status: event.status }] : [],
    );
    this.delays = strikes.flatMap(({ event, salt }) =>
      event.do === "latency" ? [{ salt, sampler: new Sampler(event.delay) }] : [],
    );
    const factors = strikes.map(({ event, salt }) =>
      event.do === "slow" ? new Sampler(event.factor).sample(draw(this.id, salt)) : 1,
    );
    this.slowdown = Math.max(
      factors.reduce((product, factor) => product * factor, 1),
      SLOWDOWN_MIN,
    );
  }
}
