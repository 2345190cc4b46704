import { nthId } from "../../kernel/random.js";
import type { PeerState } from "../upstream/peer.js";
import type { Attempt } from "../upstream/types.js";
import { CRC_START, checksum, withDecimal, withKey } from "./parts/crc32.js";
import { DRAWS_MAX, Drawing } from "./parts/drawing.js";
import { WeightLine } from "./parts/weight-line.js";

/** NGINX's `hash`: a key keeps to one peer, but most keys move when a peer is added or removed. */
export class Hash extends Drawing {
  private readonly line = new WeightLine(this.pool);

  protected draw({ key }: Attempt): PeerState | null {
    if (key < 0) return null;
    let point = 0;
    for (let round = 0; round < DRAWS_MAX; round++) {
      point += (checksum(withKey(round === 0 ? CRC_START : withDecimal(CRC_START, round), key)) >>> 16) & 0x7fff;
      const peer = this.line.at(point);
      if (this.accepts(peer, nthId(key, 0, round))) return peer;
    }
    return null;
  }
}
