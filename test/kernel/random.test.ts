import { range, sum } from "d3-array";
import { jStat } from "jstat";
import { mean, sampleStandardDeviation } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { meanOf, Sampler } from "../../sim/kernel/distribution.js";
import { exponential } from "../../sim/kernel/exponential.js";
import { normalQuantile } from "../../sim/kernel/normal.js";
import { draw, nthId, saltOf, seedOfRun, stream, unit } from "../../sim/kernel/random.js";
import { Zipf } from "../../sim/kernel/zipf.js";
import { randomFactor } from "../../sim/scenario/schema/distributions.js";

const DRAWS = 100_000;

function bitsOf(name, seed = 1) {
  const source = stream(seed, name);
  return range(DRAWS).map(() => source.int32());
}

/** Pearson's test, which a right generator fails once in 10,000 seeds. Counts that fit too well fail it too. */
function expectFrequencies(cells, shares) {
  const counts = shares.map(() => 0);
  for (const cell of cells) counts[cell]++;
  const statistic = sum(shares, (share, cell) => (counts[cell] - share * cells.length) ** 2 / (share * cells.length));
  expect(sum(counts)).toBe(cells.length);
  expect(Math.abs(jStat.chisquare.cdf(statistic, shares.length - 1) - 0.5)).toBeLessThan(0.49995);
}

function expectMean(sample, expected) {
  const error = sampleStandardDeviation(sample) / Math.sqrt(sample.length);
  expect(Math.abs(mean(sample) - expected)).toBeLessThan(4 * error);
}

test("the normal quantile agrees with jStat's, far into both tails", () => {
  for (const share of [1e-9, 1e-5, 0.02, 0.02425, 0.03, 0.4, 0.5, 0.9, 0.98, 1 - 1e-7]) {
    expect(normalQuantile(share)).toBeCloseTo(jStat.normal.inv(share, 0, 1), 6);
  }
});

test("the least and the greatest bits stay strictly between 0 and 1", () => {
  expect([unit(-(2 ** 31)), unit(2 ** 31 - 1)]).toEqual([2 ** -33, 1 - 2 ** -33]);
});

const logNormal = (mu, sigma) => ({
  moments: [1, 2].map((power) => Math.exp(power * mu + (power * sigma) ** 2 / 2)),
  cdf: (value) => jStat.lognormal.cdf(value, mu, sigma),
});
const exponentialCdf = (value, average) => 1 - Math.exp(-value / average);

describe.each([
  { written: { exponential: 5 }, moments: [5, 50], cdf: (value) => exponentialCdf(value, 5) },
  { written: { uniform: [2, 8] }, moments: [5, 28], cdf: (value) => (value - 2) / 6 },
  { written: { mean: 5, cv: 0.5 }, ...logNormal(Math.log(5 / Math.sqrt(1.25)), Math.sqrt(Math.log(1.25))) },
  { written: { p50: 10, p99: 40 }, ...logNormal(Math.log(10), Math.log(4) / jStat.normal.inv(0.99, 0, 1)) },
  { written: { p10: 5, p90: 20 }, ...logNormal(Math.log(10), Math.log(2) / jStat.normal.inv(0.9, 0, 1)) },
  {
    written: {
      mix: [
        { share: 0.9, value: { exponential: 1 } },
        { share: 0.1, value: { exponential: 20 } },
      ],
    },
    moments: [2.9, 81.8],
    cdf: (value) => 0.9 * exponentialCdf(value, 1) + 0.1 * exponentialCdf(value, 20),
  },
])("$written", ({ written, moments, cdf }) => {
  const distribution = randomFactor.parse(written);
  const sampler = new Sampler(distribution);
  const sample = bitsOf(JSON.stringify(written)).map((bits) => sampler.sample(bits));

  test("has the mean and the second moment of its formula", () => {
    expectMean(sample, moments[0]);
    expectMean(
      sample.map((value) => value ** 2),
      moments[1],
    );
    expect(meanOf(distribution) / moments[0]).toBeCloseTo(1, 5);
  });

  test("puts 1% of its values into each percentile", () => {
    const cells = sample.map((value) => Math.floor(100 * cdf(value)));
    expectFrequencies(cells, Array(100).fill(0.01));
  });
});

test("three or more percentiles are each passed through", () => {
  const distribution = randomFactor.parse({ p10: 1, p50: 2, p90: 30, p99: 35, p999: 400 });
  const sampler = new Sampler(distribution);
  const sample = bitsOf("percentiles").map((bits) => sampler.sample(bits));
  const cells = sample.map((value) => [1, 2, 30, 35, 400].filter((edge) => value > edge).length);
  expectFrequencies(cells, [0.1, 0.4, 0.4, 0.09, 0.009, 0.001]);
  expectMean(sample, meanOf(distribution));
});

test("a mix inside a mix chooses afresh", () => {
  const halves = (...values) => ({ mix: values.map((value) => ({ share: 0.5, value })) });
  const sampler = new Sampler(randomFactor.parse(halves(halves(0, 1), halves(2, 3))));
  const cells = bitsOf("mix").map((bits) => sampler.sample(bits));
  expectFrequencies(cells, Array(4).fill(0.25));
});

test.each([
  [50, 0],
  [50, 0.5],
  [200, 1],
  [2, 1],
  [30, 1.000001],
  [10, 3],
  [1_000_000, 0.9],
])("of %i keys with skew %f, key k comes in proportion to (k + 1)^-skew", (count, exponent) => {
  // Many keys are judged in groups that double in size.
  const cellOf = (key) => (count > 200 ? Math.floor(Math.log2(key + 1)) : key);
  const weights = Array(cellOf(count - 1) + 1).fill(0);
  for (let key = 0; key < count; key++) weights[cellOf(key)] += (key + 1) ** -exponent;
  const zipf = new Zipf(count, exponent);
  const cells = bitsOf(`zipf ${count}`).map((bits) => cellOf(zipf.sample(bits)));
  const total = sum(weights);
  expectFrequencies(
    cells,
    weights.map((weight) => weight / total),
  );
});

describe("draws are independent", () => {
  const ids = bitsOf("requests");
  const [size, time, retry] = ["size", "time", "retry"].map(saltOf);
  const drawn = (salt, nth = 0) => ids.map((id) => draw(nthId(id, retry, nth), salt));
  const pairs = {
    "of the request's own number": () => [ids, drawn(size)],
    "for two purposes": () => [drawn(size), drawn(time)],
    "for salts that differ in one bit": () => [drawn(size), drawn(size ^ 1)],
    "for the first and the second attempt": () => [drawn(time), drawn(time, 1)],
    "for the second and the third attempt": () => [drawn(time, 1), drawn(time, 2)],
    "for two clients": () => [bitsOf("web1"), bitsOf("web2")],
    "for neighbouring seeds": () => [bitsOf("web", 1), bitsOf("web", 2)],
    "for neighbouring runs": () => [bitsOf("web", seedOfRun(1, 1)), bitsOf("web", seedOfRun(1, 2))],
    "for one request and the next": () => [ids.slice(1), ids.slice(0, -1)],
  };

  test.each(Object.keys(pairs))("%s", (name) => {
    const [first, second] = pairs[name]();
    const cells = first.map((bits, index) => 32 * (bits >>> 27) + (second[index] >>> 27));
    expectFrequencies(cells, Array(1024).fill(1 / 1024));
  });
});

test("an exponential draw is the logarithm of its uniform one, at the ends too", () => {
  const all = [-(2 ** 31), 2 ** 31 - 1, -1, 0, ...Array.from({ length: 20_000 }, (_, index) => draw(index, 1))];
  const errors = all.map((bits) => Math.abs(exponential(bits) + Math.log(((bits | 1) + 2 ** 31) / 2 ** 32)));
  expect(Math.max(...errors)).toBeLessThan(1e-11);
  expect(exponential(2 ** 31 - 1)).toBeGreaterThan(0);
});
