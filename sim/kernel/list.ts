/** A record that can stand in one `List` at a time. */
export interface Linked<T> {
  previous: T | null;
  next: T | null;
}

/** A doubly linked list threaded through its records: any of them leaves in constant time. */
export class List<T extends Linked<T>> {
  first: T | null = null;
  last: T | null = null;
  size = 0;

  push(record: T): void {
    const { last } = this;
    record.previous = last;
    record.next = null;
    if (last === null) this.first = record;
    else last.next = record;
    this.last = record;
    this.size++;
  }

  remove(record: T): void {
    const { previous, next } = record;
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next === null) this.last = previous;
    else next.previous = previous;
    this.size--;
  }
}
