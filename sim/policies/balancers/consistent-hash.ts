import { nthId } from "../../kernel/random.js";
import type { PeerState } from "../upstream/peer.js";
import type { Attempt } from "../upstream/types.js";
import { CRC_START, checksum, withKey } from "./parts/crc32.js";
import { DRAWS_MAX, Drawing } from "./parts/drawing.js";
import { type Ring, ringOf } from "./parts/ring.js";

/** A ring is dear to build, so it has places for peers yet to come, and is kept until it is this many times too big. */
const ROOM_TO_GROW = 1.25;
const OVERSIZE_MAX = 4;

/** NGINX's `hash consistent`: when a peer is added or removed, only its own keys move. */
export class ConsistentHash extends Drawing {
  private peers: readonly PeerState[] = [];
  private byIndex: (PeerState | undefined)[] = [];
  private ring: Ring | null = null;

  protected draw({ key }: Attempt): PeerState | null {
    if (key < 0) return null;
    if (this.pool.peers !== this.peers) this.follow(this.pool.peers);
    const { points, owners } = this.ring as Ring;
    let position = points.firstFrom(checksum(withKey(CRC_START, key)));
    for (let misses = 0; misses < DRAWS_MAX; position++) {
      if (position === owners.length) position = 0;
      const peer = this.byIndex[owners[position]];
      // An absent peer's points would not be on NGINX's ring, so they are no miss.
      if (peer === undefined) continue;
      if (this.accepts(peer, nthId(key, 0, misses))) return peer;
      misses++;
    }
    return null;
  }

  private follow(peers: readonly PeerState[]): void {
    const known = this.ring?.weights ?? [];
    const oversize = sum(known) > OVERSIZE_MAX * sum(peers.map(({ host }) => host.weight));
    if (oversize) this.ring = ringOf(weightsOf(peers, []));
    else if (peers.some(({ host }) => known[host.index] !== host.weight)) this.ring = ringOf(weightsOf(peers, known));
    this.peers = peers;
    this.byIndex = new Array((this.ring as Ring).weights.length).fill(undefined);
    for (const peer of peers) this.byIndex[peer.host.index] = peer;
  }
}

/** Weights by host index: the peers', the `known` ones for gaps, and the last peer's for those that may follow it. */
function weightsOf(peers: readonly PeerState[], known: readonly number[]): number[] {
  const last = peers[peers.length - 1].host;
  const length = last.index + 1 + Math.floor(peers.length * (ROOM_TO_GROW - 1));
  const weights = Array.from({ length }, (_, index) => (index > last.index ? last.weight : (known[index] ?? 0)));
  for (const { host } of peers) weights[host.index] = host.weight;
  return weights;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
