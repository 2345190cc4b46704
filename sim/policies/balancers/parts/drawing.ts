import type { PeerState } from "../../upstream/peer.js";
import type { Attempt } from "../../upstream/types.js";
import type { Balancer, Pool } from "../balancer.js";
import { RoundRobin } from "../round-robin.js";

/** NGINX gives up after this many draws. */
export const DRAWS_MAX = 21;

/** A method that draws among all the peers, usable or not, and leaves the choice to round robin if that fails. */
export abstract class Drawing implements Balancer<PeerState> {
  private readonly fallback = new RoundRobin();

  constructor(protected readonly pool: Pool<PeerState>) {}

  pick(attempt: Attempt): PeerState {
    return (this.pool.peers.length > 1 ? this.draw(attempt) : null) ?? this.fallback.pick();
  }

  changed(peer: PeerState): void {
    this.fallback.changed(peer);
  }

  protected abstract draw(attempt: Attempt): PeerState | null;
}
