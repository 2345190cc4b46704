import { Heap } from "../../kernel/heap.js";
import type { WallClock } from "../../kernel/wall-clock.js";
import type { PeerState } from "../upstream/peer.js";
import { ANSWERED, type Verdict } from "../upstream/types.js";
import type { Balancer, Pool } from "./balancer.js";
import { Ranking } from "./parts/ranking.js";
import { averaged, TimedSeat } from "./parts/response-times.js";
import { Seats } from "./parts/seats.js";

const GRAIN_MS = 20;
const TIME_MAX_MS = 5000;
/**
 * With `inflight`, NGINX samples every busy peer at every pick. So do we, up to this many; more take turns, and make
 * up for the picks that they missed. That keeps a pick's cost level, and each is still sampled eight times for each attempt it gets.
 */
const SAMPLES_PER_PICK = 8;

/** The lowest average response time, multiplied by one more than the open attempts, for its weight. */
export class LeastTime implements Balancer<PeerState> {
  private readonly seats = new Seats(TimedSeat);
  private readonly ranking = new Ranking();
  private readonly fading = new Heap<TimedSeat>();
  private readonly busy: TimedSeat[] = [];
  private busyCursor = 0;
  private picks = 0;

  constructor(
    private readonly pool: Pool<PeerState>,
    private readonly wall: WallClock,
    private readonly inflight: boolean,
  ) {}

  pick(): PeerState {
    const { fading } = this;
    const second = this.wall.secondAt(this.pool.nowMs);
    while (fading.topKey() <= second) this.rank(fading.item(fading.top()));
    if (this.inflight) this.sampleBusy();
    return this.ranking.best();
  }

  changed(peer: PeerState): void {
    this.rank(this.seats.of(peer));
  }

  opened(peer: PeerState): void {
    const seat = this.seats.of(peer);
    if (this.inflight) {
      this.setBusy(seat, false);
      seat.count(Math.floor(this.pool.nowMs), 1);
    }
    this.rank(seat);
  }

  closed(peer: PeerState, verdict: Verdict, startedMs: number): void {
    const seat = this.seats.of(peer);
    if (this.inflight) {
      this.setBusy(seat, false);
      seat.count(Math.floor(startedMs), -1);
    }
    const elapsedMs = Math.floor(this.pool.nowMs) - Math.floor(startedMs);
    if (verdict === ANSWERED) seat.averageMs = averaged(seat.averageMs, elapsedMs);
    this.rank(seat);
  }

  private rank(seat: TimedSeat): void {
    const { peer } = seat;
    if (this.inflight) this.setBusy(seat, peer.eligible && peer.conns > 0);
    const { periodSeconds } = seat;
    const idleSeconds = this.wall.secondAt(this.pool.nowMs) - peer.checkedSecond;
    const halvings = idleSeconds < periodSeconds ? 0 : Math.floor(idleSeconds / periodSeconds);
    seat.fadedMs = halvings === 0 ? seat.averageMs : Math.floor(seat.averageMs / 2 ** halvings);
    this.fadeAt(seat, seat.fadedMs < GRAIN_MS ? Infinity : peer.checkedSecond + (halvings + 1) * periodSeconds);
    this.place(seat, timeOf(seat));
  }

  private place(seat: TimedSeat, timeMs: number): void {
    seat.rankedMs = timeMs;
    this.ranking.place(seat, timeMs * (1 + seat.peer.conns));
  }

  private fadeAt(seat: TimedSeat, second: number): void {
    if (second === seat.fadeSecond) return;
    if (seat.fadeSecond !== Infinity) this.fading.remove(seat.fadeHandle);
    if (second !== Infinity) seat.fadeHandle = this.fading.add(second, 0, seat);
    seat.fadeSecond = second;
  }

  private setBusy(seat: TimedSeat, isBusy: boolean): void {
    const { busy } = this;
    if (isBusy === seat.busyIndex >= 0) return;
    if (isBusy) {
      seat.busyIndex = busy.push(seat) - 1;
      seat.sampledPick = this.picks;
      return;
    }
    seat.sampleInflight(Math.floor(this.pool.nowMs), this.picks);
    const last = busy.pop() as TimedSeat;
    if (last !== seat) busy[seat.busyIndex] = last;
    last.busyIndex = seat.busyIndex;
    seat.busyIndex = -1;
  }

  private sampleBusy(): void {
    const { busy } = this;
    const nowMs = Math.floor(this.pool.nowMs);
    this.picks++;
    for (let left = Math.min(busy.length, SAMPLES_PER_PICK); left > 0; left--) {
      if (++this.busyCursor >= busy.length) this.busyCursor = 0;
      const seat = busy[this.busyCursor];
      seat.sampleInflight(nowMs, this.picks);
      const timeMs = timeOf(seat);
      if (timeMs !== seat.rankedMs) this.place(seat, timeMs);
    }
  }
}

/** Rounded up to the next 20 ms, so that small differences do not steer traffic. */
function timeOf(seat: TimedSeat): number {
  const timeMs = seat.busyIndex < 0 ? seat.fadedMs : Math.max(seat.fadedMs, seat.inflightMs);
  return timeMs > TIME_MAX_MS ? TIME_MAX_MS : timeMs + GRAIN_MS - ((timeMs | 0) % GRAIN_MS);
}
