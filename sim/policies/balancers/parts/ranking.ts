import { Heap } from "../../../kernel/heap.js";
import type { PeerState } from "../../upstream/peer.js";
import { Rotation, type Seat } from "./rotation.js";

/** Empty levels are kept, since a score that was just left usually comes again. */
const SPARE_LEVELS = 64;

/** The peers that share a score. */
class Level extends Rotation {
  score = 0;
  handle = 0;
}

/** Picks the peer with the lowest score for its weight. Those that tie take a round robin step among themselves. */
export class Ranking {
  private readonly levels = new Map<number, Level>();
  private readonly occupied = new Heap<Level>();
  private readonly unused: Level[] = [];

  /** Moves a seat to where `load` puts it, or out if its peer is not eligible. */
  place(seat: Seat, load: number): void {
    const { peer } = seat;
    const from = seat.rotation as Level | null;
    if (from !== null) {
      from.remove(seat);
      if (from.size === 0) this.occupied.remove(from.handle);
    }
    if (!peer.eligible) return;
    // One division of whole numbers, so equal ratios give equal scores.
    const score = peer.rampPercent === 0 ? Infinity : (100 * load) / (peer.host.weight * peer.rampPercent);
    const level = this.levels.get(score) ?? this.newLevel(score);
    if (level.size === 0) level.handle = this.occupied.add(score, 0, level);
    level.add(seat);
  }

  best(): PeerState {
    const level = this.occupied.item(this.occupied.top());
    return level.size === 1 ? level.only() : level.next();
  }

  private newLevel(score: number): Level {
    if (this.levels.size > 2 * this.occupied.size + SPARE_LEVELS) this.dropEmptyLevels();
    const level = this.unused.pop() ?? new Level();
    level.score = score;
    this.levels.set(score, level);
    return level;
  }

  private dropEmptyLevels(): void {
    for (const level of this.levels.values()) {
      if (level.size > 0) continue;
      this.levels.delete(level.score);
      this.unused.push(level);
    }
  }
}
