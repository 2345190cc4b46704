import { NO_TIMER } from "../../kernel/clock.js";
import { LOCKED_OUT, ON_TRIAL, type PeerState, type Roster } from "./peer.js";
import type { SlowStart } from "./slow-start.js";
import type { UpstreamSurroundings } from "./types.js";

const PASSIVE = LOCKED_OUT | ON_TRIAL;

/**
 * NGINX's `max_fails` and `fail_timeout`. The count is no sliding window: it lasts until the peer is picked more than
 * `fail_timeout` after its latest failure, and an attempt then ends without failing.
 */
export class PassiveChecks {
  constructor(
    private readonly roster: Roster,
    private readonly slowStart: SlowStart | null,
    private readonly surroundings: UpstreamSurroundings,
  ) {}

  picked(peer: PeerState): void {
    const second = this.second();
    if ((second - peer.checkedSecond) * 1000 <= peer.host.failTimeoutMs) return;
    peer.checkedSecond = second;
    if (isOverLimit(peer)) this.lock(peer, ON_TRIAL);
  }

  failed(peer: PeerState): void {
    if (this.roster.single) return;
    const { weight, maxFails } = peer.host;
    peer.checkedSecond = this.second();
    if (maxFails === 0) return;
    peer.fails++;
    peer.failedSecond = peer.checkedSecond;
    if (isOverLimit(peer)) this.lock(peer, LOCKED_OUT);
    if (this.slowStart === null) {
      peer.effectiveWeight = Math.max(0, peer.effectiveWeight - Math.floor(weight / maxFails));
      this.roster.reweigh(peer);
    } else if (isOverLimit(peer)) this.slowStart.cancel(peer);
    else this.slowStart.setBack(peer);
  }

  /** An attempt on a peer with failures to its name ended without one. */
  passed(peer: PeerState): void {
    if (peer.failedSecond >= peer.checkedSecond) return;
    if (isOverLimit(peer)) this.slowStart?.begin(peer);
    this.forget(peer);
  }

  forget(peer: PeerState): void {
    peer.fails = 0;
    peer.lockTimer = this.surroundings.clock.cancel(peer.lockTimer);
    this.roster.setOut(peer, PASSIVE, 0);
  }

  private lock(peer: PeerState, reason: number): void {
    const { clock, wall } = this.surroundings;
    const endMs = wall.startOfSecondMs(peer.checkedSecond + peer.host.failTimeoutMs / 1000 + 1);
    clock.cancel(peer.lockTimer);
    peer.lockTimer = clock.at(endMs, this.onLockEnd, peer);
    this.roster.setOut(peer, PASSIVE, reason);
  }

  private readonly onLockEnd = (peer: PeerState): void => {
    peer.lockTimer = NO_TIMER;
    this.roster.setOut(peer, PASSIVE, 0);
    this.surroundings.onOpening();
  };

  private second(): number {
    return this.surroundings.wall.secondAt(this.surroundings.clock.nowMs);
  }
}

function isOverLimit(peer: PeerState): boolean {
  return peer.fails > 0 && peer.fails >= peer.host.maxFails;
}
