import { expect, test } from "vitest";
import { readTraffic } from "../../input/traffic/index.js";
import { brief, fixture, fixtureText, matrix, refusalOf, stagesOf, trafficOf, warningsOf } from "./files.js";

test("each counter becomes a rate before they are added, across a reset and a NaN", async () => {
  const traffic = await readTraffic(fixture("counters.json"));
  // 500, 200 after the reset, and 700 in 10 s each; and 20 more in the first 20 s.
  expect(brief(traffic)).toBe("51/s 10s, 21/s 10s, 70/s");
  expect(traffic.spanMs).toBe(30_000);
  expect(warningsOf(traffic)).toMatch(/2 series were added up.*named like a counter.*8:64: A counter started again/s);
});

test.each(['code="500"', "{code=500}", 'http_requests_total{pod="shop-0", code!="200"}', "500", 500, 2])(
  "`column: %s` chooses a series",
  async (column) => {
    expect(brief(await readTraffic(fixture("counters.json"), { column }))).toBe("1/s 20s, 0/s");
  },
);

test("a selector that matches nothing is told what there is", async () => {
  expect(await refusalOf(fixtureText("counters.json"), { column: "code=404" })).toMatch(/code \("200", "500"\)/);
});

test("a pod that has gone adds nothing, and where all series are missing the rate holds", async () => {
  const old = [{ pod: "old" }, [4.5, 2.5]];
  const fresh = [{ pod: "new" }, [undefined, 3.5, 2.5, undefined, "NaN", 1.5, 1.5, 1.5]];
  const traffic = await trafficOf(matrix(old, fresh));
  expect(brief(traffic)).toBe("4.5/s 10s, 6/s 10s, 2.5/s 30s, 1.5/s");
  expect(warningsOf(traffic)).toMatch(/1 gap; the longest, of 30s/);
});

test("a counter that ends stops adding to the others", async () => {
  const text = matrix([{ pod: "a" }, [0, 1, 2]], [{ pod: "b" }, [5, 7, 7, 7, 37]]);
  expect(await stagesOf(text, { counter: true })).toBe("0.3/s 10s, 0.1/s 10s, 0/s 10s, 3/s");
});

test("a counter that lost its name in a query is never taken for a rate in silence", async () => {
  expect(await refusalOf(matrix([{}, [100, 200, 300, 50, 150]]))).toMatch(/keeps rising.*`counter: true`/);
  expect(warningsOf(await trafficOf(matrix([{}, [9000, 9100]])))).toMatch(/could be a counter/);
  expect(warningsOf(await trafficOf(matrix([{}, [9000, 9000, 9000]])))).toMatch(/could be a counter/);
});

test("a recording rule's rate is a rate, though it rises and has `total` in its name", async () => {
  const traffic = await trafficOf(matrix([{ __name__: "job:requests_total:rate5m" }, [1, 2, 3, 4]]));
  expect([brief(traffic), traffic.warnings]).toEqual(["1/s 10s, 2/s 10s, 3/s 10s, 4/s", []]);
});

test("of a histogram's buckets only the one that holds every request counts", async () => {
  const bucket = (le, values) => [{ __name__: "took_seconds_bucket", le }, values];
  expect(await stagesOf(matrix(bucket("0.1", [0, 70]), bucket("+Inf", [0, 100])))).toBe("10/s");
});

test("the list of results alone reads as the whole answer does", async () => {
  const { data } = JSON.parse(fixtureText("counters.json"));
  for (const part of [data, data.result]) expect(await stagesOf(JSON.stringify(part))).toBe("51/s 10s, 21/s 10s, 70/s");
});

test.each([
  [matrix([{ __name__: "a_total" }, [90_000, 90_100, 60_150, 60_250]]), /sum of counters/],
  [matrix([{ __name__: "a_count" }, [5, 3, 6, 4, 7, 5]]), /often falls/],
  [matrix([{ __name__: "a_total" }, [5]]), /two samples/],
  [matrix([{ __name__: "a" }, [1]], [{ __name__: "b" }, [1]]), /several metrics/],
  [matrix([{ __name__: "took_seconds_sum" }, [1, 2]]), /times or sizes/],
  [matrix([{}, [1, "+Inf"]]), /^1:\d+: "\+Inf" is not a rate/],
  [matrix([{}, ["NaN"]]), /no values/],
  [matrix(), /matched no series/],
  ['{"status":"error","errorType":"bad_data","error":"parse error"}', /failed: "parse error"/],
  ['{"data":{"resultType":"vector","result":[]}}', /query_range/],
  [fixtureText("counters.json").replace('"1500"]', '"1500"'), /^9:\d+: This is not valid JSON/],
])("an answer that is no traffic is refused with its cause: %#", async (text, message) => {
  expect(await refusalOf(text)).toMatch(message);
});
