import { expect, test } from "vitest";
import { WallClock } from "../../sim/kernel/wall-clock.js";
import { RateBreaker } from "../../sim/policies/breakers/rate.js";
import { callPolicy } from "../../sim/scenario/schema/call-policy.js";

// The expected values are what Resilience4j 2.3.0 does.
function breakerOf(written) {
  return new RateBreaker(callPolicy.breaker.parse({ type: "rate", open_for: "10s", ...written }), new WallClock(0));
}

/** Records instant successes (S) and failures (F), and gives the state after each: o for open, - for closed. */
function statesAfter(breaker, outcomes, nowMs = 0) {
  const states = [...outcomes].map((outcome) => {
    breaker.record(nowMs, nowMs, outcome === "S");
    return breaker.open ? "o" : "-";
  });
  return states.join("");
}

const admitted = (breaker, calls, nowMs) => Array.from({ length: calls }, () => breaker.admit(nowMs));

test("it judges after successes too, waits strictly past `open_for`, and one failed trial does not reopen it", () => {
  const breaker = breakerOf({ window: 4, trials: 3 });
  expect(statesAfter(breaker, "FFSS")).toBe("---o");
  expect(breaker.admit(10_000)).toBe(false);
  expect(admitted(breaker, 4, 10_001)).toEqual([true, true, true, false]);
  expect(statesAfter(breaker, "FSS", 10_001)).toBe("oo-");
  // It closed with an empty window, which must fill again.
  expect(statesAfter(breaker, "FFFF", 10_002)).toBe("---o");
});

test("a window of calls forgets the oldest", () => {
  expect(statesAfter(breakerOf({ window: 4 }), "FSSSFSSSFF")).toBe("---------o");
});

test("trials that fail start the wait again, and a trial's permit does not come back when it ends", () => {
  const breaker = breakerOf({ window: 2, trials: 2 });
  statesAfter(breaker, "FF");
  admitted(breaker, 2, 10_001);
  statesAfter(breaker, "S", 11_000);
  expect(breaker.admit(11_000)).toBe(false);
  expect(statesAfter(breaker, "F", 12_000)).toBe("o");
  expect([breaker.admit(22_000), breaker.admit(22_001)]).toEqual([false, true]);
});

test("with `min_calls` of 2, two good trials of ten close it", () => {
  const breaker = breakerOf({ min_calls: 2, trials: 10 });
  expect(statesAfter(breaker, "FF")).toBe("-o");
  admitted(breaker, 2, 10_001);
  expect(statesAfter(breaker, "SS", 10_001)).toBe("o-");
});

test("a call from before it opened counts as a trial if it ends during them, and not at all before", () => {
  const breaker = breakerOf({ window: 2, trials: 1 });
  statesAfter(breaker, "FF");
  breaker.record(5000, 0, true);
  expect([breaker.open, breaker.admit(10_001)]).toEqual([true, true]);
  breaker.record(10_002, 0, true);
  expect(breaker.open).toBe(false);
});

test.each([
  [9999, "o"],
  [10_000, "-"],
])("a window of 10 s is whole clock seconds: a failure at 900 ms and one at %i ms give %s", (secondMs, state) => {
  const breaker = breakerOf({ window: "10s", min_calls: 2 });
  statesAfter(breaker, "F", 900);
  expect(statesAfter(breaker, "F", secondMs)).toBe(state);
});

test.each([
  [2000, false],
  [2001, true],
])("a call is slow only past `slow_after`: two successes of %i ms", (lengthMs, opens) => {
  const breaker = breakerOf({ window: 2, slow_after: "2s" });
  for (const startMs of [0, 100]) breaker.record(startMs + lengthMs, startMs, true);
  expect(breaker.open).toBe(opens);
});
