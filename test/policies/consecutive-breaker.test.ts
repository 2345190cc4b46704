import { CircuitState, ConsecutiveBreaker as Counting, circuitBreaker, handleAll } from "cockatiel";
import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { ConsecutiveBreaker } from "../../sim/policies/breakers/consecutive.js";

afterEach(() => vi.useRealTimers());

test("three failures in a row open it, and after exactly `open_for` one trial decides", () => {
  const breaker = new ConsecutiveBreaker({ failures: 3, open_for: 10_000 });
  const opens = [..."FFSFFF"].map((outcome) => {
    breaker.record(0, 0, outcome === "S");
    return breaker.open;
  });
  expect(opens).toEqual([false, false, false, false, false, true]);
  expect([9999, 10_000, 10_100].map((nowMs) => breaker.admit(nowMs))).toEqual([false, true, false]);
  breaker.record(10_500, 10_000, true);
  expect([breaker.open, breaker.admit(10_500)]).toEqual([false, true]);
});

test("a trial that is abandoned gives its turn to the next call", () => {
  const breaker = new ConsecutiveBreaker({ failures: 1, open_for: 10 });
  breaker.record(0, 0, false);
  breaker.admit(10);
  breaker.release(10);
  expect([breaker.admit(11), breaker.admit(12)]).toEqual([true, false]);
});

const OPEN_FOR_MS = 20;

/** Plays calls against both breakers, millisecond by millisecond, and gives how many cockatiel refused. */
async function playAgainstCockatiel(failures, calls) {
  const ours = new ConsecutiveBreaker({ failures, open_for: OPEN_FOR_MS });
  const theirs = circuitBreaker(handleAll, { halfOpenAfter: OPEN_FOR_MS, breaker: new Counting(failures) });
  let refused = 0;

  async function send({ lengthMs, ok }) {
    const startMs = Date.now();
    const admitted = ours.admit(startMs);
    // The one known difference: cockatiel makes a call wait for a trial that is under way, and we refuse it.
    if (theirs.state === CircuitState.HalfOpen) return expect(admitted).toBe(false);
    let ran = false;
    const work = async () => {
      ran = true;
      await new Promise((resolve) => setTimeout(resolve, lengthMs));
      ours.record(Date.now(), startMs, ok);
      if (!ok) throw new Error("failed");
    };
    theirs.execute(work).catch(() => {});
    await vi.advanceTimersByTimeAsync(0);
    expect(admitted).toBe(ran);
    if (!ran) refused++;
  }

  for (const call of calls) {
    await send(call);
    await vi.advanceTimersByTimeAsync(call.gapMs);
    expect(ours.open).toBe(theirs.state !== CircuitState.Closed);
  }
  await vi.runAllTimersAsync();
  return refused;
}

test("on overlapping calls it admits, opens and closes exactly as cockatiel does", async () => {
  vi.useFakeTimers({ now: 0 });
  const call = fc.record({
    gapMs: fc.integer({ min: 0, max: 12 }),
    // Shorter than the wait, so that no call from before it opened is still there at the trial.
    lengthMs: fc.integer({ min: 1, max: OPEN_FOR_MS - 1 }),
    ok: fc.constantFrom(true, false, false),
  });
  let refused = 0;
  const calls = fc.array(call, { minLength: 60, maxLength: 60 });
  const property = fc.property(fc.integer({ min: 1, max: 4 }), calls, async (failures, all) => {
    refused += await playAgainstCockatiel(failures, all);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(refused).toBeGreaterThan(1000);
});
