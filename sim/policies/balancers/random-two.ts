import { nthId } from "../../kernel/random.js";
import type { PeerState } from "../upstream/peer.js";
import type { Attempt } from "../upstream/types.js";
import { DRAWS_MAX, Drawing } from "./parts/drawing.js";
import { WeightLine } from "./parts/weight-line.js";

/** Of two different peers drawn by weight, the one with fewer open attempts for its weight; on a tie, the second. */
export class RandomTwo extends Drawing {
  private readonly line = new WeightLine(this.pool);

  protected draw(attempt: Attempt): PeerState | null {
    let first: PeerState | null = null;
    for (let nth = 0; nth < DRAWS_MAX; nth++) {
      const peer = this.line.atShare(this.pool.random(attempt, nth));
      if (!this.accepts(peer, nthId(attempt.id, 0, nth)) || peer === first) continue;
      if (first !== null) return first.conns * peer.host.weight < peer.conns * first.host.weight ? first : peer;
      first = peer;
    }
    return null;
  }
}
