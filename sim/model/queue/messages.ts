import { grown } from "../../kernel/arrays.js";
import type { Request } from "../calls.js";

const FIRST_CAPACITY = 64;
/** No message. */
export const NONE = 0;

// A message's whole numbers.
export const ID = 0;
const KEY = 1;
const PRIORITY = 2;
export const DELIVERIES = 3;
/** What still refers to it: the queue until it has ended, and each delivery that is open. */
const HOLDS = 4;
const FLAGS = 5;
export const NEXT = 6;
export const PREVIOUS = 7;
const WIDTH = 8;

const IDEMPOTENT = 1;
const PROCESSED = 2;

/** One queue's messages, at 48 bytes each, since a backlog can run to millions. A message is its index. */
export class Messages {
  inUse = 0;
  private wholes = new Int32Array(WIDTH * FIRST_CAPACITY);
  /** When each was published, and its size. */
  private fractions = new Float64Array(2 * FIRST_CAPACITY);
  private made = 1;
  private firstFree = NONE;
  private readonly view = { size: 0.5, key: 0, priority: 0, idempotent: true };

  constructor(private readonly onGrow: () => void) {}

  add(id: number, request: Request, nowMs: number): number {
    const message = this.firstFree === NONE ? this.grow() : this.firstFree;
    const { wholes } = this;
    const at = WIDTH * message;
    this.firstFree = wholes[at + NEXT];
    wholes[at + ID] = id;
    wholes[at + KEY] = request.key;
    wholes[at + PRIORITY] = request.priority;
    wholes[at + DELIVERIES] = 0;
    wholes[at + HOLDS] = 1;
    wholes[at + FLAGS] = request.idempotent ? IDEMPOTENT : 0;
    this.fractions[2 * message] = nowMs;
    this.fractions[2 * message + 1] = request.size;
    this.inUse++;
    return message;
  }

  get(message: number, field: number): number {
    return this.wholes[WIDTH * message + field];
  }

  set(message: number, field: number, value: number): void {
    this.wholes[WIDTH * message + field] = value;
  }

  publishedMs(message: number): number {
    return this.fractions[2 * message];
  }

  priority(message: number): number {
    return this.get(message, PRIORITY);
  }

  /** Good until the next call. */
  requestOf(message: number): Request {
    const { view } = this;
    view.size = this.fractions[2 * message + 1];
    view.key = this.get(message, KEY);
    view.priority = this.get(message, PRIORITY);
    view.idempotent = (this.get(message, FLAGS) & IDEMPOTENT) !== 0;
    return view;
  }

  /** Notes a successful processing, and tells whether there had been one before. */
  markProcessed(message: number): boolean {
    const flags = this.get(message, FLAGS);
    this.set(message, FLAGS, flags | PROCESSED);
    return (flags & PROCESSED) !== 0;
  }

  hold(message: number): void {
    this.wholes[WIDTH * message + HOLDS]++;
  }

  letGo(message: number): void {
    if (--this.wholes[WIDTH * message + HOLDS] > 0) return;
    this.set(message, NEXT, this.firstFree);
    this.firstFree = message;
    this.inUse--;
  }

  private grow(): number {
    this.onGrow();
    if (2 * this.made === this.fractions.length) {
      this.wholes = grown(this.wholes, 2 * this.wholes.length);
      this.fractions = grown(this.fractions, 2 * this.fractions.length);
    }
    return this.made++;
  }
}
