import type { PeerState } from "../upstream/peer.js";
import type { Balancer } from "./balancer.js";
import { Ranking } from "./parts/ranking.js";
import { Seat, Seats } from "./parts/seats.js";

/** The fewest open attempts for its weight. */
export class LeastConn implements Balancer<PeerState> {
  private readonly seats = new Seats(Seat);
  private readonly ranking = new Ranking();

  pick(): PeerState {
    return this.ranking.best();
  }

  changed(peer: PeerState): void {
    this.ranking.place(this.seats.of(peer), peer.conns);
  }

  opened(peer: PeerState): void {
    this.changed(peer);
  }

  closed(peer: PeerState): void {
    this.changed(peer);
  }
}
