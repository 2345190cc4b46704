import { expect, test } from "vitest";
import { estimatesOf, metricsOf } from "../support/scenarios.js";
import { story } from "./story.js";

const pool = (limit, proxy = {}) => ({ time: "5ms", proxy: { rate_limit: { rate: "10r/s", ...limit }, ...proxy } });
const REFUSED = "rate_limited 0";

test.each([
  [{ burst: 2 }, ["ok 5", "ok 105", "ok 205", REFUSED, REFUSED]],
  [{ burst: 2, nodelay: true }, ["ok 5", "ok 5", "ok 5", REFUSED, REFUSED]],
  [{ burst: 3, delay: 1 }, ["ok 5", "ok 5", "ok 105", "ok 205", REFUSED]],
])("five requests at once, at 10r/s with %j", (limit, outcomes) => {
  expect(story(pool(limit), [0, 0, 0, 0, 0]).outcomes).toEqual(outcomes);
});

test("with no burst requests must be 1/rate apart, and a refused one is not charged", () => {
  expect(story(pool({}), [0, 50, 110, 190, 220]).outcomes).toEqual(["ok 5", REFUSED, "ok 5", REFUSED, "ok 5"]);
});

test("1r/m is rounded down to one request in 62.5 s", () => {
  expect(story(pool({ rate: "1/m" }), [0, 62_000, 62_600]).outcomes).toEqual(["ok 5", REFUSED, "ok 5"]);
});

test("burst=150 at 100r/s admits 151 at once, the last after 1.5 s", () => {
  const { outcomes } = story(pool({ rate: "100r/s", burst: 150 }), Array(152).fill(0), { duration: "2s" });
  expect(outcomes.slice(-2)).toEqual(["ok 1505", REFUSED]);
});

test("a client that leaves while held never reaches the instance, and is not refunded", () => {
  const { outcomes, received } = story(pool({ burst: 5 }), [0, { atMs: 0, timeout: "20ms" }, 50]);
  expect([outcomes, received]).toEqual([["ok 5", "timeout 20", "ok 155"], [2]]);
});

test("holding is outside the proxy's timeout", () => {
  expect(story(pool({ burst: 1 }, { timeout: "50ms" }), [0, 0]).outcomes).toEqual(["ok 5", "ok 105"]);
});

test("a cache hit uses up rate too", () => {
  const { outcomes } = story(pool({}, { cache: { valid: "10s" } }), [0, 200, 250]);
  expect(outcomes).toEqual(["ok 5", "ok 0", REFUSED]);
});

const under = (limit, client) => ({
  name: "limit",
  duration: "100s",
  clients: { users: { call: "pool", ...client } },
  services: { pool: pool(limit) },
});

test("with no burst, half of Poisson traffic at the nominal rate gets through", () => {
  const { mean, error } = estimatesOf(under({}, { rate: "10/s" }), 20)("users.success_rate");
  expect(Math.abs(mean - 0.5)).toBeLessThan(4 * error);
});

test("per key, each key has the whole rate", () => {
  const limit = { rate: "1r/s", burst: 4, nodelay: true, per: "key" };
  const { "users.ok": ok } = metricsOf(under(limit, { rate: "100/s", keys: { count: 3 } }));
  // Each key: 5 at once, then one a second for the 99 whole seconds after its first request.
  expect(ok).toBe(3 * (5 + 99));
});
