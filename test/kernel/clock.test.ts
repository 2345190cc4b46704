import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Appointment } from "../../sim/kernel/appointment.js";
import { Clock } from "../../sim/kernel/clock.js";
import { stream, unit } from "../../sim/kernel/random.js";

function newClock() {
  return new Clock(10_000, () => {
    throw new Error("spun");
  });
}

/** The same promises, kept by sorting one list before each timer. */
class SortingClock {
  nowMs = 0;
  order = 0;
  timers = [];
  ranked(rank, dueMs, action) {
    this.timers.push({ rank, dueMs, action, order: this.order });
    return this.order++;
  }
  after = (delayMs, action) => this.ranked(0, this.nowMs + delayMs, action);
  soon = (action) => this.after(0, action);
  lane = (lengthMs) => lengthMs;
  inLane = this.after;
  cancel(order) {
    this.timers = this.timers.filter((timer) => timer.order !== order);
  }
  favour() {}
  set(appointment, dueMs) {
    this.unset(appointment);
    appointment.timer = this.ranked(0, dueMs, () => appointment.action(appointment.subject));
  }
  unset = (appointment) => this.cancel(appointment.timer);
  run() {
    while (this.timers.length > 0) {
      const next = this.timers.sort((a, b) => a.dueMs - b.dueMs || b.rank - a.rank || a.order - b.order).shift();
      this.nowMs = next.dueMs;
      next.action();
    }
  }
}

/** Each timer that fires carries out the next batch of steps, so timers are set and cancelled from inside others. */
function play(clock, batches) {
  const fired = [];
  const pending = new Map();
  let batch = 0;
  let count = 0;
  function perform() {
    for (const { kind, delayMs, pick } of batches[batch++] ?? []) {
      const name = count++;
      const action = () => {
        pending.delete(name);
        fired.push(`${name} at ${clock.nowMs}`);
        perform();
      };
      if (kind === "after") pending.set(name, clock.after(delayMs, action, null));
      else if (kind === "soon") pending.set(name, clock.soon(action, null));
      else if (kind === "lane") pending.set(name, clock.inLane(clock.lane(delayMs), action, null));
      else if (kind === "ranked") pending.set(name, clock.ranked(1 + (pick % 8), clock.nowMs + delayMs, action));
      else if (pending.size > 0) {
        const [victim, timer] = [...pending][pick % pending.size];
        pending.delete(victim);
        clock.cancel(timer);
      }
    }
  }
  clock.after(0, perform, null);
  clock.run();
  return fired;
}

test("timers fire by time, then rank, then the order set, whether they wait in the heap, a lane or the instant's list", async () => {
  const step = fc.record({
    kind: fc.constantFrom("after", "soon", "lane", "lane", "ranked", "cancel", "cancel"),
    delayMs: fc.constantFrom(0, 0.1, 1, 2, 3),
    pick: fc.nat(),
  });
  const batches = fc.array(fc.array(step, { minLength: 1, maxLength: 8 }), { maxLength: 150, size: "max" });
  const property = fc.property(batches, (all) => {
    expect(play(newClock(), all)).toEqual(play(new SortingClock(), all));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

/** Long enough for the wheel and the calendar to be built, go round, and be rebuilt as the pace changes. */
function keepAppointments(clock, seed, pacesMs) {
  const bits = stream(seed, "appointments");
  const below = (count) => Math.floor(unit(bits.int32()) * count);
  const fired = [];
  function onDue(name) {
    if (fired.push(`${name} at ${clock.nowMs}`) > 12_000) return;
    const paceMs = pacesMs[Math.floor(fired.length / 2000) % 3];
    const later = (most) => clock.nowMs + paceMs * (below(3) === 0 ? below(most) : below(most * 64) / 64);
    clock.set(appointments[name], later(name === 0 ? 2 : 40));
    const other = appointments[1 + below(appointments.length - 1)];
    const step = below(7);
    if (step === 0) clock.unset(other);
    else if (step < 5) clock.set(other, later([2, 40, 300, 20_000][step - 1]));
    else if (step === 5) clock.soon(() => fired.push(`after ${name}`), null);
  }
  const appointments = Array.from({ length: 40 }, (_, name) => new Appointment(onDue, name));
  clock.favour(appointments[0]);
  for (const appointment of appointments) clock.set(appointment, 1);
  clock.run();
  return fired;
}

test.each([
  [1, 1 / 1024, 8],
  [0.1, 0.3, 0.02],
  [1e-9, 1e9, 1],
])("appointments that are moved and cancelled fire as a sort has them, at paces of %d, %d and %d ms", (...pacesMs) => {
  for (let seed = 1; seed <= 3; seed++)
    expect(keepAppointments(newClock(), seed, pacesMs)).toEqual(keepAppointments(new SortingClock(), seed, pacesMs));
});

/** Amid a steady beat, with nothing else to make the clock look beyond its wheel. */
function bringForward(clock) {
  const fired = [];
  const lone = new Appointment(() => fired.push(`lone at ${clock.nowMs}`), null);
  const beat = new Appointment(() => {
    if (fired.push(`beat at ${clock.nowMs}`) < 6000) clock.set(beat, clock.nowMs + 1);
    if (clock.nowMs % 1000 !== 0) return;
    clock.set(lone, clock.nowMs + 400);
    clock.set(lone, clock.nowMs + 394.5);
  }, null);
  clock.set(beat, 1);
  clock.run();
  return fired;
}

test("a late appointment that is brought a little forward fires at its new time", () => {
  expect(bringForward(newClock())).toEqual(bringForward(new SortingClock()));
});

test("a time that is past or not a number is rejected", () => {
  for (const delayMs of [-1, Number.NaN]) expect(() => newClock().after(delayMs, () => {}, null)).toThrow(/past/);
});

test("timers that never let time pass are stopped, and as many spread over time are not", () => {
  function repeat(delayMs) {
    const clock = newClock();
    const again = (left) => left > 0 && clock.after(delayMs, again, left - 1);
    again(20_000);
    clock.run();
    return clock.nowMs;
  }
  expect(() => repeat(0)).toThrow("spun");
  expect(repeat(1)).toBe(20_000);
});
