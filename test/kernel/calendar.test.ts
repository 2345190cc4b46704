import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Calendar } from "../../sim/kernel/calendar.js";

test("each item comes out with the page of its time, however full the page is", async () => {
  const ahead = fc.oneof(fc.integer({ min: 1, max: 5000 }), fc.constantFrom(1, 2, 64));
  const aheads = fc.array(ahead, { minLength: 1, maxLength: 400, size: "max" });
  const property = fc.property(fc.nat(20_000), aheads, (nowMs, aheadsMs) => {
    const calendar = new Calendar();
    const timesMs = aheadsMs.map((aheadMs) => nowMs + aheadMs + 0.5);
    calendar.setPace(1);
    for (const timeMs of timesMs) calendar.add(timeMs, timeMs, nowMs);

    const seen = [];
    for (let page = nowMs + 1; page <= nowMs + 5000; page++)
      for (const timeMs of calendar.turned.slice(0, calendar.turn())) seen.push([page, timeMs]);
    expect(seen).toEqual(timesMs.toSorted((a, b) => a - b).map((timeMs) => [Math.floor(timeMs), timeMs]));
    expect([calendar.size, calendar.turnMs]).toEqual([0, Infinity]);
  });
  await fc.assert(property, { seed: 1 });
});
