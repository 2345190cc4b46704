import { type Action, type AnyAppointment, Appointment, ASIDE, FAR, UNSET } from "./appointment.js";
import { Calendar } from "./calendar.js";
import { assert } from "./errors.js";
import { Heap } from "./heap.js";

/** Stands for "nothing is left". */
const NEVER: AnyAppointment = new Appointment(() => {}, null);

function earlier(one: AnyAppointment, other: AnyAppointment): AnyAppointment {
  // Read even without a tie, or the first tie would make the engine compile the clock again.
  const wasSetFirst = one.order < other.order;
  return one.dueMs < other.dueMs || (one.dueMs === other.dueMs && wasSetFirst) ? one : other;
}

/** The wheel is kept this sparse, so that few appointments find their slot taken. */
const SLOTS_PER_SETTING = 6;
const SLOTS_PER_PENDING = 24;
const SLOTS_MIN = 2 ** 10;
const SLOTS_MAX = 2 ** 15;
/** What a page of this many slots holds is still in the processor's cache when it fires. */
const SLOTS_PER_PAGE_MAX = 2 ** 12;
const FAR_VISITS_PER_TUNING = 256;

/**
 * Appointments in order of time. Those that are due soon sit on a wheel of narrow slots, one to a slot, where setting
 * and finding them takes constant time. Later ones, such as the timeouts of a backlog, wait in a calendar, and move to the
 * wheel a page at a time. The rest, and any whose slot is taken, wait in a heap. Where one waits never changes when it
 * fires.
 *
 * An entry in the calendar or the heap stays put when its appointment is cancelled or set for later, and is mended when
 * it comes up. So a timeout that is set and cancelled for every request is entered only once in the timeout's length.
 */
export class Agenda {
  nowMs = 0.5;
  /** Settings so far. */
  protected order = 0;
  protected favourite = NEVER;
  private slots: AnyAppointment[] = [];
  /** A bit for each slot that is in use, the first slot's leading. */
  private taken = new Int32Array(0);
  private slotMask = 0;
  private slotsPerMs = 0.5;
  /** How far ahead the wheel reaches. */
  private reachMs = -0.5;
  private nearCount = 0;
  /** The first on the wheel is found as soon as the one before leaves, so the processor can fetch it meanwhile. */
  private nearMs = Infinity;
  private nearSlot = UNSET;
  private readonly later = new Calendar<AnyAppointment>();
  private readonly far = new Heap<AnyAppointment>();
  /** Nothing in the calendar or the heap needs seeing to before this. */
  private farMs = Infinity;
  private farVisits = 0;
  private tunedAtMs = 0.5;
  private tunedAtOrder = 0;

  /** A time that began whole would change the clock's layout later, and the engine would drop all code that reads it. */
  constructor() {
    this.nowMs = 0;
    this.tunedAtMs = 0;
  }

  /** The first appointment to ask is kept aside and compared with each other, which pays if it fires often. */
  favour(appointment: AnyAppointment): void {
    this.unset(appointment);
    if (this.favourite === NEVER) this.favourite = appointment;
  }

  /** Replaces any earlier setting. */
  set(appointment: AnyAppointment, dueMs: number): void {
    appointment.dueMs = dueMs;
    appointment.order = this.order++;
    this.place(appointment, dueMs);
  }

  unset(appointment: AnyAppointment): void {
    if (appointment.slot >= 0) this.vacate(appointment.slot);
    appointment.slot = UNSET;
    appointment.dueMs = Infinity;
  }

  /** The next to fire, which stays set. Its time is infinite if there is none. */
  first(): AnyAppointment {
    const { favourite, nearMs, farMs } = this;
    if (nearMs < farMs && nearMs !== favourite.dueMs)
      return nearMs < favourite.dueMs ? this.slots[this.nearSlot] : favourite;
    return earlier(favourite, this.firstOfBoth());
  }

  /** Enters an appointment whose time and order are filled in. */
  protected place(appointment: AnyAppointment, dueMs: number): void {
    const aheadMs = dueMs - this.nowMs;
    if (!(aheadMs >= 0)) assert(false, "a timer's time is a number and not in the past");
    if (appointment === this.favourite) {
      appointment.slot = ASIDE;
      return;
    }
    const { slot: oldSlot, page } = appointment;
    if (oldSlot >= 0) this.vacate(oldSlot);
    if (aheadMs < this.reachMs) {
      const slot = (dueMs * this.slotsPerMs) & this.slotMask;
      const { taken } = this;
      const word = taken[slot >> 5];
      const bit = (1 << 31) >>> slot;
      if ((word & bit) === 0) {
        taken[slot >> 5] = word | bit;
        this.slots[slot] = appointment;
        appointment.slot = slot;
        this.nearCount++;
        if (dueMs < this.nearMs) {
          this.nearMs = dueMs;
          this.nearSlot = slot;
        }
        return;
      }
    }
    appointment.slot = FAR;
    if (page === 0 || page > dueMs * this.later.pagesPerMs) this.enter(appointment);
  }

  private vacate(slot: number): void {
    const { taken } = this;
    let at = slot >> 5;
    let word = taken[at] ^ ((1 << 31) >>> slot);
    taken[at] = word;
    this.nearCount--;
    if (slot !== this.nearSlot) return;
    if (this.nearCount === 0) {
      this.nearSlot = UNSET;
      this.nearMs = Infinity;
      return;
    }
    while (word === 0) {
      at = (at + 1) & (this.slotMask >> 5);
      word = taken[at];
    }
    this.nearSlot = (at << 5) | Math.clz32(word);
    this.nearMs = this.slots[this.nearSlot].dueMs;
  }

  private get near(): AnyAppointment {
    return this.nearCount === 0 ? NEVER : this.slots[this.nearSlot];
  }

  private enter(appointment: AnyAppointment): void {
    const { dueMs, order, entry } = appointment;
    const { far, later } = this;
    if (entry !== 0 && far.key(entry) < dueMs) return;
    const page = later.add(dueMs, appointment, this.nowMs);
    if (page !== 0) appointment.page = page;
    else if (entry === 0) appointment.entry = far.add(dueMs, order, appointment);
    else far.update(entry, dueMs, order);
    // While the entry stands, the appointment may be set for any time on its page.
    this.farMs = Math.min(this.farMs, dueMs, later.turnMs);
  }

  /** Gives `move` each appointment that still waits on the next page. */
  private turnPage(move: Action<AnyAppointment>): void {
    const turnedCount = this.later.turn();
    const { page, turned } = this.later;
    let count = 0;
    // They and their times have left the processor's cache. A loop this short, which reads both, fetches several at once.
    for (let index = 0; index < turnedCount; index++) {
      const appointment = turned[index];
      if (appointment.page !== page) continue;
      appointment.page = 0;
      if (appointment.slot === FAR && appointment.dueMs < Infinity) turned[count++] = appointment;
    }
    for (let index = 0; index < count; index++) move(turned[index]);
  }

  private readonly placeAgain = (appointment: AnyAppointment): void => this.place(appointment, appointment.dueMs);

  private firstOfBoth(): AnyAppointment {
    const { far, later } = this;
    if (++this.farVisits === FAR_VISITS_PER_TUNING) this.tune();
    for (;;) {
      const { nearMs } = this;
      const topMs = far.topKey();
      if (later.size > 0 && later.turnMs <= Math.min(nearMs, topMs, this.favourite.dueMs)) {
        this.turnPage(this.placeAgain);
        continue;
      }
      this.farMs = Math.min(topMs, later.turnMs);
      if (far.size === 0 || nearMs < topMs) return this.near;
      const top = far.item(far.top());
      if (top.slot === FAR && top.dueMs === topMs && top.order === far.order(top.entry)) {
        return earlier(this.near, top);
      }
      far.pop();
      top.entry = 0;
      if (top.slot === FAR) this.placeAgain(top);
    }
  }

  /** Takes out the appointment that `first` gave. */
  protected takeFirst(appointment: AnyAppointment): void {
    if (appointment.slot === FAR) {
      this.far.pop();
      appointment.entry = 0;
    }
    this.unset(appointment);
  }

  /** Fits the wheel to the pace of the run, if it is far off. */
  private tune(): void {
    const slotsPerMs = (SLOTS_PER_SETTING * (this.order - this.tunedAtOrder)) / (this.nowMs - this.tunedAtMs);
    this.farVisits = 0;
    if (!(slotsPerMs > 0 && slotsPerMs < Infinity)) return;
    const wanted = SLOTS_PER_PENDING * (this.nearCount + this.later.size + this.far.size);
    const fitting = Math.max(SLOTS_MIN, Math.min(2 ** Math.ceil(Math.log2(wanted)), SLOTS_MAX));
    // A wheel that a burst has left too large crowds the processor's cache. One size too large is let be.
    const size = 2 * fitting === this.slots.length ? this.slots.length : fitting;
    // Rebuilding costs a pass over the wheel and the calendar, which must be spread over enough settings.
    if (this.order - this.tunedAtOrder < (this.slots.length >> 5) + (this.later.size >> 2)) return;
    this.tunedAtMs = this.nowMs;
    this.tunedAtOrder = this.order;
    if (size !== this.slots.length || Math.abs(Math.log2(slotsPerMs / this.slotsPerMs)) > 1)
      this.rebuild(size, slotsPerMs);
  }

  private rebuild(size: number, slotsPerMs: number): void {
    const moved: AnyAppointment[] = [];
    for (let next = this.near; next !== NEVER; next = this.near) {
      moved.push(next);
      this.vacate(next.slot);
      next.slot = UNSET;
    }
    while (this.later.size > 0) this.turnPage((appointment) => moved.push(appointment));
    if (size !== this.slots.length) {
      this.slots = new Array(size).fill(NEVER);
      this.taken = new Int32Array(size >> 5);
      this.slotMask = size - 1;
    }
    this.slotsPerMs = slotsPerMs;
    // A word short of a turn, so that no word holds slots of two turns, and another for rounding. Slots must also be
    // wide enough for a time to tell them apart.
    this.reachMs = this.nowMs * slotsPerMs < 2 ** 40 ? (size - 64) / slotsPerMs : -1;
    // A page is at most half a turn of the wheel, so that all of it is within reach when it is turned.
    this.later.setPace(slotsPerMs / Math.min(size / 2, SLOTS_PER_PAGE_MAX));
    for (const appointment of moved) this.placeAgain(appointment);
  }
}
