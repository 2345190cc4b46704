import { type Linked, List } from "../../../kernel/list.js";
import type { PeerState } from "../../upstream/peer.js";
import { Tournament } from "./tournament.js";

const NO_SLOT = -1;
/** Sorting for a cycle, and rebuilding after one, pay off only if the members then stay for a while. */
const QUIET_LAPS = 2;
const QUIET_STEPS = 32;

/** A peer's place with one balancer. */
export class Seat implements Linked<Seat> {
  /** NGINX's current weight, times 100. It is kept here, frozen, while the seat is in no rotation. */
  currentWeight = 0;
  rotation: Rotation | null = null;
  slot = NO_SLOT;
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
    const { index } = peer.host;
    const seat = this.seats[index];
    if (seat !== undefined && seat.peer === peer) return seat;
    const fresh = new this.NewSeat(peer);
    this.seats[index] = fresh;
    return fresh;
  }
}

/**
 * NGINX's smooth weighted round robin, pick for pick, without its pass over all the peers. At each step every member
 * gains its weight; the one with the most is picked and gives up the sum of the weights.
 */
export class Rotation {
  size = 0;
  private totalWeight = 0;
  private readonly tournament = new Tournament();
  private readonly seats: Seat[] = [];
  private readonly freeSlots: number[] = [];
  private readonly weakened = new List<Seat>();
  /** The latest winner, whose matches are replayed late: a load balancer is about to remove it anyway. */
  private staleSlot = NO_SLOT;
  private quietSteps = 0;
  /** Members of equal weight soon take turns in a fixed order. Then a cursor does, and the tournament rests. */
  private cycle: Seat[] | null = null;
  private cursor = 0;

  add(seat: Seat): void {
    const { tournament } = this;
    const { peer } = seat;
    const weight = peer.effectiveWeight * peer.rampPercent;
    const slot = this.freeSlots.pop() ?? this.size;
    this.disturb(slot);
    if (slot === tournament.capacity) tournament.grow();
    tournament.set(slot, seat.currentWeight, weight, peer.order);
    tournament.replay(slot);
    this.seats[slot] = seat;
    this.size++;
    this.totalWeight += weight;
    seat.rotation = this;
    seat.slot = slot;
    seat.weakened = peer.effectiveWeight < peer.host.weight;
    if (seat.weakened) this.weakened.push(seat);
  }

  remove(seat: Seat): void {
    const { tournament } = this;
    const { slot } = seat;
    this.disturb(slot);
    seat.currentWeight = tournament.valueAt(slot);
    seat.rotation = null;
    if (seat.weakened) this.weakened.remove(seat);
    this.size--;
    this.totalWeight -= tournament.slopes[slot];
    this.freeSlots.push(slot);
    tournament.set(slot, -Infinity, 0, 0);
    tournament.replay(slot);
  }

  /** It must have a member. */
  next(): PeerState {
    const { cycle, tournament } = this;
    if (cycle === null) return this.nextByTournament();
    const seat = cycle[this.cursor];
    if (++this.cursor === cycle.length) this.cursor = 0;
    tournament.step++;
    tournament.bases[seat.slot] -= this.totalWeight;
    return seat.peer;
  }

  /** Its one member, with no step taken. */
  only(): PeerState {
    return this.seats[this.tournament.leader()].peer;
  }

  private nextByTournament(): PeerState {
    const { tournament } = this;
    if (this.staleSlot !== NO_SLOT) tournament.replay(this.staleSlot);
    const slot = tournament.advance();
    const { peer } = this.seats[slot];
    tournament.bases[slot] -= this.totalWeight;
    this.staleSlot = slot;
    if (this.weakened.size > 0) this.strengthen();
    else if (++this.quietSteps === QUIET_LAPS * this.size + QUIET_STEPS) this.findCycle();
    return peer;
  }

  private strengthen(): void {
    for (let left = this.weakened.size; left > 0; left--) {
      const seat = this.weakened.first as Seat;
      this.remove(seat);
      seat.peer.effectiveWeight = Math.min(seat.peer.effectiveWeight + 1, seat.peer.host.weight);
      this.add(seat);
    }
  }

  /** If the leader's next turn would put it behind all the others, so will each one's after it, for ever. */
  private findCycle(): void {
    const { bases, slopes } = this.tournament;
    const members = this.seats.filter((seat, slot) => seat.rotation === this && seat.slot === slot);
    if (members.some((seat) => slopes[seat.slot] * this.size !== this.totalWeight)) return;
    const behind = (a: Seat, b: Seat, handicap = 0): number =>
      bases[b.slot] - bases[a.slot] + handicap || a.peer.order - b.peer.order;
    members.sort(behind);
    this.quietSteps = 0;
    if (behind(members[0], members[members.length - 1], this.totalWeight) <= 0) return;
    this.cycle = members;
    this.cursor = 0;
  }

  /** Brings the tournament up to date, before `slot` is changed. */
  private disturb(slot: number): void {
    if (this.cycle !== null) this.tournament.replayAll();
    else if (this.staleSlot !== NO_SLOT && this.staleSlot !== slot) this.tournament.replay(this.staleSlot);
    this.cycle = null;
    this.staleSlot = NO_SLOT;
    this.quietSteps = 0;
  }
}
