import { Heap } from "../../kernel/heap.js";
import type { QueueConfig } from "../../scenario/schema/document.js";
import { PRIORITY, RowList } from "../request-rows.js";
import type { Messages } from "./messages.js";

/** The waiting messages of one priority: new ones in a list, oldest first, and those that came back by their age. */
class Level extends RowList {
  readonly returned = new Heap<number>();

  constructor(
    messages: Messages,
    readonly priority: number,
  ) {
    super(messages);
  }
}

/** The messages that wait in a queue. One that comes back keeps its age, and so its turn. */
export class Backlog {
  depth = 0;
  /** Highest priority first; just one unless the order is `priority`. */
  private readonly levels: Level[] = [];
  private returns = 0;

  constructor(
    private readonly messages: Messages,
    private readonly order: QueueConfig["order"],
  ) {}

  push(message: number): void {
    this.levelOf(message).push(message);
    this.depth++;
  }

  pushBack(message: number): void {
    this.levelOf(message).returned.add(this.messages.publishedMs(message), this.returns++, message);
    this.depth++;
  }

  /** The message whose turn it is. There must be one. */
  takeNext(): number {
    let index = 0;
    while (this.levels[index].size === 0 && this.levels[index].returned.size === 0) index++;
    const level = this.levels[index];
    return this.order === "lifo" && level.size > 0 ? this.unlink(level, level.last) : this.takeOldestOf(level);
  }

  /** When the oldest waiting message was published; infinity if none waits. */
  oldestMs(): number {
    let oldestMs = Infinity;
    for (const level of this.levels) oldestMs = Math.min(oldestMs, this.oldestMsOf(level));
    return oldestMs;
  }

  takeOldest(): number {
    let oldest = this.levels[0];
    for (const level of this.levels) if (this.oldestMsOf(level) < this.oldestMsOf(oldest)) oldest = level;
    return this.takeOldestOf(oldest);
  }

  private oldestMsOf({ size, first, returned }: Level): number {
    return Math.min(size === 0 ? Infinity : this.messages.publishedMs(first), returned.topKey());
  }

  private takeOldestOf(level: Level): number {
    if (level.returned.size === 0 || level.returned.topKey() > this.oldestMsOf(level))
      return this.unlink(level, level.first);
    this.depth--;
    return level.returned.pop();
  }

  private unlink(level: Level, message: number): number {
    level.remove(message);
    this.depth--;
    return message;
  }

  private levelOf(message: number): Level {
    const priority = this.order === "priority" ? this.messages.get(message, PRIORITY) : 0;
    for (const level of this.levels) if (level.priority === priority) return level;
    const level = new Level(this.messages, priority);
    this.levels.push(level);
    this.levels.sort((a, b) => b.priority - a.priority);
    return level;
  }
}
