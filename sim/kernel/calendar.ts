/** Page numbers stay small whole numbers, and far from where rounding could mistake one. */
const PAGE_MAX = 2 ** 30;
const PAGES_MIN = 2 ** 6;
const PAGES_MAX = 2 ** 14;

/**
 * Items by the stretch of time in which they fall, a page for each, in no order within a page. Adding one takes constant
 * time, and so does taking it out with the rest of its page. Pages are numbered from time 0; only the next `PAGES_MAX`
 * can be written on.
 */
export class Calendar<T> {
  size = 0;
  pagesPerMs = 0.5;
  /** The latest page that was turned. */
  page = 0;
  /** The next page must be turned by this time. Infinite while all are empty. */
  turnMs = Infinity;
  /** A ring of the pages after that one. */
  private pages: (T[] | null)[] = new Array(PAGES_MIN).fill(null);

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
    if (page <= this.page || page > this.page + PAGES_MAX) return 0;
    while (page > this.page + this.pages.length) this.doubleRing();
    const at = page & (this.pages.length - 1);
    const items = this.pages[at];
    if (items === null) this.pages[at] = [item];
    else items.push(item);
    if (this.size++ === 0) this.noteTurn();
    return page;
  }

  /** Takes out the next page's items; null if it has none. */
  turn(): T[] | null {
    const at = ++this.page & (this.pages.length - 1);
    const items = this.pages[at];
    this.pages[at] = null;
    if (items !== null) this.size -= items.length;
    this.noteTurn();
    return items;
  }

  /** A little early, so that rounding cannot make it late. */
  private noteTurn(): void {
    this.turnMs = this.size === 0 ? Infinity : (this.page + 0.999) / this.pagesPerMs;
  }

  private doubleRing(): void {
    const { length } = this.pages;
    const doubled: (T[] | null)[] = new Array(2 * length).fill(null);
    for (let page = this.page + 1; page <= this.page + length; page++)
      doubled[page & (2 * length - 1)] = this.pages[page & (length - 1)];
    this.pages = doubled;
  }
}
