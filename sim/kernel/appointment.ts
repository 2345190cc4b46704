import type { Pooled } from "./records.js";

/** What a timer does. Made once at set-up; the subject says for whom. */
export type Action<T> = (subject: T) => void;

export const UNSET = -1;
export const FAR = -2;
export const ASIDE = -3;

/** A timer that its owner keeps and sets again and again, which is the cheapest kind. */
export class Appointment<T = never> implements Pooled {
  /** Infinite while it is not set. */
  dueMs = Infinity;
  /** Of two that are due at once, the lower fires first. */
  order = 0;
  /** Its slot on the wheel, or `FAR`, `ASIDE` or `UNSET`. */
  slot = UNSET;
  /** Its page in the calendar and its entry in the heap, or 0. Either may be left over from an earlier setting. */
  page = 0;
  entry = 0;
  /** Whether the clock takes it back when it fires. */
  isLent = false;
  nextSpare: Pooled | null = null;
  subject: T;

  /** With no `subject` it is its own, for a record that is a timer as well. `serial` is for one that is pooled. */
  constructor(
    public action: Action<T>,
    subject: T | null,
    readonly serial: number = 0,
  ) {
    this.subject = subject ?? (this as unknown as T);
  }

  get isSet(): boolean {
    return this.slot !== UNSET;
  }
}

// biome-ignore lint/suspicious/noExplicitAny: the agenda holds appointments for subjects of every type.
export type AnyAppointment = Appointment<any>;
