import { Sampler } from "../../kernel/distribution.js";
import { draw, saltOf } from "../../kernel/random.js";
import { MEMORY_BYTES, MEMORY_SHARE } from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import type { MemoryConfig } from "../../scenario/schema/service.js";
import type { Task } from "./task.js";

const HELD_SALT = saltOf("memory");
const LEAK_SALT = saltOf("leak");

/** A process's memory, in whole bytes so that taking and giving back leaves nothing over. */
export class Memory {
  usedBytes: number;
  limitBytes = Infinity;
  private readonly perRequest: Sampler;
  private readonly leak: Sampler;
  private readonly pressureAbove: number;
  private readonly pressureSlowdown: number;

  constructor(
    private readonly config: MemoryConfig,
    private readonly tally: Tally,
  ) {
    this.usedBytes = Math.round(config.base);
    this.perRequest = new Sampler(config.per_request);
    this.leak = new Sampler(config.leak);
    this.pressureAbove = config.pressure?.above ?? Infinity;
    this.pressureSlowdown = config.pressure?.slowdown ?? 1;
  }

  get share(): number {
    return this.usedBytes / this.limitBytes;
  }

  get slowdown(): number {
    return this.share > this.pressureAbove ? this.pressureSlowdown : 1;
  }

  get isExhausted(): boolean {
    return this.usedBytes > this.limitBytes;
  }

  readSettings(): void {
    this.limitBytes = this.config.limit ?? Infinity;
    this.shift(0);
  }

  take(task: Task): void {
    task.memoryBytes = Math.round(this.perRequest.sample(draw(task.id, HELD_SALT)) * task.size);
    this.shift(task.memoryBytes + Math.round(this.leak.sample(draw(task.id, LEAK_SALT))));
  }

  shift(byBytes: number): void {
    this.usedBytes += byBytes;
    const bytes = Math.min(this.usedBytes, this.limitBytes);
    this.tally.gauge(MEMORY_BYTES, bytes);
    this.tally.gauge(MEMORY_SHARE, bytes / this.limitBytes);
  }
}
