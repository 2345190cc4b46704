import { zeros } from "./arrays.js";

/**
 * A binary min-heap. Equal keys come out by rising `order`. `add` returns a handle, always above 0,
 * which is good until its entry leaves and is then used again.
 */
export class Heap<T> {
  size = 0;
  // Plain arrays, since a typed one costs two more fetches and there is a heap for each instance.
  // By position. The root is at 1, and the entry after the last always has an infinite key.
  private readonly keys = zeros(2).fill(Infinity);
  private readonly handles = [0, 0];
  // By handle. A free handle's position is the next free handle.
  private readonly positions = [0];
  private readonly orders = zeros(1);
  private readonly items: T[] = [undefined as T];
  private freeHandle = 0;
  /** `pop` leaves the root empty, because an `add` usually follows and can then sift once for both. */
  private rootIsEmpty = false;

  add(key: number, order: number, item: T): number {
    const handle = this.freeHandle === 0 ? this.newHandle(item) : this.freeHandle;
    this.freeHandle = this.positions[handle];
    this.items[handle] = item;
    this.orders[handle] = order;
    const position = this.rootIsEmpty ? 1 : this.size + 1;
    this.size++;
    this.keys[position] = key;
    this.handles[position] = handle;
    if (this.rootIsEmpty) {
      this.rootIsEmpty = false;
      this.sink(1);
    } else this.rise(position);
    return handle;
  }

  /** The least key, or infinity when empty. */
  topKey(): number {
    if (this.rootIsEmpty) this.fillRoot();
    return this.keys[1];
  }

  /** The least entry's handle. The heap must not be empty. */
  top(): number {
    if (this.rootIsEmpty) this.fillRoot();
    return this.handles[1];
  }

  item(handle: number): T {
    return this.items[handle];
  }

  key(handle: number): number {
    return this.keys[this.positions[handle]];
  }

  order(handle: number): number {
    return this.orders[handle];
  }

  pop(): T {
    const handle = this.top();
    this.release(handle);
    this.rootIsEmpty = true;
    return this.items[handle];
  }

  remove(handle: number): void {
    if (this.rootIsEmpty) this.fillRoot();
    const position = this.positions[handle];
    this.release(handle);
    if (this.moveLastTo(position)) this.settle(position);
  }

  /** Moves an entry, which keeps its handle. */
  update(handle: number, key: number, order: number): void {
    if (this.rootIsEmpty) this.fillRoot();
    this.orders[handle] = order;
    this.keys[this.positions[handle]] = key;
    this.settle(this.positions[handle]);
  }

  private release(handle: number): void {
    this.positions[handle] = this.freeHandle;
    this.freeHandle = handle;
    this.size--;
  }

  private fillRoot(): void {
    this.rootIsEmpty = false;
    if (this.moveLastTo(1)) this.sink(1);
  }

  /** Closes the gap that a departure left. False if the gap was the last position itself. */
  private moveLastTo(position: number): boolean {
    const last = this.size + 1;
    this.keys[position] = this.keys[last];
    this.handles[position] = this.handles[last];
    this.keys[last] = Infinity;
    return position !== last;
  }

  private settle(position: number): void {
    const handle = this.handles[position];
    this.rise(position);
    if (this.positions[handle] === position) this.sink(position);
  }

  private rise(from: number): void {
    const { keys, handles, positions, orders } = this;
    const key = keys[from];
    const handle = handles[from];
    let position = from;
    while (position > 1) {
      const parent = position >> 1;
      const parentKey = keys[parent];
      if (parentKey < key) break;
      const parentHandle = handles[parent];
      if (parentKey === key && orders[parentHandle] <= orders[handle]) break;
      keys[position] = parentKey;
      handles[position] = parentHandle;
      positions[parentHandle] = position;
      position = parent;
    }
    keys[position] = key;
    handles[position] = handle;
    positions[handle] = position;
  }

  private sink(from: number): void {
    const { keys, handles, positions, orders, size } = this;
    const key = keys[from];
    const handle = handles[from];
    let position = from;
    for (let child = position << 1; child <= size; child = position << 1) {
      const left = keys[child];
      const right = keys[child + 1];
      if (left === right) child += +(child < size && orders[handles[child + 1]] < orders[handles[child]]);
      // Arithmetic, not a branch: the processor cannot predict which child is less.
      else child += +(right < left);
      const childKey = keys[child];
      if (key < childKey) break;
      const childHandle = handles[child];
      if (key === childKey && orders[handle] <= orders[childHandle]) break;
      keys[position] = childKey;
      handles[position] = childHandle;
      positions[childHandle] = position;
      position = child;
    }
    keys[position] = key;
    handles[position] = handle;
    positions[handle] = position;
  }

  private newHandle(item: T): number {
    this.keys.push(Infinity);
    this.handles.push(0);
    this.positions.push(0);
    this.orders.push(0);
    return this.items.push(item) - 1;
  }
}
