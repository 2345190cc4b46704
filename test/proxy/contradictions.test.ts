import { expect, test } from "vitest";
import { check, InputError, scenarioFromText } from "../../index.js";
import { brownout, folderWith } from "../support/command.js";

/** The client is on line 3 and the service on line 5. */
const textOf = (service, client = "keys: { count: 9 }") =>
  `duration: 1m\nclients:\n  web: { call: api, rate: 5/s, ${client} }\nservices:\n  api: { time: 5ms, ${service} }\n`;

test.each([
  ["proxy: { cache: { valid: 1s } }", "", 3, /no `keys`, which the cache of "api" needs/],
  ["proxy: { balance: hash }", "", 3, /no `keys`, which the `balance: hash`/],
  ["rate_limit: { rate: 1/s, per: key }", "", 3, /no `keys`, which the per-key rate limit/],
  ["", "keys: { count: 9 }, idempotent: false, cache: { valid: 1s }", 3, /bypass every cache/],
  ["", "retry: { attempts: 2 }, hedge: { after: 1s }", 3, /`retry` or `hedge`, not both/],
  ["", "users: 3", 3, /either `rate` .* or `users`/],
  ["proxy: { rate_limit: { rate: 1/s, burst: 5, delay: 2, nodelay: true } }", undefined, 5, /`delay` or `nodelay`/],
  ["proxy: { cache: { valid: 1s, background_update: true } }", undefined, 5, /Add `updating`/],
  ["proxy: { consistent: true }", undefined, 5, /needs `balance: hash`/],
  ["proxy: { outlier: { max_ejection_time: 10s } }", undefined, 5, /below `base_ejection_time`/],
  ["proxy: { fallback: { call: api } }", undefined, 5, /cycle: api -> api/],
  ["instances: [{ backup: true }]", undefined, 5, /Every group is a backup/],
  ["shed: [{ priority_below: 1, when_busy_above: 50% }]", undefined, 5, /needs `workers`/],
  ["queue: { order: codel }", undefined, 5, /Without `workers`/],
])("a service with `%s` and a client with `%s` are refused at line %i", async (service, client, line, cause) => {
  const error = await check(await scenarioFromText(textOf(service, client))).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.diagnostics).toMatchObject([{ line, message: expect.stringMatching(cause) }]);
});

test("the command exits 104 with the place and the cause, and runs nothing", () => {
  const { status, stdout, stderr } = brownout(folderWith({ "s.yaml": textOf("proxy: { balance: hash }", "") }), [
    "run",
    "s.yaml",
  ]);
  expect([status, stdout]).toEqual([104, ""]);
  expect(stderr).toMatch(/^s\.yaml:3:3: .*Add `keys/);
});
