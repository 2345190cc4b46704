import type { PeerState } from "../upstream/peer.js";
import type { Balancer } from "./balancer.js";
import { Rotation, SCAN_MAX } from "./parts/rotation.js";
import { Seat, Seats } from "./parts/seats.js";

/** NGINX's default: weights 5, 1, 1 give A A B A C A A. */
export class RoundRobin implements Balancer<PeerState> {
  private readonly seats = new Seats(Seat);
  private readonly rotation = new Rotation(SCAN_MAX.steady);

  pick(): PeerState {
    return this.rotation.next();
  }

  changed(peer: PeerState): void {
    const seat = this.seats.of(peer);
    if (seat.slot >= 0) this.rotation.remove(seat);
    if (peer.eligible) this.rotation.add(seat);
  }
}
