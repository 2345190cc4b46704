import { grown } from "../kernel/arrays.js";
import type { NumberedRequest } from "./calls.js";

const FIRST_CAPACITY = 64;
export const NO_ROW = 0;

// A row's whole numbers.
const ID = 0;
const KEY = 1;
export const PRIORITY = 2;
export const FLAGS = 3;
const NEXT = 4;
const PREVIOUS = 5;
/** This field and the next are for a subclass's own use. */
export const OWN_FIELD = 6;
const WIDTH_BITS = 3;

const IDEMPOTENT = 1;
/** Its size is not 1. Most are, and they are spared a fetch. */
const SIZED = 2;
/** The flags from this bit up are a subclass's too. */
export const OWN_FLAGS_SHIFT = 2;

/** Requests that wait, at 40 bytes each, so that a backlog stays in the processor's cache. A request is its row's number. */
export class RequestRows {
  inUse = 0;
  /** How many rows it has needed at once. */
  made = 0;
  private wholes = new Int32Array(FIRST_CAPACITY << WIDTH_BITS);
  private sizes = new Float64Array(FIRST_CAPACITY);
  private firstFree = NO_ROW;
  private readonly view = { id: 0, size: 1, key: 0, priority: 0, idempotent: true };

  constructor(private readonly onGrow: () => void) {}

  get(row: number, field: number): number {
    return this.wholes[(row << WIDTH_BITS) | field];
  }

  set(row: number, field: number, value: number): void {
    this.wholes[(row << WIDTH_BITS) | field] = value;
  }

  /** Good until the next call. */
  requestOf(row: number): NumberedRequest {
    const { view } = this;
    const flags = this.get(row, FLAGS);
    view.id = this.get(row, ID);
    view.size = (flags & SIZED) === 0 ? 1 : this.sizes[row];
    view.key = this.get(row, KEY);
    view.priority = this.get(row, PRIORITY);
    view.idempotent = (flags & IDEMPOTENT) !== 0;
    return view;
  }

  protected newRow(request: NumberedRequest, ownFlags: number): number {
    const row = this.firstFree === NO_ROW ? this.grow() : this.firstFree;
    const isSized = request.size !== 1;
    this.firstFree = this.get(row, NEXT);
    this.set(row, ID, request.id);
    this.set(row, KEY, request.key);
    this.set(row, PRIORITY, request.priority);
    this.set(row, FLAGS, ownFlags | (request.idempotent ? IDEMPOTENT : 0) | (isSized ? SIZED : 0));
    if (isSized) this.sizes[row] = request.size;
    this.inUse++;
    return row;
  }

  protected freeRow(row: number): void {
    this.set(row, NEXT, this.firstFree);
    this.firstFree = row;
    this.inUse--;
  }

  private grow(): number {
    this.onGrow();
    if (++this.made === this.sizes.length) {
      this.wholes = grown(this.wholes, 2 * this.wholes.length);
      this.sizes = grown(this.sizes, 2 * this.sizes.length);
    }
    return this.made;
  }
}

/** A doubly linked list of rows. A row can stand in one at a time. */
export class RowList {
  first = NO_ROW;
  last = NO_ROW;
  size = 0;

  constructor(private readonly rows: RequestRows) {}

  push(row: number): void {
    const { rows, last } = this;
    rows.set(row, PREVIOUS, last);
    rows.set(row, NEXT, NO_ROW);
    if (last === NO_ROW) this.first = row;
    else rows.set(last, NEXT, row);
    this.last = row;
    this.size++;
  }

  remove(row: number): void {
    const { rows } = this;
    const previous = rows.get(row, PREVIOUS);
    const next = rows.get(row, NEXT);
    if (previous === NO_ROW) this.first = next;
    else rows.set(previous, NEXT, next);
    if (next === NO_ROW) this.last = previous;
    else rows.set(next, PREVIOUS, previous);
    this.size--;
  }
}
