import { grown } from "./arrays.js";

const PAGES = 2 ** 14;
/** Page numbers stay small whole numbers, and far from where rounding could mistake one. */
const PAGE_MAX = 2 ** 30;
/** A page is a chain of blocks. They are used again, since arrays that die old would pile up until a full collection. */
const BLOCK_SIZE = 16;
const NONE = 0;

/**
 * Items by the stretch of time in which they fall, a page for each, in no order within a page. Adding one takes constant
 * time, and so does taking it out with the rest of its page. Pages are numbered from time 0; only the next `PAGES` can be
 * written on.
 */
export class Calendar<T> {
  size = 0;
  pagesPerMs = 0.5;
  /** The latest page that was turned. */
  page = 0;
  /** The next page must be turned by this time. Infinite while all are empty. */
  turnMs = Infinity;
  /** What was on the latest page, at the start. */
  readonly turned: T[] = [];
  /** The blocks, end to end. The first is not used. */
  private readonly items: T[] = new Array(BLOCK_SIZE).fill(null);
  /** For each page, in a ring: where the items of its newest block end. */
  private readonly ends = new Int32Array(PAGES);
  /** For each block: where the one before it on its page ends or, if it is free, the next block that is free. */
  private links = new Int32Array(16);
  private freeBlock = NONE;

  constructor() {
    this.setPace(0);
  }

  /** It must be empty. At a pace of 0 it takes nothing. */
  setPace(pagesPerMs: number): void {
    this.pagesPerMs = pagesPerMs;
    this.page = 0;
  }

  /** Returns the page, or 0 if the time is too near or too far. */
  add(dueMs: number, item: T, nowMs: number): number {
    const page = Math.floor(dueMs * this.pagesPerMs);
    if (!(page < PAGE_MAX)) return 0;
    if (this.size === 0) this.page = Math.max(this.page, Math.floor(nowMs * this.pagesPerMs));
    if (page <= this.page || page > this.page + PAGES) return 0;
    const end = this.ends[page & (PAGES - 1)];
    const at = (end & (BLOCK_SIZE - 1)) === 0 ? this.blockAfter(end) * BLOCK_SIZE : end;
    this.items[at] = item;
    this.ends[page & (PAGES - 1)] = at + 1;
    if (this.size++ === 0) this.noteTurn();
    return page;
  }

  /** Moves the next page's items to `turned`, and returns how many they are. */
  turn(): number {
    const { ends, links, items, turned } = this;
    const ringAt = ++this.page & (PAGES - 1);
    let count = 0;
    for (let end = ends[ringAt]; end !== NONE;) {
      const start = (end - 1) & -BLOCK_SIZE;
      const block = start / BLOCK_SIZE;
      for (let at = start; at < end; at++) turned[count++] = items[at];
      end = links[block];
      links[block] = this.freeBlock;
      this.freeBlock = block;
    }
    ends[ringAt] = NONE;
    this.size -= count;
    this.noteTurn();
    return count;
  }

  /** A little early, so that rounding cannot make it late. */
  private noteTurn(): void {
    this.turnMs = this.size === 0 ? Infinity : (this.page + 0.999) / this.pagesPerMs;
  }

  private blockAfter(end: number): number {
    const block = this.freeBlock === NONE ? this.newBlock() : this.freeBlock;
    this.freeBlock = this.links[block];
    this.links[block] = end;
    return block;
  }

  private newBlock(): number {
    const block = this.items.length / BLOCK_SIZE;
    for (let count = 0; count < BLOCK_SIZE; count++) this.items.push(this.items[0]);
    if (block === this.links.length) this.links = grown(this.links, 2 * block);
    return block;
  }
}
