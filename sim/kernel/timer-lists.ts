import { grown } from "./arrays.js";

const FIRST_CAPACITY = 256;

/** Circular linked lists of timers in shared typed arrays: append and removal take constant time. Ids are above 0. */
export class TimerLists<Action> {
  dueMs = new Float64Array(FIRST_CAPACITY);
  orders = new Float64Array(FIRST_CAPACITY);
  readonly actions: (Action | null)[] = [null];
  readonly subjects: unknown[] = [null];
  private next = new Int32Array(FIRST_CAPACITY);
  private previous = new Int32Array(FIRST_CAPACITY);
  private freeId = 0;

  newList(): number {
    const list = this.newId();
    this.next[list] = list;
    this.previous[list] = list;
    return list;
  }

  /** The oldest timer of a list, or the list's own id when it is empty. */
  head(list: number): number {
    return this.next[list];
  }

  append(list: number, action: Action, subject: unknown): number {
    const id = this.freeId === 0 ? this.newId() : this.freeId;
    const { next, previous } = this;
    this.freeId = next[id];
    const last = previous[list];
    next[last] = id;
    previous[id] = last;
    next[id] = list;
    previous[list] = id;
    this.actions[id] = action;
    this.subjects[id] = subject;
    return id;
  }

  remove(id: number): void {
    const { next, previous } = this;
    const after = next[id];
    const before = previous[id];
    next[before] = after;
    previous[after] = before;
    next[id] = this.freeId;
    this.freeId = id;
  }

  private newId(): number {
    const id = this.actions.push(null) - 1;
    this.subjects.push(null);
    if (id === this.next.length) {
      this.dueMs = grown(this.dueMs, 2 * id);
      this.orders = grown(this.orders, 2 * id);
      this.next = grown(this.next, 2 * id);
      this.previous = grown(this.previous, 2 * id);
    }
    return id;
  }
}
