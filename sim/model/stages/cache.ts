import { List } from "../../kernel/list.js";
import { CACHE_EVICTIONS, CACHE_HITS, CACHE_LOOKUPS } from "../../metrics/cache-columns.js";
import type { Meter } from "../../metrics/meter.js";
import { OK, PLAIN, STALE } from "../../metrics/outcomes.js";
import type { Tally } from "../../metrics/tally.js";
import { CacheStore } from "../../policies/cache-store.js";
import type { Conditions } from "../../policies/conditions.js";
import { ABSENT } from "../../policies/key-table.js";
import type { CacheConfig } from "../../scenario/schema/call-policy.js";
import type { Call } from "../call.js";
import { orphan, setSuccess } from "../calls.js";
import type { Scope } from "../scope.js";
import { cacheKeyOf, type KeySpace, warm } from "./cache-keys.js";
import { Forking } from "./forking.js";

/** Where a cache stands. */
export interface CacheSite {
  /** A proxy's cache is NGINX's. A caller's is exact in time, wakes its waiters at once, and ends a fetch when its caller leaves. */
  isProxy: boolean;
  /** The service whose answers it holds, if it holds one's. */
  service: string | null;
  tallies: Tally[];
  /** A caller's meter, for which a hit is not an attempt. */
  meter: Meter | null;
  staleOn: Conditions;
  /** What `warm` fills it with. */
  keySpaces(): KeySpace[];
}

// What a fetch is for, in its `tag`.
const BYPASSING = 0;
const STORING = 1;
const LOCKING = 2;

// In a waiting call's `attempts`: it stands in its key's list of waiters, or it will look again at its `pickedMs`.
const IN_LIST = -1;
const POLLING = -2;

/** NGINX does not wake a request that waits for a lock: the request looks again this often. */
const POLL_MS = 500;

export class Cache extends Forking {
  readonly services: string[];
  private readonly store: CacheStore;
  private readonly servesWhileUpdating: boolean;
  /** By key: the fetch that holds the lock or is refreshing the entry. */
  private readonly holders = new Map<number, Call>();
  private readonly waiters = new Map<number, List<Call>>();
  /** Fetches that nobody waits for, and a proxy's waiters whose clients have left. */
  private readonly orphans = new Set<Call>();
  /** Whether work goes on after its client has left: in a proxy, for as long as that lives. */
  private outlastsClients: boolean;

  constructor(
    scope: Scope,
    private readonly config: CacheConfig,
    private readonly site: CacheSite,
  ) {
    super(scope.run);
    const { run } = scope;
    this.services = [site.service ?? scope.name, scope.name];
    this.outlastsClients = site.isProxy;
    this.servesWhileUpdating = config.use_stale.includes("updating");
    this.store = new CacheStore(config, {
      clock: run.clock,
      wall: site.isProxy ? run.wall : null,
      onEviction: (): void => this.count(CACHE_EVICTIONS),
      onGrow: run.entryCounter(scope, site.service ?? scope.name),
    });
    if (config.warm && run.clock.nowMs === 0)
      warm(this.store, config, site.keySpaces(), run.stream(`warm/${scope.name}`));
    scope.enrol(run.caches, this);
    scope.onClose(() => {
      this.outlastsClients = false;
      for (const call of this.orphans) {
        const isWaiter = call.waitingAt === this;
        if (isWaiter) this.stopWaiting(call);
        this.endFetch(call, !isWaiter);
      }
    });
  }

  flush(): void {
    this.store.flush();
  }

  override take(call: Call): void {
    if (call.idempotent && call.key >= 0) {
      call.noteMs = this.clock.nowMs;
      call.attempts = 0;
      this.lookUp(call);
    } else this.fetch(call, BYPASSING);
  }

  private lookUp(call: Call): void {
    const { store, config } = this;
    const key = this.keyOf(call);
    const entry = store.lookUp(key);
    if (entry !== ABSENT && store.isFresh(entry)) {
      this.count(CACHE_HITS);
      this.serve(call, entry, PLAIN);
    } else if (entry !== ABSENT && this.servesWhileUpdating) {
      if (this.holders.has(key)) this.serve(call, entry, STALE);
      else if (!config.background_update) this.fetch(call, LOCKING);
      else {
        this.site.meter?.addAttempts(call.slice, 1);
        this.serve(call, entry, STALE);
        this.leaveRunning(this.fetch(call, LOCKING, false));
      }
    } else if (config.lock && (entry === ABSENT || !this.site.isProxy)) this.lockOrWait(call, key);
    else this.fetch(call, STORING);
  }

  private serve(call: Call, entry: number, degraded: number): void {
    this.count(CACHE_LOOKUPS);
    this.site.meter?.addAttempts(call.slice, -1);
    this.copyEntry(call, entry, degraded);
    this.answerSoon(call);
  }

  private copyEntry(call: Call, entry: number, degraded: number): void {
    setSuccess(call, Math.max(degraded, this.store.degraded(entry)), this.store.ageMs(entry));
  }

  private fetch(call: Call, role: number, isLookup: boolean = true): Call {
    if (isLookup && call.idempotent && call.key >= 0) this.count(CACHE_LOOKUPS);
    const fetch = call.deserted ? call : this.run.calls.fork(call, call.id);
    fetch.tag = role;
    fetch.startedMs = this.clock.nowMs;
    if (role === LOCKING) this.holders.set(this.keyOf(call), fetch);
    this.below.take(fetch);
    return fetch;
  }

  private lockOrWait(call: Call, key: number): void {
    const { nowMs } = this.clock;
    const holder = this.holders.get(key);
    const lockLeftMs = holder === undefined ? 0 : holder.startedMs + this.config.lock_age - nowMs;
    const patienceMs = call.noteMs + this.config.lock_timeout - nowMs;
    // A microsecond is rounding, not time to wait.
    if (lockLeftMs < 0.001) this.fetch(call, LOCKING);
    else if (patienceMs < 0.001 && call.deserted) this.endFetch(call, false);
    else if (patienceMs < 0.001) this.fetch(call, BYPASSING);
    else if (this.site.isProxy) this.poll(call, Math.min(POLL_MS, nowMs === call.noteMs ? patienceMs : lockLeftMs));
    else {
      this.waiters.getOrInsertComputed(key, () => new List()).push(call);
      call.attempts = IN_LIST;
      this.waitFor(call, Math.min(patienceMs, lockLeftMs), this.lookAgain);
    }
  }

  private poll(call: Call, afterMs: number): void {
    call.attempts = POLLING;
    call.pickedMs = this.clock.nowMs + afterMs;
    this.waitFor(call, afterMs, this.lookAgain);
  }

  private readonly lookAgain = (call: Call): void => {
    this.woken(call);
    this.leaveWaiters(call);
    if (call.deserted && this.store.lookUp(this.keyOf(call)) !== ABSENT) this.endFetch(call, false);
    else this.lookUp(call);
  };

  /** NGINX does not notice that a waiter's client has left: the waiter stays, and may yet take the lock. */
  protected override abandonWaiting(call: Call): void {
    if (call.attempts === POLLING && this.outlastsClients) {
      const waiter = this.run.calls.fork(call, call.id);
      waiter.deserted = true;
      waiter.tag = BYPASSING;
      waiter.noteMs = call.noteMs;
      this.leaveRunning(waiter);
      this.poll(waiter, call.pickedMs - this.clock.nowMs);
    }
    this.leaveWaiters(call);
  }

  private leaveWaiters(call: Call): void {
    const isListed = call.attempts === IN_LIST;
    call.attempts = 0;
    if (!isListed) return;
    const key = this.keyOf(call);
    const waiting = this.waiters.get(key) as List<Call>;
    waiting.remove(call);
    if (waiting.size === 0) this.waiters.delete(key);
  }

  answer(fetch: Call): void {
    const { tag: role, parent: call } = fetch;
    const key = this.keyOf(fetch);
    if (fetch.cause === OK && role !== BYPASSING && !fetch.deserted)
      this.store.put(key, this.clock.nowMs, Math.max(fetch.ageMs, 0), fetch.degraded);
    if (call === null) {
      this.endFetch(fetch, false);
      return;
    }
    this.unlock(fetch);
    this.run.calls.join(fetch);
    if (call.cause === OK) call.ageMs = Math.max(call.ageMs, 0);
    else if (role !== BYPASSING && this.site.staleOn.match(call)) {
      const entry = this.store.lookUp(key);
      if (entry !== ABSENT) this.copyEntry(call, entry, STALE);
    }
    this.above.answer(call);
  }

  /**
   * NGINX lets a fetch that could be stored run on after its client has left, and then throws the answer away: it
   * sends the header before it stores anything, and gives up when that fails.
   */
  protected override abandon(call: Call): void {
    const fetch = call.child as Call;
    fetch.deserted = this.outlastsClients && fetch.tag !== BYPASSING;
    if (fetch.deserted) this.leaveRunning(fetch);
    else this.endFetch(fetch, true);
  }

  private leaveRunning(fetch: Call): void {
    orphan(fetch);
    this.orphans.add(fetch);
  }

  private endFetch(fetch: Call, withdraws: boolean): void {
    if (withdraws) this.below.withdraw(fetch);
    this.unlock(fetch);
    this.orphans.delete(fetch);
    fetch.deserted = false;
    this.run.calls.drop(fetch);
  }

  private unlock(fetch: Call): void {
    if (fetch.tag !== LOCKING || this.holders.get(this.keyOf(fetch)) !== fetch) return;
    this.holders.delete(this.keyOf(fetch));
    for (let call = this.waiters.get(this.keyOf(fetch))?.first ?? null; call !== null; call = call.next) {
      this.stopWaiting(call);
      this.waitFor(call, 0, this.lookAgain);
    }
  }

  /** A proxy's cache holds every endpoint's answers; a caller's holds those of its one target. */
  private keyOf(call: Call): number {
    return this.site.isProxy ? cacheKeyOf(call.key, call.endpoint) : call.key;
  }

  private count(column: number): void {
    for (const tally of this.site.tallies) tally.count(column);
  }
}
