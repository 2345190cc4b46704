import { expect, test } from "vitest";
import { estimatesOf } from "../support/scenarios.js";
import { expectAgreement, exponential, oneService, per, RUNS, SKETCH_ERROR } from "./agreement.js";
import { closedLoop, erlangB, erlangC, gm1Time, mmck, mmcTime, rootOf, twoChoicesTime } from "./formulas.js";

const simulated = (...parts) => estimatesOf(oneService(...parts), RUNS);
const station = (workers, rest = {}) => ({ workers, time: exponential(10), ...rest });
const lossOf = (metric) => ({ ...metric("web.success_rate"), mean: 1 - metric("web.success_rate").mean });

test("the formulas give the textbook values", () => {
  const values = [erlangB(10, 8), erlangC(10, 8), mmck(10, 20, 12).loss, mmck(1, 10, 0.9).time];
  expect(values.map((value) => value.toFixed(6))).toEqual(["0.121661", "0.409180", "0.179666", "4.646601"]);
  expect(closedLoop(20, 1, [0.05, 0.03]).throughput).toBeCloseTo(16.255167, 6);
  expect(twoChoicesTime(0.9)).toBeCloseTo(2.6141, 4);
});

test("M/M/1: the time in the system is exponential, with mean 1 / (mu - lambda)", () => {
  const metric = simulated(600, { rate: "80/s" }, station(1));
  expectAgreement("M/M/1 at 80%, mean", metric("web.mean_ms"), 50);
  expectAgreement("M/M/1 at 80%, p50", metric("web.p50_ms"), 50 * Math.LN2, SKETCH_ERROR);
  expectAgreement("M/M/1 at 80%, busy", metric("api.busy"), 0.8);
});

test("M/M/1: the 99th percentile is ln(100) times the mean", () => {
  // One run's percentile is biased unless the run has many busy spells, so this queue is less full.
  const metric = simulated(600, { rate: "50/s" }, station(1));
  expectAgreement("M/M/1 at 50%, p99", metric("web.p99_ms"), 20 * Math.log(100), SKETCH_ERROR);
});

test.each([
  ["exponential", exponential(10)],
  ["constant", "10ms"],
])("with no queue, the share refused is Erlang B, for %s times too", (name, time) => {
  const metric = simulated(10, { rate: "800/s" }, station(10, { time, queue: { limit: 0 } }));
  expectAgreement(`Erlang B, 10 workers, 8 offered, ${name}`, lossOf(metric), erlangB(10, 8));
});

test("M/M/c: the wait and its tail follow Erlang C", () => {
  const metric = simulated(30, { rate: "800/s" }, station(10));
  const waits = erlangC(10, 8);
  // A wait, exponential with rate c - a = 2 if there is one, and then the service.
  const slower = (time) => (1 + waits) * Math.exp(-time) - waits * Math.exp(-2 * time);
  expectAgreement("M/M/10 at 80%, mean", metric("web.mean_ms"), 10 * mmcTime(10, 8));
  const p99 = 10 * rootOf((time) => 0.01 - slower(time), 0, 100);
  expectAgreement("M/M/10 at 80%, p99", metric("web.p99_ms"), p99, SKETCH_ERROR);
});

test.each([
  [1, 10, 0.9, 250],
  [10, 20, 12, 10],
])("M/M/%i/%i: the loss and the time agree with the birth-death chain", (workers, places, offered, seconds) => {
  const service = station(workers, { queue: { limit: places - workers } });
  const metric = simulated(seconds, { rate: `${100 * offered}/s` }, service);
  const { loss, time } = mmck(workers, places, offered);
  expectAgreement(`M/M/${workers}/${places}, loss`, lossOf(metric), loss);
  expectAgreement(`M/M/${workers}/${places}, mean`, metric("web.mean_ms"), 10 * time);
});

/** Each has a mean of 10 ms; the number is the second moment. */
const TIMES = [
  ["constant", "10ms", 100],
  ["log-normal", { mean: "10ms", cv: 1 }, 200],
  ["two-speed", { mix: [0.9, 0.1].map((share) => ({ share, value: share > 0.5 ? "4ms" : "64ms" })) }, 424],
];

test.each(TIMES)("M/G/1 with %s times follows Pollaczek-Khinchine", (name, time, secondMoment) => {
  const metric = simulated(300, { rate: "60/s" }, { workers: 1, time });
  expectAgreement(`M/G/1 at 60%, ${name}`, metric("web.mean_ms"), 10 + (0.06 * secondMoment) / (2 * 0.4));
});

test.each(TIMES)("on a shared core the mean is S / (1 - rho), for %s times as for any", (name, cpu) => {
  const metric = simulated(300, { rate: "60/s" }, { steps: [{ cpu }] });
  expectAgreement(`processor sharing at 60%, ${name}`, metric("web.mean_ms"), 25);
  expectAgreement(`processor sharing at 60%, ${name}, cpu`, metric("api.cpu"), 0.6);
});

test("four shared cores have the mean of M/M/4, whatever the sizes", () => {
  const metric = simulated(60, { rate: "300/s", size: { mean: 2, cv: 0.5 } }, { cores: 4, steps: [{ cpu: "5ms" }] });
  expectAgreement("processor sharing, 4 cores at 75%", metric("web.mean_ms"), 10 * mmcTime(4, 3));
});

test("last in, first out has the same mean as first in, first out", () => {
  const metric = simulated(300, { rate: "60/s" }, station(1, { queue: { order: "lifo" } }));
  expectAgreement("M/M/1 LIFO at 60%", metric("web.mean_ms"), 25);
});

test("a priority queue gives each class the wait of Cobham's formula", () => {
  const clients = { web: { call: "api", rate: "30/s", priority: 1 }, batch: { call: "api", rate: "30/s" } };
  const metric = simulated(300, {}, station(1, { queue: { order: "priority" } }), { clients });
  expectAgreement("priority, high", metric("web.mean_ms"), 10 + 6 / 0.7);
  expectAgreement("priority, low", metric("batch.mean_ms"), 10 + 6 / (0.7 * 0.4));
});

test("a queue timeout loses the share of Barrer's formula", () => {
  const metric = simulated(150, { rate: "90/s" }, station(1, { queue: { timeout: "30ms" } }));
  const decay = Math.exp(-0.1 * 3);
  expectAgreement("M/M/1 with a queue timeout, loss", lossOf(metric), (0.1 * 0.9 * decay) / (1 - 0.81 * decay));
});

test("even arrivals wait as in D/M/1, and round robin over 4 instances as in E4/M/1", () => {
  const even = simulated(200, { rate: "70/s", arrivals: "even" }, station(1));
  expectAgreement("D/M/1 at 70%", even("web.mean_ms"), 10 * gm1Time((s) => Math.exp(-s / 0.7)));
  const dealt = simulated(60, { rate: "280/s" }, station(1, { instances: 4 }));
  expectAgreement("round robin at 70%", dealt("web.mean_ms"), 10 * gm1Time((s) => (2.8 / (2.8 + s)) ** 4));
});

test("one random choice is M/M/1, and two follow Mitzenmacher's formula", () => {
  const fleet = (balance, utilisation, seconds) => {
    const written = oneService(
      0,
      { rate: `${10_000 * utilisation}/s` },
      station(1, { instances: 100, proxy: { balance } }),
    );
    return estimatesOf({ ...written, warmup: "1s", duration: `${1 + seconds}s` }, RUNS)("web.mean_ms");
  };
  expectAgreement("one random choice at 50%", fleet("random", 0.5, 2), 20);
  // The formula is for endlessly many servers; 100 lie up to 1% above it at 70%, and 2% at 90%.
  expectAgreement("two random choices at 70%", fleet("random_two", 0.7, 2), 10 * twoChoicesTime(0.7), 0.01);
  expectAgreement("two random choices at 90%", fleet("random_two", 0.9, 3), 10 * twoChoicesTime(0.9), 0.02);
});

test("a ramp brings the area under it, with a Poisson count's spread", () => {
  const rate = [
    { rate: "100/s", for: "10s" },
    { ramp_to: "300/s", for: "10s" },
    { ramp_to: 0, for: "2s" },
  ];
  const requests = estimatesOf({ ...oneService(20, { rate }, { time: "1ms" }), warmup: 0 }, 64)("web.requests");
  expectAgreement("requests of a ramp", per(requests, 3300), 1);
  // The standard deviation of 64 counts is itself known to 1 / sqrt(2 * 63).
  expect(Math.abs((requests.error * 8) / Math.sqrt(3300) - 1)).toBeLessThan(4 / Math.sqrt(126));
});
