import { draw, saltOf, unit } from "../../../kernel/random.js";
import { FULL_RAMP, type PeerState } from "../../upstream/peer.js";
import type { Attempt } from "../../upstream/types.js";
import type { Balancer, Pool } from "../balancer.js";
import { RoundRobin } from "../round-robin.js";

/** NGINX gives up after this many draws. */
export const DRAWS_MAX = 21;
const RAMP_SALT = saltOf("ramp");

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

  /**
   * NGINX has no slow start for these methods. Here a ramping peer keeps that share of the draws that fall on it, by the
   * luck of `bits`, which lowers its weight as much as with round robin.
   */
  protected accepts(peer: PeerState, bits: number): boolean {
    return (
      peer.eligible &&
      (peer.rampPercent === FULL_RAMP || FULL_RAMP * unit(draw(bits, RAMP_SALT + peer.order)) < peer.rampPercent)
    );
  }

  protected abstract draw(attempt: Attempt): PeerState | null;
}
