import type { WallClock } from "../kernel/wall-clock.js";
import type { CacheConfig } from "../scenario/schema/call-policy.js";
import { ABSENT, KeyTable } from "./key-table.js";

const STORED_MS = 0;
const DATA_AGE_MS = 1;
const USED_MS = 2;
const DEGRADED = 3;

export interface CacheSurroundings {
  readonly clock: { readonly nowMs: number };
  /** NGINX keeps a cache's times in whole wall-clock seconds. Null for an application's cache, which is exact. */
  readonly wall: WallClock | null;
  onEviction(): void;
  onGrow(): void;
}

/** A cache's entries: which are fresh, which are stale, and which go. */
export class CacheStore {
  private readonly table: KeyTable;
  private readonly entriesMax: number;
  private readonly validMs: number;
  private readonly inactiveMs: number;

  constructor(
    config: CacheConfig,
    private readonly surroundings: CacheSurroundings,
  ) {
    this.table = new KeyTable(4, surroundings.onGrow);
    this.entriesMax = config.max_entries ?? Infinity;
    // NGINX's entry is fresh through the whole of its last second.
    this.validMs = config.valid + (surroundings.wall ? 1000 : 0);
    this.inactiveMs = config.inactive;
  }

  /** The key's entry, or `ABSENT`. Looking keeps an entry alive, even a stale one. */
  lookUp(key: number): number {
    const { table } = this;
    const { nowMs } = this.surroundings.clock;
    const deadBeforeMs = this.tick(nowMs) - this.inactiveMs;
    while (table.size > 0 && table.get(table.oldest(), USED_MS) <= deadBeforeMs) this.evictOldest();
    const entry = table.find(key);
    if (entry !== ABSENT) this.use(entry, nowMs);
    return entry;
  }

  isFresh(entry: number): boolean {
    return this.tick(this.surroundings.clock.nowMs) - this.tick(this.table.get(entry, STORED_MS)) < this.validMs;
  }

  /** Since its data left the source, which may be through other caches. */
  ageMs(entry: number): number {
    return this.surroundings.clock.nowMs - this.table.get(entry, STORED_MS) + this.table.get(entry, DATA_AGE_MS);
  }

  /** A copy of a degraded answer is as degraded as the answer was. */
  degraded(entry: number): number {
    return this.table.get(entry, DEGRADED) | 0;
  }

  put(key: number, storedMs: number, dataAgeMs: number, degraded: number): void {
    const { table } = this;
    let entry = table.find(key);
    if (entry === ABSENT) {
      if (table.size >= this.entriesMax) this.evictOldest();
      entry = table.add(key);
    }
    table.set(entry, STORED_MS, storedMs);
    table.set(entry, DATA_AGE_MS, dataAgeMs);
    table.set(entry, DEGRADED, degraded);
    this.use(entry, this.surroundings.clock.nowMs);
  }

  flush(): void {
    while (this.table.size > 0) this.table.remove(this.table.oldest());
  }

  private use(entry: number, nowMs: number): void {
    this.table.set(entry, USED_MS, this.tick(nowMs));
    this.table.touch(entry);
  }

  private evictOldest(): void {
    this.table.remove(this.table.oldest());
    this.surroundings.onEviction();
  }

  /** A time as this cache's clock shows it. */
  private tick(ms: number): number {
    const { wall } = this.surroundings;
    return wall === null ? ms : wall.secondAt(ms) * 1000;
  }
}
