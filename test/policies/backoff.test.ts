import { expect, test } from "vitest";
import { Backoff } from "../../sim/policies/backoff.js";

function waitsOf(jitter, random) {
  const backoff = new Backoff({ backoff: 100, multiplier: 2, max_backoff: 1000, jitter });
  const waits = [];
  for (let retry = 1; retry <= 5; retry++) waits.push(backoff.waitMs(retry, waits.at(-1) ?? 0, random));
  return waits;
}

// The formulas are those of Marc Brooker's "Exponential Backoff And Jitter".
test.each([
  ["none", [100, 200, 400, 800, 1000]],
  ["full", [50, 100, 200, 400, 500]],
  ["equal", [75, 150, 300, 600, 750]],
  ["decorrelated", [200, 350, 575, 912.5, 1000]],
])("from 100 ms up to 1 s, with every draw at its midpoint, %s jitter waits %j", (jitter, waits) => {
  expect(waitsOf(jitter, 0.5)).toEqual(waits);
});

test("the least draw waits nothing with full jitter, half with equal, and the base with decorrelated", () => {
  expect(["full", "equal", "decorrelated"].map((jitter) => waitsOf(jitter, 0)[2])).toEqual([0, 200, 100]);
});
