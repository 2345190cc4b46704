import { List } from "../../../kernel/list.js";
import type { PeerState } from "../../upstream/peer.js";
import type { Seat } from "./seats.js";
import { Tournament } from "./tournament.js";

/** Up to this many members, a pass over them all is the quickest way; to more, if they come and go at every step. */
export const SCAN_MAX: { steady: number; changing: number } = { steady: 64, changing: 256 };
/** Sorting for a cycle pays off only if the members then stay for a while. */
const QUIET_LAPS = 2;
const QUIET_STEPS = 32;

/**
 * NGINX's smooth weighted round robin, pick for pick. At each step every member gains its weight; the one with the
 * most is picked and gives up the sum of the weights. A few members are scanned, many play a tournament, and members of
 * equal weight, who soon take turns in a fixed order, need only a cursor.
 */
export class Rotation {
  size = 0;
  /** The first `size` count. The array never shrinks, since the engine would then have to grow it again. */
  private readonly members: Seat[] = [];
  private totalWeight = 0;
  private readonly weakened = new List<Seat>();
  /** While there is one, it holds the current weights and the seats do not. */
  private tournament: Tournament | null = null;
  private keptTournament: Tournament | null = null;
  private changesSinceStep = 0;
  private quietSteps = 0;
  /** The next member of the cycle, or -1. The seats hold the current weights of the start of a lap. */
  private cursor = -1;

  constructor(private readonly scanMax: number) {}

  add(seat: Seat): void {
    const { peer } = seat;
    this.disturb();
    seat.weight = peer.effectiveWeight * peer.rampPercent;
    seat.slot = this.size++;
    this.members[seat.slot] = seat;
    seat.weakened = peer.effectiveWeight < peer.weight;
    if (seat.weakened) this.weakened.push(seat);
    this.totalWeight += seat.weight;
    this.tournament?.push(seat);
  }

  remove(seat: Seat): void {
    this.disturb();
    const { members, tournament } = this;
    const { slot } = seat;
    if (tournament !== null) seat.currentWeight = tournament.replaceWithLast(slot);
    const last = members[--this.size];
    members[slot] = last;
    last.slot = slot;
    seat.slot = -1;
    if (seat.weakened) this.weakened.remove(seat);
    this.totalWeight -= seat.weight;
  }

  /** It must have a member. */
  next(): PeerState {
    const { members, cursor } = this;
    if (cursor < 0) return this.step();
    this.cursor = cursor + 1 === this.size ? 0 : cursor + 1;
    return members[cursor].peer;
  }

  /** Its one member, without a step. */
  only(): PeerState {
    return this.members[0].peer;
  }

  private seats(): Seat[] {
    return this.members.slice(0, this.size);
  }

  private step(): PeerState {
    const { members, size } = this;
    if (size > this.scanMax && this.tournament === null) {
      this.keptTournament ??= new Tournament();
      this.tournament = this.keptTournament.load(this.seats());
    } else if (2 * size < this.scanMax) this.endTournament();
    const { peer } = this.tournament === null ? this.scan() : members[this.tournament.step(this.totalWeight)];
    this.changesSinceStep = 0;
    if (this.weakened.size > 0) this.strengthen();
    else if (++this.quietSteps === QUIET_LAPS * size + QUIET_STEPS) this.findCycle();
    return peer;
  }

  private scan(): Seat {
    const { members, size } = this;
    let bestSlot = 0;
    let most = -Infinity;
    for (let slot = 0; slot < size; slot++) {
      const seat = members[slot];
      seat.currentWeight += seat.weight;
      const weight = seat.currentWeight;
      if (weight === most && seat.peer.order < members[bestSlot].peer.order) bestSlot = slot;
      // Arithmetic, not a branch: the processor cannot predict the winner.
      bestSlot ^= (bestSlot ^ slot) & -(weight > most);
      most = Math.max(most, weight);
    }
    const best = members[bestSlot];
    best.currentWeight -= this.totalWeight;
    return best;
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
    const { members } = this;
    members.length = this.size;
    if (members.some((seat) => seat.weight !== members[0].weight)) return;
    this.endTournament();
    members.sort((a, b) => turnOrder(a, b, 0));
    for (const [slot, seat] of members.entries()) seat.slot = slot;
    this.quietSteps = 0;
    if (turnOrder(members[0], members[members.length - 1], this.totalWeight) > 0) this.cursor = 0;
  }

  /** Comes before a change of members. */
  private disturb(): void {
    this.quietSteps = 0;
    if (this.cursor >= 0) this.endCycle();
    // A ranking's upper levels change all the time and are never stepped: keeping their tournaments up would be waste.
    else if (this.tournament !== null && ++this.changesSinceStep > this.size) this.endTournament();
  }

  private endCycle(): void {
    const { cursor } = this;
    for (const seat of this.seats()) {
      seat.currentWeight += cursor * seat.weight - (seat.slot < cursor ? this.totalWeight : 0);
    }
    this.cursor = -1;
  }

  private endTournament(): void {
    const { tournament } = this;
    if (tournament === null) return;
    for (const seat of this.seats()) seat.currentWeight = tournament.valueAt(seat.slot);
    this.tournament = null;
  }
}

/** Negative if `a` has its turn before `b`, were it to give up `handicap` first. */
function turnOrder(a: Seat, b: Seat, handicap: number): number {
  return b.currentWeight - a.currentWeight + handicap || a.peer.order - b.peer.order;
}
