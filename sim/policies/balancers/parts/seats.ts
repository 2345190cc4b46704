import type { Linked } from "../../../kernel/list.js";
import type { PeerState } from "../../upstream/peer.js";

/** A peer's place with one balancer. Weights are in hundredths, for slow start. */
export class Seat implements Linked<Seat> {
  /** NGINX's current weight, which is frozen while the seat is in no rotation. */
  currentWeight = 0;
  /** What it gains at each step. */
  weight = 0;
  /** Its position among its rotation's members, or -1. */
  slot = -1;
  /** The number of its level in a ranking. */
  level = 0;
  /** Whether it is in its rotation's list of those that are regaining effective weight. */
  weakened = false;
  previous: Seat | null = null;
  next: Seat | null = null;
  constructor(readonly peer: PeerState) {}
}

/** The seats of a balancer, by host index. An index that is used again gets a fresh one. */
export class Seats<S extends Seat> {
  private readonly seats: (S | undefined)[] = [];
  constructor(private readonly NewSeat: new (peer: PeerState) => S) {}

  of(peer: PeerState): S {
    const { index } = peer;
    const seat = this.seats[index];
    if (seat !== undefined && seat.peer === peer) return seat;
    const fresh = new this.NewSeat(peer);
    this.seats[index] = fresh;
    return fresh;
  }
}
