import { grown } from "./arrays.js";

const PAGES = 4096;
/** Page numbers stay small whole numbers, and far from where rounding could mistake one. */
const PAGE_MAX = 2 ** 30;
const END = 0;

/**
 * Items by the stretch of time in which they fall, a page for each, in no order within a page. Adding one takes constant
 * time, and so does taking it out with the rest of its page. Pages are numbered from time 0; only the next few thousand
 * can be written on.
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
  private readonly firsts = new Int32Array(PAGES);
  // By entry. A free entry's next is the next that is free.
  private nexts = new Int32Array(256);
  private readonly items: T[] = [undefined as T];
  private freeEntry = END;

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
    const entry = this.freeEntry === END ? this.newEntry(item) : this.freeEntry;
    this.freeEntry = this.nexts[entry];
    this.items[entry] = item;
    this.nexts[entry] = this.firsts[page & (PAGES - 1)];
    this.firsts[page & (PAGES - 1)] = entry;
    if (this.size++ === 0) this.noteTurn();
    return page;
  }

  /** Moves the next page's items to `turned`, and returns how many they are. */
  turn(): number {
    const { firsts, nexts, items, turned } = this;
    const at = ++this.page & (PAGES - 1);
    let count = 0;
    for (let entry = firsts[at]; entry !== END; ) {
      const next = nexts[entry];
      turned[count++] = items[entry];
      nexts[entry] = this.freeEntry;
      this.freeEntry = entry;
      entry = next;
    }
    firsts[at] = END;
    this.size -= count;
    this.noteTurn();
    return count;
  }

  /** A little early, so that rounding cannot make it late. */
  private noteTurn(): void {
    this.turnMs = this.size === 0 ? Infinity : (this.page + 0.999) / this.pagesPerMs;
  }

  private newEntry(item: T): number {
    const entry = this.items.push(item) - 1;
    if (entry === this.nexts.length) this.nexts = grown(this.nexts, 2 * entry);
    return entry;
  }
}
