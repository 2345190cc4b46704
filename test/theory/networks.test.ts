import { test } from "vitest";
import { estimatesOf } from "../support/scenarios.js";
import { expectAgreement, exponential, oneService, per, RUNS, SKETCH_ERROR } from "./agreement.js";
import { closedLoop, mmcTime } from "./formulas.js";

/** `api` has no limit of its own, and runs `steps` against the other services. */
function graph(seconds, client, api, services) {
  const written = oneService(seconds, client, api);
  return estimatesOf({ ...written, services: { api, ...services } }, RUNS);
}

const station = (ms, workers = 1) => ({ workers, time: exponential(ms) });
const inTurn = (...names) => ({ steps: names.map((call) => ({ call })) });

test("queues in tandem add up, as Jackson's theorem says", () => {
  const services = { first: station(10), second: station(20, 2), third: { steps: [{ cpu: exponential(5) }] } };
  const metric = graph(200, { rate: "60/s" }, inTurn("first", "second", "third"), services);
  const times = [25, 20 * mmcTime(2, 1.2), 5 / 0.7];
  expectAgreement("Jackson tandem, end to end", metric("web.mean_ms"), times[0] + times[1] + times[2]);
  expectAgreement("Jackson tandem, second queue", metric("api.second.mean_ms"), times[1]);
});

test("steps with `chance` and `repeat` load a queue by their number of visits", () => {
  const api = { steps: [{ call: "db", chance: 0.5, repeat: 3 }] };
  const metric = graph(300, { rate: "40/s" }, api, { db: station(10) });
  expectAgreement("Jackson network, 1.5 visits", metric("web.mean_ms"), 1.5 * 25);
});

test.each([
  [10, [10]],
  [20, [10]],
  [20, [5, 3]],
])("%i users who think for 100 ms, at stations of %j ms, follow mean value analysis", (users, demands) => {
  const services = Object.fromEntries(demands.map((ms, index) => [`s${index}`, station(ms)]));
  const metric = graph(60, { users, think: exponential(100) }, inTurn(...Object.keys(services)), services);
  const { throughput, time } = closedLoop(users, 100, demands);
  expectAgreement(`closed loop, ${users} users, ${demands} ms, goodput`, metric("web.goodput"), 1000 * throughput);
  expectAgreement(`closed loop, ${users} users, ${demands} ms, mean`, metric("web.mean_ms"), time);
});

test("a pool of connections is a queue with as many servers", () => {
  const api = { pools: { main: { to: "db", size: 4 } }, steps: [{ call: "db", pool: "main" }] };
  const metric = graph(60, { rate: "300/s" }, api, { db: { time: exponential(10) } });
  expectAgreement("pool of 4 at 75%", metric("web.mean_ms"), 10 * mmcTime(4, 3));
});

test("parallel calls take as long as the slowest", () => {
  const api = { steps: [{ parallel: ["a", "b", "c"].map((name) => ({ name, call: "db" })) }] };
  const metric = graph(30, { rate: "200/s" }, api, { db: { time: exponential(10) } });
  expectAgreement("slowest of 3, mean", metric("web.mean_ms"), 10 * (1 + 1 / 2 + 1 / 3));
  expectAgreement("slowest of 3, p99", metric("web.p99_ms"), -10 * Math.log(1 - 0.99 ** (1 / 3)), SKETCH_ERROR);
});

test("contention caps throughput as the universal scalability law does", () => {
  const api = { time: exponential(10), contention: { alpha: 0.05, beta: 0.002 } };
  const metric = graph(10, { users: 30 }, { ...api, time: { uniform: ["5ms", "15ms"] } }, {});
  expectAgreement("contention, 30 users", metric("web.goodput"), 3000 / (1 + 0.05 * 29 + 0.002 * 30 * 29));
});

test("retries in two layers multiply", () => {
  const retry = { attempts: 3 };
  const db = { time: "1ms", error_rate: 0.8 };
  const metric = graph(20, { rate: "200/s", arrivals: "even", retry }, { steps: [{ call: "db", retry }] }, { db });
  expectAgreement("two layers of 3 attempts, success", metric("web.success_rate"), 1 - 0.8 ** 9);
  expectAgreement("two layers of 3 attempts, load", per(metric("db.received"), 4000), (1 - 0.8 ** 9) / 0.2);
});
