import { unit } from "../../kernel/random.js";
import { CONNECTIONS } from "../../metrics/server-figures.js";
import type { Instance } from "../instance/instance.js";
import type { Pool } from "../instance/pool.js";
import type { Service } from "./service.js";

/** The pooled connections that a service's instances have accepted. As PostgreSQL, a full one refuses at once. */
export class Connections {
  private total = 0;
  private readonly counts = new Map<Instance, number>();
  private readonly byPool = new Map<Pool, Instance[]>();

  constructor(private readonly service: Service) {}

  /** Opens one for `pool` on the instance that has the fewest; false if none would take it. */
  open(pool: Pool): boolean {
    const { network } = this.service.run;
    let best: Instance | null = null;
    for (const instance of this.service.members) {
      const count = this.countOn(instance);
      if (instance.serving === null || count >= (instance.config.max_connections ?? Infinity)) continue;
      if (network.isCut(pool.scope.zone, instance.zone)) continue;
      if (best === null || (best.backup === instance.backup ? count < this.countOn(best) : best.backup))
        best = instance;
    }
    if (best === null) return false;
    this.byPool.getOrInsert(pool, []).push(best);
    this.shift(best, 1);
    return true;
  }

  close(pool: Pool, count: number): void {
    const held = this.byPool.get(pool) ?? [];
    for (const instance of held.splice(held.length - count, count)) this.shift(instance, -1);
    if (held.length === 0) this.byPool.delete(pool);
  }

  /** The instance's process has ended, and its connections with it. */
  dropAll(instance: Instance): void {
    if (this.countOn(instance) === 0) return;
    this.shift(instance, -this.countOn(instance));
    for (const [pool, held] of this.byPool) {
      const kept = held.filter((other) => other !== instance);
      this.byPool.set(pool, kept);
      pool.lose(held.length - kept.length);
    }
  }

  private countOn(instance: Instance): number {
    return this.counts.get(instance) ?? 0;
  }

  private shift(instance: Instance, by: number): void {
    const count = this.countOn(instance) + by;
    if (count === 0) this.counts.delete(instance);
    else this.counts.set(instance, count);
    this.total += by;
    this.service.tally.gauge(CONNECTIONS, this.total);
  }
}

/**
 * Fills the pools of time 0. Services take turns in proportion to their instances, from a random start, so that when
 * connections run short the order of the file does not decide who goes without.
 */
export function fillPools(services: Service[]): void {
  const turns = services.flatMap(({ id, fleet: { instances } }) =>
    [...instances].map(({ index, serving }) => ({ serving, turn: (index + unit(id)) / instances.size })),
  );
  for (const { serving } of turns.sort((a, b) => a.turn - b.turn))
    for (const pool of serving?.pools.values() ?? []) pool.fill();
}
