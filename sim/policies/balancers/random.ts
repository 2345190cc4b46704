import { nthId } from "../../kernel/random.js";
import type { PeerState } from "../upstream/peer.js";
import type { Attempt } from "../upstream/types.js";
import { DRAWS_MAX, Drawing } from "./parts/drawing.js";
import { WeightLine } from "./parts/weight-line.js";

/** Any eligible peer, with a chance in proportion to its weight. */
export class Random extends Drawing {
  private readonly line = new WeightLine(this.pool);

  protected draw(attempt: Attempt): PeerState | null {
    for (let nth = 0; nth < DRAWS_MAX; nth++) {
      const peer = this.line.atShare(this.pool.random(attempt, nth));
      if (this.accepts(peer, nthId(attempt.id, 0, nth))) return peer;
    }
    return null;
  }
}
