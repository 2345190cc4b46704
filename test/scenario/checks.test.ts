import { describe, expect, test } from "vitest";
import { LimitError } from "../../sim/kernel/errors.js";
import { metricsOf } from "../support/scenarios.js";
import { problemsWith, SHOP } from "./support.js";

const web = (keys) => Object.fromEntries(Object.entries(keys).map(([key, value]) => [`clients.web.${key}`, value]));
const api = (keys) => Object.fromEntries(Object.entries(keys).map(([key, value]) => [`services.api.${key}`, value]));
const event = (keys) => ({ events: [{ at: "1s", ...keys }] });
const expectOne = (values, message) => expect(problemsWith(values)).toEqual([expect.stringContaining(message)]);

test("the shop itself has no problem", () => {
  expect(problemsWith({})).toEqual([]);
});

describe("a cycle of calls prints its path", () => {
  test.each([
    ["a step", { "services.db": { steps: [{ call: "api" }] } }, "api -> db -> api"],
    ["a nested step", { "services.db": { steps: [{ parallel: [{ steps: [{ call: "db" }] }] }] } }, "db -> db"],
    ["a fallback", api({ "steps.db.fallback": { call: "api" } }), "api -> api"],
    ["an error page", { "services.db.proxy": { fallback: { call: "api" } } }, "api -> db -> api"],
    [
      "a queue",
      { "services.db": { steps: [{ call: "jobs" }] }, ...api({ workers: 1 }), queues: { jobs: { consumer: "api" } } },
      "api -> db -> jobs -> api",
    ],
    ["a probe", { "services.db.health": { steps: [{ call: "api" }] } }, "api -> db -> api"],
    [
      "a later version",
      event({ do: "deploy", service: "db", values: { time: null, steps: [{ call: "api" }] } }),
      "api -> db -> api",
    ],
  ])("through %s", (_, values, path) => {
    expectOne(values, `These calls go round in a cycle: ${path}.`);
  });

  test("two ways to one service are no cycle", () => {
    expect(
      problemsWith({ "services.auth": { steps: [{ call: "db" }] }, ...api({ "steps.work": { call: "auth" } }) }),
    ).toEqual([]);
  });
});

test.each([
  [api({ "steps.db.pool": "main" }), 'This service has no pool "main". The scenario has none.'],
  [api({ "steps.db.pool": "mian", pools: { main: { to: "db" } } }), 'no pool "mian". Did you mean "main"?'],
  [
    api({ "steps.db.pool": "main", pools: { main: { to: "api" } } }),
    'The pool "main" connects to "api", but this step calls "db".',
  ],
  [api({ pools: { main: { to: "bd" } } }), 'Unknown service "bd"'],
  [web({ call: "api/login" }), 'Unknown service, endpoint or queue "api/login"'],
  [web({ zone: "c" }), 'Unknown zone "c"'],
  [event({ do: "crash", group: "old" }), 'Unknown group "old"'],
  [event({ do: "crash", service: "api", instance: 2 }), "There is no instance 2: they are numbered from 0 to 1."],
  [event({ do: "crash", service: "api", instance: 0, zone: "b" }), "No such instance is in that zone"],
  [event({ do: "scale", to: 2 }), "Say which `service` to scale"],
  [event({ do: "crash", at: undefined, when: "page" }), 'Unknown alert "page"'],
  [{ slo: ["web.succes_rate > 99%"] }, 'Did you mean "success_rate"?'],
  [{ slo: ["api.p99 < 1s"] }, "its callers measure that"],
  [{ slo: ["api.cache.p99 < 1s"] }, 'Unknown step "api.cache"'],
  [{ slo: ["api[2].cpu < 1"] }, '"api" has no instance 2'],
  [{ slo: ["web.p99 < 1s during outgae"] }, 'Unknown event "outgae". Did you mean "outage"?'],
])("a name that leads nowhere is an error: %j", expectOne);

test.each([
  [{ warmup: "1m" }, "must be shorter"],
  [{ "clients.db": { call: "api", rate: "1/s" } }, 'The name "db" is used twice'],
  [{ zones: ["a", "a"] }, "listed twice"],
  [web({ users: 3 }), "either `rate` (open load) or `users`"],
  [web({ think: "1s" }), "`think` needs `users`"],
  [web({ rate: null, users: 1, arrivals: "even" }), "`arrivals` needs `rate`"],
  [web({ rate: [{ ramp_to: "5/s" }] }), "A ramp needs `for`"],
  [web({ rate: [{ rate: "5/s" }, { rate: 0 }] }), "Every stage but the last needs `for`"],
  [web({ retry: {} }), 'The key "attempts" is required'],
  [web({ retry: { attempts: 2 }, hedge: { after: "1s" } }), "`retry` or `hedge`, not both"],
  [web({ retry: { attempts: 2, jitter: "full" } }), "Add a `backoff`"],
  [web({ cache: { valid: "1s" } }), "has no `keys`"],
  [web({ cache: { valid: "1s" }, keys: { count: 1 }, idempotent: false }), "bypass every cache"],
  [{ "services.db.proxy": { cache: { valid: "1s" } } }, 'has no `keys`, which the cache of "db" needs'],
  [{ "services.db.proxy": { balance: "hash" } }, "has no `keys`"],
  [{ "services.db.rate_limit": { rate: "1/s", per: "key" } }, "has no `keys`"],
  [api({ time: "1s" }), "Use it or `steps`, not both"],
  [api({ "steps.work.wait": "1s" }), "A step has exactly one of"],
  [api({ "steps.work.timeout": "1s" }), "belongs on a call or a group"],
  [api({ steps: null, endpoints: { login: { time: "1s" } } }), 'Call one of its endpoints, such as "api/login"'],
  [api({ queue: { limit: 1 } }), "Without `workers`"],
  [api({ workers: 1, queue: { target: "1ms" } }), "needs `order: codel`"],
  [api({ shed: [{ priority_below: 1, when_busy_above: "50%" }] }), "needs `workers`"],
  [api({ memory: { limit: "1Mi", base: "2Mi" } }), "could never start"],
  [api({ health: { memory_above: "80%" } }), "`memory.limit`, which is not set"],
  [api({ autoscale: { min: 3, max: 2 } }), "`min` (3) is above `max` (2)"],
  [api({ autoscale: { max: 2, memory: "50%" } }), "needs `memory.request` or `memory.limit`"],
  [api({ autoscale: { max: 2, busy: "50%" } }), "needs `workers`"],
  [api({ autoscale: { max: 2, backlog: 5 } }), "needs a queue"],
  [api({ kubernetes: { liveness: { passes: 2 } } }), "allows only 1"],
  [api({ instances: [{ backup: true }] }), "One must be primary"],
  [api({ instances: [{ values: { proxy: {} } }] }), "belongs to the whole service"],
  [api({ proxy: { consistent: true } }), "needs `balance: hash`"],
  [api({ rate_limit: { rate: "1/s", burst: 5, delay: 1, nodelay: true } }), "`delay` or `nodelay`, not both"],
  [{ queues: { jobs: { consumer: "db" } } }, '"db" needs `workers`'],
  [event({ do: "crash", at: undefined }), "either `at` (a time) or `when`"],
  [event({ do: "crash", after: "1s" }), "`after` needs `when`"],
  [event({ do: "crash", factor: 2 }), 'Unknown key "factor"'],
  [event({ do: "partition", between: ["a", "a"] }), "two different zones"],
  [{ slo: ["web.p99 < 500"] }, "500 needs a unit"],
  [{ slo: ["web.success_rate > 99.9"] }, "write 99.9%"],
  [{ slo: ["web.p99 < 1s during 2m..3m"] }, "holds none of the counted time"],
  [{ slo: ["web.recovered == 1 during outage"] }, 'takes no "during"'],
  [{ alerts: { page: "web.burn_rate > 2" } }, "needs an error budget"],
  [{ alerts: { page: "web.recovery > 1m" } }, "only known once the run is over"],
])("a setting that could not have its effect is an error: %j", expectOne);

describe("a stated limit holds from both sides, and names the component and how to raise it", () => {
  test.each([
    ["instances", {}, 3, '"api"'],
    ["instances", api({ autoscale: { max: 40 } }), 41, '"api"'],
    ["instances", event({ do: "scale", service: "db", to: 9 }), 11, '"db"'],
    ["proxy_peers", api({ proxy: { count: 5 } }), 11, '"api"'],
    // 600 requests, each with two steps here and one in the database.
    ["requests", {}, 1800, '"web"'],
    ["requests", api({ "steps.db.repeat": 10, "steps.db.chance": "50%" }), 6600, '"web"'],
    ["records", web({ rate: null, users: 50, think: "1s" }), 50, '"web"'],
  ])("before a run: %s with %j", (limit, values, amount, component) => {
    expect(problemsWith({ ...values, [`limits.${limit}`]: amount })).toEqual([]);
    const [problem] = problemsWith({ ...values, [`limits.${limit}`]: amount - 1 });
    expect(problem).toContain(component);
    expect(problem).toContain(`raise \`limits.${limit}\``);
  });

  const tiers = (count, stepsTo) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, tier) => [
        `services.t${tier}`,
        tier + 1 < count ? { steps: stepsTo(`t${tier + 1}`) } : { error_rate: 1 },
      ]),
    );

  test("a fan-out that explodes is refused before the run", () => {
    const values = { ...tiers(40, (call) => [{ parallel: [{ call }, { call }] }]), ...web({ call: "t0" }) };
    expectOne(values, "calls, steps and probes expected in one run");
  });

  test("a chain may be 200 services deep, and runs", () => {
    const chain = (count) => ({
      ...tiers(count, (call) => [{ call }]),
      ...web({ call: "t0", rate: "1/m", arrivals: "even" }),
      events: [],
      interval: "1m",
    });
    expect(metricsOf(SHOP, chain(200))["t199.received"]).toBe(1);
    expectOne(chain(201), "more than 200 deep");
  });

  test.each([
    [
      "events_per_instant",
      { ...tiers(8, (call) => [{ call, retry: { attempts: 10 } }]), ...web({ call: "t0" }) },
      /"t\d"/,
    ],
    [
      "requests",
      { "services.db.error_rate": 1, ...web({ retry: { attempts: 1000 } }) },
      /"web" took the run past 5,000 retries/,
    ],
    ["records", { "services.db.time": "1h", ...web({ rate: "100/s" }) }, /"api"/],
    [
      "entries",
      {
        "services.db": { workers: 1, time: "1h" },
        queues: { jobs: { consumer: "db" } },
        ...web({ call: "jobs", rate: "200/s" }),
      },
      /"jobs"/,
    ],
  ])("during a run: %s", (limit, values, component) => {
    const run = () => metricsOf(SHOP, { ...values, [`limits.${limit}`]: 5000 });
    expect(run).toThrow(LimitError);
    expect(run).toThrow(component);
    expect(run).toThrow(`raise \`limits.${limit}\``);
  });
});
