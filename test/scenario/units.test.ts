import { describe, expect, test } from "vitest";
import { formatTime, parseBytes, parseRatePerS, parseShare, parseTimeMs } from "../../sim/scenario/units.js";
import { expectBinomial } from "../support/expect.js";
import { steady } from "../support/trace.js";
import { problemsWith } from "./support.js";

test.each([
  [
    parseTimeMs,
    {
      "500ms": 500,
      "3s": 3000,
      "1m30s": 90_000,
      "2h": 7.2e6,
      "1d": 8.64e7,
      "250us": 0.25,
      "1.1 s": 1100,
      "1 min 5 sec": 65_000,
    },
  ],
  [
    parseRatePerS,
    { "100/s": 100, "100r/s": 100, "6000 qps": 6000, "30/m": 0.5, "7200/h": 2, "120 rpm": 2, "1.5k/s": 1500 },
  ],
  [
    parseBytes,
    { "512Mi": 2 ** 29, "2GiB": 2 ** 31, "300MB": 3e8, "1k": 1000, "1Ki": 1024, "64B": 64, "1.5 Gi": 3 * 2 ** 29 },
  ],
  [parseShare, { "80%": 0.8, 0.8: 0.8, "99.9%": 0.999, "7 %": 0.07, 1: 1 }],
])("%o reads its units, and a bare 0", (parse, amounts) => {
  expect(Object.fromEntries(Object.keys(amounts).map((text) => [text, parse(text)]))).toEqual(amounts);
  expect(parse(0)).toBe(0);
});

test.each([
  [parseTimeMs, 30, "30 needs a unit"],
  [parseTimeMs, "-3s", "is negative"],
  [parseTimeMs, "1,5s", "has a comma"],
  [parseTimeMs, "30s1m", "Expected a time"],
  [parseTimeMs, "1m30", "Expected a time"],
  [parseTimeMs, "5M", "Expected a time"],
  [parseRatePerS, 100, "100 needs a unit"],
  [parseRatePerS, "1,000/s", "has a comma"],
  [parseRatePerS, "5s", "Expected a rate"],
  [parseBytes, 512, "512 needs a unit"],
  [parseBytes, "512m", "Expected a size"],
  [parseBytes, "1Gb", "Expected a size"],
  [parseShare, 80, "For a percentage write 80%"],
  [parseShare, -0.1, "is negative"],
])("%o refuses %j", (parse, value, message) => {
  expect(() => parse(value)).toThrow(message);
});

test("a time is written so that it reads back", () => {
  const times = [0, 0.25, 999, 1500, 90_000, 3_600_000, 3_723_004];
  expect(times.map(formatTime)).toEqual(["0s", "0.25ms", "999ms", "1.5s", "1m30s", "1h", "1h2m3.004s"]);
  expect(times.map((ms) => parseTimeMs(formatTime(ms)))).toEqual(times);
});

describe("distributions", () => {
  const sigma = Math.sqrt(Math.log(2));

  test.each([
    [{ exponential: "100ms" }, 50, 1 - Math.exp(-0.5)],
    [{ uniform: ["20ms", "120ms"] }, 50, 0.3],
    [{ p50: "10ms", p99: "1s" }, 1000, 0.99],
    // The normal scores of the 90th and the 10th percentile are opposite, so the median is the geometric mean.
    [{ p90: "400ms", p10: "100ms" }, 200, 0.5],
    [{ p50: "10ms", p75: "500ms", p999: "600ms" }, 500, 0.75],
    // With a cv of 1 the median is the mean over the root of 2, and 84.13% lie within one sigma above it.
    [{ mean: "100ms", cv: 1 }, (100 / Math.SQRT2) * Math.exp(sigma), 0.8413],
    [
      {
        mix: [
          { share: "20%", value: "1s" },
          { share: "80%", value: { uniform: [0, "100ms"] } },
        ],
      },
      50,
      0.4,
    ],
  ])("a time of %j is within %d ms with chance %d", (time, ms, chance) => {
    expectBinomial(
      steady({ rate: "100/s", timeout: `${ms}ms` }, { time }, { interval: "100s" }).metrics["web.ok"],
      10_000,
      chance,
    );
  });

  test.each([
    [{ exponentail: "1s" }, 'Did you mean "exponential"?'],
    [{ exponential: 5 }, "5 needs a unit"],
    [{ uniform: ["2s", "1s"] }, "is above the high end"],
    [{ uniform: "1s" }, "as [LO, HI]"],
    [{ p50: "1s" }, "A distribution is one value"],
    [{ mean: "1s" }, "A distribution is one value"],
    [{ mean: "1s", p99: "2s" }, "A distribution is one value"],
    [{ p50: "2s", p99: "1s" }, "p99 is below p50"],
    [{ p50: 0, p99: "1s" }, "p50 must be more than 0"],
    [{ p50: "1s", p100: "2s" }, "p100 cannot be fitted"],
    [{ p50: "1s", p999: "2s", "p99.9": "3s" }, "are the same percentile"],
    [{ mix: [{ share: "90%", value: "1s" }] }, "add up to 90%"],
  ])("%j is refused", (time, message) => {
    expect(problemsWith({ "services.db.time": time })).toEqual([expect.stringContaining(message)]);
  });
});
