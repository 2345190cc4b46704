import type { PeerState } from "../../upstream/peer.js";
import type { Pool } from "../balancer.js";
import { Marks } from "./marks.js";

/** A pool's peers laid end to end, each as long as its weight. */
export class WeightLine {
  private peers: readonly PeerState[] = [];
  private length = 0;
  /** Each peer's last point; null while every weight is 1. */
  private ends: Marks | null = null;

  constructor(private readonly pool: Pool<PeerState>) {}

  /** The peer at `point`, going round the line as often as it takes. */
  at(point: number): PeerState {
    this.follow();
    return this.ownerOf(point % this.length);
  }

  /** The peer that far along the line; `share` is below 1. */
  atShare(share: number): PeerState {
    this.follow();
    return this.ownerOf(Math.floor(share * this.length));
  }

  private ownerOf(point: number): PeerState {
    return this.peers[this.ends === null ? point : this.ends.firstFrom(point)];
  }

  private follow(): void {
    if (this.pool.peers !== this.peers) this.layOut(this.pool.peers);
  }

  private layOut(peers: readonly PeerState[]): void {
    this.peers = peers;
    this.length = 0;
    const ends = Float64Array.from(peers, ({ host }) => {
      this.length += host.weight;
      return this.length - 1;
    });
    this.ends = this.length === peers.length ? null : new Marks(ends, this.length);
  }
}
