import type { ProxyConfig } from "../../scenario/schema/proxy.js";
import { balancerFor } from "../balancers/index.js";
import { EJECTED, type PeerState, type Roster } from "./peer.js";
import { PeerPool } from "./pool.js";
import type { Attempt, UpstreamSurroundings } from "./types.js";

/** Envoy takes a tier to be whole while its healthy share, times 1.4, reaches 100%. */
const OVERPROVISIONING_PERCENT = 140;

/** Sorts the peers into pools, and keeps each one's `eligible` true to its state, so that no pick has to scan. */
export class Tiers implements Roster {
  size = 0;
  single = false;
  readonly primaries: PeerPool;
  private backups: PeerPool | null = null;
  private readonly zones: (PeerPool | undefined)[] = [];
  /** The latest retry's tried peers. They stay out until the next pick, which is often that request's next retry. */
  private readonly withheld: PeerState[] = [];

  constructor(
    private readonly config: ProxyConfig,
    private readonly surroundings: UpstreamSurroundings,
  ) {
    this.primaries = this.newPool(false);
  }

  /** The pool that an attempt is balanced over, or null if no peer is eligible for it. */
  poolFor(attempt: Attempt): PeerPool | null {
    const { primaries, withheld, backups } = this;
    const tried = attempt.tried as readonly PeerState[] | null;
    if (withheld.length > 0 || (tried !== null && tried.length > 0)) this.withhold(tried ?? NOBODY);
    // A request that has reached the backups never goes back.
    const pastPrimaries = withheld.length > 0 && withheld[withheld.length - 1].host.backup;
    if (primaries.eligible === 0 || pastPrimaries) return backups !== null && backups.eligible > 0 ? backups : null;
    const local = this.zonePool(attempt.zone);
    return local !== undefined && local.eligible > 0 ? local : primaries;
  }

  tierOf(peer: PeerState): PeerPool {
    if (!peer.backup) return this.primaries;
    this.backups ??= this.newPool(true);
    return this.backups;
  }

  /** The second pool that a peer is in, under `prefer_zone`. */
  localPoolOf(peer: PeerState): PeerPool | undefined {
    return peer.backup || this.zones.length === 0 ? undefined : this.zonePool(peer.host.zone);
  }

  setListed(peer: PeerState, listed: boolean): void {
    const { zone, backup } = peer.host;
    if (this.config.prefer_zone && zone >= 0 && !backup) this.zones[zone] ??= this.newPool(false);
    peer.listed = listed;
    this.tierOf(peer).setMember(peer, listed);
    this.localPoolOf(peer)?.setMember(peer, listed);
    this.size += listed ? 1 : -1;
    this.single = this.size === 1 && this.primaries.size === 1;
    this.refresh(peer);
    this.reviewPanic();
  }

  setOut(peer: PeerState, mask: number, reasons: number): void {
    const before = peer.out;
    const after = (before & ~mask) | reasons;
    if (after === before) return;
    peer.out = after;
    if (peer.listed && (before === 0 || after === 0)) {
      this.tierOf(peer).healthy += after === 0 ? 1 : -1;
      this.refresh(peer);
      this.reviewPanic();
    }
    const ejected = (after & EJECTED) !== 0;
    if (ejected !== ((before & EJECTED) !== 0)) this.surroundings.onEjection(peer, ejected);
  }

  reweigh(peer: PeerState): void {
    if (peer.eligible) this.notify(peer, 0);
  }

  refresh(peer: PeerState): void {
    const { maxConns } = peer;
    const inService = peer.listed && (peer.out === 0 || this.tierOf(peer).panic);
    const eligible = inService && !peer.withheld && (maxConns === 0 || peer.conns < maxConns);
    if (eligible === peer.eligible) return;
    peer.eligible = eligible;
    this.notify(peer, eligible ? 1 : -1);
  }

  private notify(peer: PeerState, change: number): void {
    this.tierOf(peer).notify(peer, change);
    this.localPoolOf(peer)?.notify(peer, change);
  }

  private zonePool(zone: number): PeerPool | undefined {
    return zone >= 0 && zone < this.zones.length ? this.zones[zone] : undefined;
  }

  private newPool(backup: boolean): PeerPool {
    return new PeerPool(this.surroundings.clock, (pool) => balancerFor(pool, backup, this.config, this.surroundings));
  }

  private withhold(tried: readonly PeerState[]): void {
    const { withheld } = this;
    let shared = 0;
    while (shared < withheld.length && shared < tried.length && withheld[shared] === tried[shared]) shared++;
    while (withheld.length > shared) this.setWithheld(withheld.pop() as PeerState, false);
    for (let position = shared; position < tried.length; position++) {
      withheld.push(tried[position]);
      this.setWithheld(tried[position], true);
    }
  }

  private setWithheld(peer: PeerState, withheld: boolean): void {
    peer.withheld = withheld;
    this.refresh(peer);
  }

  private reviewPanic(): void {
    if (this.config.panic_below === 0) return;
    const { primaries, backups } = this;
    const short = healthPercent(primaries) + healthPercent(backups) < 100;
    this.setPanic(primaries, short);
    if (backups !== null) this.setPanic(backups, short);
  }

  private setPanic(tier: PeerPool, short: boolean): void {
    const panic = short && tier.healthy / tier.size < this.config.panic_below;
    if (panic === tier.panic) return;
    tier.panic = panic;
    for (const peer of tier.peers) this.refresh(peer);
  }
}

const NOBODY: readonly PeerState[] = [];

function healthPercent(tier: PeerPool | null): number {
  return tier === null || tier.size === 0 ? 0 : Math.floor((OVERPROVISIONING_PERCENT * tier.healthy) / tier.size);
}
