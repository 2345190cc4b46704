import type { Clock } from "../../kernel/clock.js";
import { draw, saltOf, unit } from "../../kernel/random.js";
import type { Balancer, Pool } from "../balancers/balancer.js";
import type { PeerState } from "./peer.js";
import type { Attempt } from "./types.js";

const BALANCE_SALT = saltOf("balance");

type BalancerMaker = (pool: Pool<PeerState>) => Balancer<PeerState>;

/** The peers that one balancer chooses among: the primaries, the backups, or one zone's primaries. */
export class PeerPool implements Pool<PeerState> {
  size = 0;
  /** How many have no reason to be out of service. */
  healthy = 0;
  eligible = 0;
  /** While set, its peers are used whatever their health. */
  panic = false;
  readonly balancer: Balancer<PeerState>;
  private readonly byIndex: (PeerState | undefined)[] = [];
  private inOrder: PeerState[] | null = null;

  constructor(
    private readonly clock: Clock,
    makeBalancer: BalancerMaker,
  ) {
    this.balancer = makeBalancer(this);
  }

  get peers(): readonly PeerState[] {
    this.inOrder ??= this.byIndex.filter((peer) => peer !== undefined);
    return this.inOrder;
  }

  get nowMs(): number {
    return this.clock.nowMs;
  }

  random(attempt: Attempt, nth: number): number {
    return unit(draw(draw(attempt.id, BALANCE_SALT), nth));
  }

  setMember(peer: PeerState, member: boolean): void {
    this.byIndex[peer.host.index] = member ? peer : undefined;
    this.inOrder = null;
    this.size += member ? 1 : -1;
    if (peer.out === 0) this.healthy += member ? 1 : -1;
  }

  /** `change` is 1 if the peer became eligible, -1 if it ceased to be, and 0 if only its weight changed. */
  notify(peer: PeerState, change: number): void {
    this.eligible += change;
    this.balancer.changed?.(peer);
  }
}
