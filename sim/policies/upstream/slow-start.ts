import type { Clock } from "../../kernel/clock.js";
import { Heap } from "../../kernel/heap.js";
import { FULL_RAMP, type PeerState, type Roster } from "./peer.js";

interface Ramp {
  readonly peer: PeerState;
  startMs: number;
  readonly handle: number;
}

/**
 * Raises a returning peer's weight in whole per cents, by Angie's rules. Weights matter only to a pick, so they are
 * brought up to date then: timers would cost an idle sidecar a hundred events for each peer.
 */
export class SlowStart {
  private readonly ramps = new Map<PeerState, Ramp>();
  /** Ramping peers, by when they gain their next per cent. */
  private readonly due = new Heap<PeerState>();

  constructor(
    private readonly lengthMs: number,
    private readonly roster: Roster,
    private readonly clock: Clock,
  ) {}

  begin(peer: PeerState): void {
    if (!this.roster.single) this.startAt(peer, this.clock.nowMs);
  }

  /** A failure short of `max_fails` costs that share of the ramp. */
  setBack(peer: PeerState): void {
    const { nowMs } = this.clock;
    const startMs = Math.max(this.ramps.get(peer)?.startMs ?? -Infinity, nowMs - this.lengthMs);
    this.startAt(peer, Math.min(nowMs, startMs + Math.floor(this.lengthMs / peer.host.maxFails)));
  }

  cancel(peer: PeerState): void {
    const ramp = this.ramps.get(peer);
    if (ramp === undefined) return;
    this.due.remove(ramp.handle);
    this.ramps.delete(peer);
    this.setPercent(peer, FULL_RAMP);
  }

  catchUp(): void {
    const { due } = this;
    while (due.topKey() <= this.clock.nowMs) this.advance(this.ramps.get(due.item(due.top())) as Ramp);
  }

  private startAt(peer: PeerState, startMs: number): void {
    const ramp = this.ramps.get(peer) ?? { peer, startMs, handle: this.due.add(startMs, 0, peer) };
    ramp.startMs = startMs;
    this.ramps.set(peer, ramp);
    this.advance(ramp);
  }

  private advance({ peer, startMs, handle }: Ramp): void {
    const { lengthMs } = this;
    const { nowMs } = this.clock;
    let percent = Math.floor((FULL_RAMP * (nowMs - startMs)) / lengthMs);
    // Rounding must not leave the next step due at this instant.
    while (percent < FULL_RAMP && startMs + ((percent + 1) * lengthMs) / FULL_RAMP <= nowMs) percent++;
    if (percent >= FULL_RAMP) this.cancel(peer);
    else {
      this.due.update(handle, startMs + ((percent + 1) * lengthMs) / FULL_RAMP, 0);
      this.setPercent(peer, percent);
    }
  }

  private setPercent(peer: PeerState, percent: number): void {
    peer.rampPercent = percent;
    this.roster.reweigh(peer);
  }
}
