import { expect, test } from "vitest";
import { AdaptiveBreaker } from "../../sim/policies/breakers/adaptive.js";

function after1000Requests(accepts) {
  const breaker = new AdaptiveBreaker({ k: 2, window: 120_000 });
  for (let request = 0; request < 1000; request++) breaker.record(0, 0, request < accepts, 0);
  return breaker;
}

test("1,000 requests with 300 accepted are throttled with chance 400 / 1001", () => {
  expect(after1000Requests(300).admit(0, 400 / 1001 - 1e-9, 0)).toBe(false);
  expect(after1000Requests(300).admit(0, 400 / 1001 + 1e-9, 0)).toBe(true);
});

test("with 500 of 1,000 accepted nothing is throttled", () => {
  expect(after1000Requests(500).admit(0, 1e-12, 0)).toBe(true);
});

test("what it refuses counts as a request", () => {
  const breaker = after1000Requests(300);
  breaker.admit(0, 0, 0);
  expect(breaker.admit(0, 401 / 1002 - 1e-9, 0)).toBe(false);
});

test("it counts each priority apart, and forgets after its window", () => {
  expect(after1000Requests(0).admit(0, 1e-12, 1)).toBe(true);
  expect(after1000Requests(0).admit(119_999, 0.99, 0)).toBe(false);
  expect(after1000Requests(0).admit(120_000, 1e-12, 0)).toBe(true);
});
