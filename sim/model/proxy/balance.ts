import type { Lane } from "../../kernel/clock.js";
import { List } from "../../kernel/list.js";
import { BACKUP, type Cause, NO_UPSTREAM, OK, QUEUE_FULL, QUEUE_TIMEOUT, TIMEOUT } from "../../metrics/outcomes.js";
import { FAILED_WITH } from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import type { PeerState } from "../../policies/upstream/peer.js";
import { ANSWERED, FAILED, NEUTRAL, type Peer, type Upstream, type Verdict } from "../../policies/upstream/types.js";
import type { ProxyConfig } from "../../scenario/schema/proxy.js";
import { Alarm } from "../alarm.js";
import type { Call } from "../call.js";
import { BAD_GATEWAY, GATEWAY_TIMEOUT, UNAVAILABLE } from "../calls.js";
import type { Instance } from "../instance/instance.js";
import type { Scope } from "../scope.js";
import { Stage } from "../stage.js";
import type { NextUpstream } from "./next-upstream.js";

/** Gives each attempt an instance, or a place in the proxy's queue, and tells the upstream how it ended. */
export class Balance extends Stage {
  private readonly waiting = new List<Call>();
  private readonly lane: Lane | null;
  private readonly opening: Alarm;
  private waitingMax = 0;

  constructor(
    scope: Scope,
    { queue }: ProxyConfig,
    private readonly upstream: Upstream,
    private readonly tally: Tally,
    private readonly next: NextUpstream | null,
  ) {
    super(scope.run);
    this.lane = queue ? this.clock.lane(queue.timeout) : null;
    this.opening = new Alarm(this.clock, () => this.placeWaiting());
    if (queue) {
      scope.readSettings(() => {
        this.waitingMax = queue.limit ?? Infinity;
      });
    }
  }

  take(call: Call): void {
    const peer = this.upstream.pick(call);
    if (peer !== null) this.send(call, peer);
    else if (this.lane === null) this.turnAway(call, NO_UPSTREAM);
    else if (this.waiting.size >= this.waitingMax) this.turnAway(call, QUEUE_FULL);
    else {
      call.waitingAt = this;
      call.peer = null;
      call.cause = OK;
      call.waitTimer = this.clock.inLane(this.lane, this.onWaitedTooLong, call);
      this.waiting.push(call);
    }
  }

  answer(call: Call): void {
    const peer = call.peer as PeerState;
    if (call.cause !== OK) this.upstream.release(peer, this.verdictOn(call), outlierStatusOf(call), call.pickedMs);
    else {
      this.upstream.release(peer, ANSWERED, call.status, call.pickedMs);
      if (peer.backup && call.degraded < BACKUP) call.degraded = BACKUP;
    }
    if (this.waiting.size > 0) this.placeWaiting();
    this.above.answer(call);
  }

  /** A peer may have become eligible. */
  onOpening(): void {
    if (this.waiting.size > 0) this.opening.setSoon();
  }

  protected abandon(call: Call): void {
    this.below.withdraw(call);
    this.upstream.release(call.peer as Peer, NEUTRAL, 0, call.pickedMs);
    this.onOpening();
  }

  /** A call that was turned away waits here too, for its answer, and has a cause already. */
  protected override abandonWaiting(call: Call): void {
    if (call.cause === OK) this.waiting.remove(call);
  }

  private send(call: Call, peer: Peer): void {
    call.peer = peer;
    call.instance = peer.host as Instance;
    call.pickedMs = this.clock.nowMs;
    this.below.take(call);
  }

  /** NGINX holds a status against a peer only when it goes on to another because of it. */
  private verdictOn(call: Call): Verdict {
    if (!call.fromInstance) return FAILED;
    if (this.next === null || !this.next.goesOnFrom(call)) return ANSWERED;
    return call.status === 403 || call.status === 404 ? NEUTRAL : FAILED;
  }

  private turnAway(call: Call, cause: Cause): void {
    call.peer = null;
    this.tally.count(FAILED_WITH + cause);
    this.refuse(call, cause, BAD_GATEWAY);
  }

  private placeWaiting(): void {
    for (let call = this.waiting.first; call !== null;) {
      const behind: Call | null = call.next;
      const peer = this.upstream.pick(call);
      // A request that has already tried the free peers must not block those behind it.
      if (peer === null && call.tried === null) return;
      if (peer !== null) {
        this.stopWaiting(call);
        this.waiting.remove(call);
        this.send(call, peer);
      }
      call = behind;
    }
  }

  private readonly onWaitedTooLong = (call: Call): void => {
    this.woken(call);
    this.waiting.remove(call);
    this.turnAway(call, QUEUE_TIMEOUT);
  };
}

/** Envoy counts a timeout as 504 and a failure to connect as 503. */
function outlierStatusOf(call: Call): number {
  if (call.fromInstance) return call.status;
  return call.cause === TIMEOUT ? GATEWAY_TIMEOUT : UNAVAILABLE;
}
