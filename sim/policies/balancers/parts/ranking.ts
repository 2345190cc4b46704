import { Heap } from "../../../kernel/heap.js";
import { draw } from "../../../kernel/random.js";
import type { PeerState } from "../../upstream/peer.js";
import { Rotation, SCAN_MAX } from "./rotation.js";
import type { Seat } from "./seats.js";

/** Empty levels are kept, since a score that was just left usually comes again. */
const SPARE_LEVELS = 64;
const RECENT_LEVELS = 64;

/** The peers that share a score. */
class Level {
  readonly rotation = new Rotation(SCAN_MAX.changing);
  /** Its entry in the heap, or 0. */
  handle = 0;
  /** NaN while it is not in use. */
  score = Number.NaN;
  constructor(readonly number: number) {}
}

/** Picks the peer with the lowest score for its weight. Those that tie take a round robin step among themselves. */
export class Ranking {
  private readonly levels: Level[] = [];
  private readonly byScore = new Map<number, Level>();
  /** Every level that has members. One that has lost them leaves only when it is in the way. */
  private readonly heap = new Heap<Level>();
  /** By a hash of their score: a look-up here is several times as fast as one in the map. */
  private readonly recent: Level[] = new Array(RECENT_LEVELS).fill(new Level(-1));
  private readonly unused: Level[] = [];
  private size = 0;

  /** Moves a seat to where `load` puts it, or out if its peer is not eligible. */
  place(seat: Seat, load: number): void {
    const { peer } = seat;
    if (seat.slot >= 0) {
      this.levels[seat.level].rotation.remove(seat);
      this.size--;
    }
    if (!peer.eligible) return;
    // One division of exact numbers, so equal ratios give equal scores. Were the first scores all whole, the engine would
    // compile the balancer again at the first that is not.
    const score = peer.rampPercent === 0 ? Infinity : load / (peer.weight * peer.rampPercent * 2 ** -7);
    const level = this.levelOf(score);
    if (level.handle === 0) level.handle = this.heap.add(score, 0, level);
    level.rotation.add(seat);
    seat.level = level.number;
    this.size++;
  }

  /** There must be an eligible peer. */
  best(): PeerState {
    const { heap } = this;
    for (;;) {
      const { rotation } = heap.item(heap.top());
      if (rotation.size === 1) return rotation.only();
      if (rotation.size > 1) return rotation.next();
      heap.pop().handle = 0;
    }
  }

  private levelOf(score: number): Level {
    const at = draw((score * 16) | 0, 0) & (RECENT_LEVELS - 1);
    if (this.recent[at].score !== score) this.recent[at] = this.byScore.get(score) ?? this.newLevel(score);
    return this.recent[at];
  }

  private newLevel(score: number): Level {
    if (this.byScore.size > 2 * this.size + SPARE_LEVELS) this.dropEmptyLevels();
    const level = this.unused.pop() ?? new Level(this.levels.length);
    this.levels[level.number] = level;
    level.score = score;
    this.byScore.set(score, level);
    return level;
  }

  private dropEmptyLevels(): void {
    for (const [score, level] of this.byScore) {
      if (level.rotation.size > 0) continue;
      if (level.handle !== 0) this.heap.remove(level.handle);
      level.handle = 0;
      level.score = Number.NaN;
      this.byScore.delete(score);
      this.unused.push(level);
    }
  }
}
