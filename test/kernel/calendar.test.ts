import fc from "fast-check";
import { expect, test } from "vitest";
import { Calendar } from "../../sim/kernel/calendar.js";

test("each item comes out with the page of its time, however far the calendar has had to grow", () => {
  const ahead = fc.oneof(fc.integer({ min: 1, max: 5000 }), fc.constantFrom(1, 64, 65, 128, 129));
  const property = fc.property(fc.nat(200), fc.array(ahead, { minLength: 1 }), (nowMs, aheadsMs) => {
    const calendar = new Calendar();
    const timesMs = aheadsMs.map((aheadMs) => nowMs + aheadMs + 0.5);
    calendar.setPace(1);
    for (const timeMs of timesMs) calendar.add(timeMs, timeMs, nowMs);

    const seen = [];
    for (let page = nowMs + 1; page <= nowMs + 5000; page++)
      for (const timeMs of calendar.turn() ?? []) seen.push([page, timeMs]);
    expect(seen).toEqual(timesMs.toSorted((a, b) => a - b).map((timeMs) => [Math.floor(timeMs), timeMs]));
    expect([calendar.size, calendar.turnMs]).toEqual([0, Infinity]);
  });
  fc.assert(property, { seed: 1 });
});
