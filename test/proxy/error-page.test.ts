import { expect, test } from "vitest";
import { fault, story } from "./story.js";

function outcomesOf(fallback, proxy, requests, events) {
  const pool = { time: "10ms", proxy: { fallback: { on: 503, call: "spare", ...fallback }, ...proxy } };
  return story(pool, requests, { events, services: { spare: { time: "30ms" } } }).outcomes;
}

const ITS_OWN_503 = fault("errors", 0, { status: 503 });

test.each([
  [{}, ITS_OWN_503, "error 10"],
  [{ intercept_errors: true }, ITS_OWN_503, "fallback 40"],
  [{ intercept_errors: true }, fault("crash", 0), "refused 0"],
  [{ on: 502 }, fault("crash", 0), "fallback 30"],
  [{ on: 502 }, fault("hang", 0), "timeout 200"],
  [{ on: 504 }, fault("hang", 0), "fallback 230"],
])(
  "it catches the statuses that it lists, an instance's only when it intercepts: %j %j",
  (fallback, event, outcome) => {
    expect(outcomesOf(fallback, { timeout: "200ms" }, [1], [event])).toEqual([outcome]);
  },
);

test("it catches the rate limit's refusals, and is not limited itself", () => {
  const outcomes = outcomesOf({}, { rate_limit: { rate: "1r/s" } }, [0, 1, 2], []);
  expect(outcomes).toEqual(["ok 10", "fallback 30", "fallback 30"]);
});

test("a rate limit with another status gets past it", () => {
  expect(outcomesOf({}, { rate_limit: { rate: "1r/s", status: 429 } }, [0, 1], [])[1]).toBe("rate_limited 0");
});

test("even a POST is sent to the fallback", () => {
  const outcomes = outcomesOf({ intercept_errors: true }, {}, [{ atMs: 1, idempotent: false }], [ITS_OWN_503]);
  expect(outcomes).toEqual(["fallback 40"]);
});

test("an error in the fallback goes to the client", () => {
  const events = [ITS_OWN_503, { ...ITS_OWN_503, service: "spare" }];
  expect(outcomesOf({ intercept_errors: true }, {}, [1], events)).toEqual(["error 40"]);
});

test("a stale copy comes before it", () => {
  const proxy = { cache: { valid: "1s", use_stale: "error" } };
  expect(outcomesOf({ on: 502 }, proxy, [0, 5000], [fault("crash", 0, { at: "1s" })])).toEqual(["ok 10", "stale 0"]);
});
