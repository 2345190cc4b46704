import { draw } from "../../kernel/random.js";
import type { ProxyConfig } from "../../scenario/schema/proxy.js";
import { OutlierDetector } from "./outlier.js";
import { PassiveChecks } from "./passive-checks.js";
import { CHECKING, PeerState, UNHEALTHY } from "./peer.js";
import { SlowStart } from "./slow-start.js";
import { Tiers } from "./tiers.js";
import {
  type Arrival,
  type Attempt,
  FAILED,
  type Host,
  type Upstream,
  type UpstreamSurroundings,
  type Verdict,
} from "./types.js";

/** One proxy's balancer and checks. Throws `UserError` if `config` names a custom balancer that was not supplied. */
export function createUpstream(config: ProxyConfig, surroundings: UpstreamSurroundings): Upstream {
  return new PeerGroup(config, surroundings);
}

class PeerGroup implements Upstream {
  /** By host index. */
  private readonly peers: (PeerState | undefined)[] = [];
  private readonly tiers: Tiers;
  private readonly passive: PassiveChecks;
  private readonly slowStart: SlowStart | null;
  private readonly outliers: OutlierDetector | null;
  /** `least_time` reads `checkedSecond` of peers that have never failed; nothing else does. */
  private readonly checksEveryPick: boolean;
  /** Whether the balancers follow attempts as they open and close. */
  private readonly followsLoad: boolean;
  /** Several proxies each go round in an order of their own, or they would all begin by rushing instance 0. */
  private readonly shuffle: number | null;

  constructor(
    config: ProxyConfig,
    private readonly surroundings: UpstreamSurroundings,
  ) {
    const tiers = new Tiers(config, surroundings);
    const { opened, closed } = tiers.primaries.balancer;
    this.tiers = tiers;
    this.slowStart = config.slow_start > 0 ? new SlowStart(config.slow_start, tiers, surroundings.clock) : null;
    this.passive = new PassiveChecks(tiers, this.slowStart, surroundings);
    this.outliers = config.outlier ? new OutlierDetector(config.outlier, tiers, this.slowStart, surroundings) : null;
    this.checksEveryPick = config.balance === "least_time";
    this.followsLoad = opened !== undefined || closed !== undefined;
    this.shuffle = config.count === 1 ? null : surroundings.stream.int32();
  }

  get triesMax(): number {
    return this.tiers.size;
  }

  add(host: Host, arrival: Arrival): PeerState {
    const peer = new PeerState(host, this.shuffle === null ? host.index : draw(host.index, this.shuffle));
    this.peers[host.index] = peer;
    if (arrival === "checking") peer.out = CHECKING;
    this.list(peer, true);
    if (arrival === "initial") return peer;
    if (arrival === "added") this.slowStart?.begin(peer);
    this.surroundings.onOpening();
    return peer;
  }

  remove(peer: PeerState): void {
    if (peer.removed) return;
    this.setListed(peer, false);
    this.retire(peer);
    this.peers[peer.host.index] = undefined;
  }

  setListed(peer: PeerState, listed: boolean): void {
    if (peer.removed || peer.listed === listed) return;
    this.list(peer, listed);
    if (listed) this.slowStart?.begin(peer);
    else this.forgetPast(peer);
    // A departure can open the others too, by starting a panic or by leaving a single server.
    this.surroundings.onOpening();
  }

  setHealthy(peer: PeerState, healthy: boolean): void {
    const wasHealthy = (peer.out & (UNHEALTHY | CHECKING)) === 0;
    if (peer.removed || healthy === wasHealthy) return;
    if (healthy && peer.listed) this.slowStart?.begin(peer);
    this.tiers.setOut(peer, UNHEALTHY | CHECKING, healthy ? 0 : UNHEALTHY);
    this.surroundings.onOpening();
  }

  probePassed(peer: PeerState): void {
    const before = peer.out;
    this.outliers?.readmit(peer);
    if (peer.out !== before) this.surroundings.onOpening();
  }

  pick(attempt: Attempt): PeerState | null {
    const { tiers } = this;
    const pool = tiers.poolFor(attempt);
    if (pool === null) return null;
    this.slowStart?.catchUp();
    const peer = pool.balancer.pick(attempt);
    if (++peer.conns === peer.maxConns) tiers.refresh(peer);
    if (peer.fails > 0 || this.checksEveryPick) this.passive.picked(peer);
    if (this.followsLoad) {
      tiers.tierOf(peer).balancer.opened?.(peer);
      tiers.localPoolOf(peer)?.balancer.opened?.(peer);
    }
    return peer;
  }

  release(peer: PeerState, verdict: Verdict, status: number, startedMs: number): void {
    const { tiers } = this;
    if (peer.conns-- === peer.maxConns) tiers.refresh(peer);
    if (peer.removed) return;
    if (peer.listed) {
      if (verdict === FAILED) this.passive.failed(peer);
      else if (peer.fails > 0) this.passive.passed(peer);
      if (status !== 0) this.outliers?.record(peer, status);
    }
    if (this.followsLoad) {
      tiers.tierOf(peer).balancer.closed?.(peer, verdict, startedMs);
      tiers.localPoolOf(peer)?.balancer.closed?.(peer, verdict, startedMs);
    }
  }

  close(): void {
    this.outliers?.close();
    for (const peer of this.peers) if (peer !== undefined) this.retire(peer);
  }

  private list(peer: PeerState, listed: boolean): void {
    const { tiers } = this;
    tiers.setListed(peer, listed);
    this.outliers?.setListed(peer, listed);
    if (tiers.single) this.forgetPast(tiers.primaries.peers[0]);
  }

  private forgetPast(peer: PeerState): void {
    this.passive.forget(peer);
    this.slowStart?.cancel(peer);
  }

  /** Cancels the peer's timer and reports it back. From now on its attempts are only counted down. */
  private retire(peer: PeerState): void {
    peer.removed = true;
    this.forgetPast(peer);
    this.tiers.setOut(peer, peer.out, 0);
  }
}
