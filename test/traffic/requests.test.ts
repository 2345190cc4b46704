import { gzipSync } from "node:zlib";
import { range } from "d3-array";
import { expect, test } from "vitest";
import { isTrafficFile, readTraffic } from "../../input/traffic/index.js";
import { RequestTally } from "../../input/traffic/requests.js";
import { STAGES_MAX } from "../../input/traffic/stages.js";
import { Reading } from "../../input/traffic/traffic.js";
import { parseTimeMs } from "../../sim/scenario/units.js";
import * as files from "./files.js";

const { brief, fixture, fixtureText, logLine, refusalOf, saved, stagesOf, trafficOf, warningsOf } = files;
const logOf = (seconds) => seconds.map((second) => logLine(second)).join("");
const ACCESS_STAGES = "2/s 2s, 0/s 1s, 1/s 1s, 0/s";

test("a log's requests count in the second they began, in any order and zone, and then the rate is 0", async () => {
  const traffic = await readTraffic(fixture("access.log"));
  expect(brief(traffic)).toBe(ACCESS_STAGES);
  expect(traffic).toMatchObject({ spanMs: 4000, latency: "40ms", warnings: [] });
});

test("a packed log, CRLF and a byte-order mark change nothing", async () => {
  const text = `\uFEFF${fixtureText("access.log").replaceAll("\n", "\r\n")}`;
  const traffic = await readTraffic(saved(gzipSync(text), "access.log.2.gz"));
  expect([brief(traffic), traffic.latency]).toEqual([ACCESS_STAGES, "40ms"]);
  await expect(readTraffic(saved(gzipSync(text).subarray(0, 90), "cut.gz"))).rejects.toThrow(/cannot be read/);
});

test.each([
  [logLine(0, " 0.250"), "250ms"],
  [logLine(0, ' "-" "bot 1.000" "203.0.113.9" uct="0.001" rt=0.250'), "250ms"],
  [logLine(0, ' "-" "curl" 431 0.250 [shop-80] [] 10.0.0.1:80 12 0.249 200'), "250ms"],
  ['{"time":"2026-11-23T09:00:00+00:00","status":"200","request_time":"0.250"}\n', "250ms"],
  [logLine(0, ' "-" "bot 1.000 x"'), undefined],
])("$request_time is found where formats put it, and never inside a header: %#", async (line, latency) => {
  const traffic = await trafficOf(line);
  expect([brief(traffic), traffic.latency]).toEqual(["1/s 1s, 0/s", latency]);
});

test("the proposed percentiles are those of the file, to within 1%", async () => {
  const lines = range(1, 2001).map((ms) => logLine(0, ` ${(ms / 1000).toFixed(3)}`));
  const { latency } = await trafficOf(lines.join(""));
  for (const percent of [10, 50, 90, 99]) {
    expect(Math.abs(parseTimeMs(latency[`p${percent}`]) / (20 * percent) - 1)).toBeLessThan(0.01);
  }
});

test("a time years away, before or after, is left out and pointed at", async () => {
  const traffic = await trafficOf(logOf([...range(100), -files.START_S, ...range(100), 3e8]));
  expect(brief(traffic)).toBe("2/s 1m40s, 0/s");
  expect(warningsOf(traffic)).toMatch(/^101:1: Left out 2 requests/);
});

test("two busy spells far apart are both kept, and the silence is named", async () => {
  const traffic = await trafficOf(logOf([0, 1, 2, 360_003, 360_004, 360_005]));
  expect(brief(traffic)).toBe("1/s 3s, 0/s 100h, 1/s 3s, 0/s");
  expect(warningsOf(traffic)).toMatch(/^4:1: There is no request for 100h/);
});

test("a few other lines are left out with a warning, and many are refused", async () => {
  const noise = "2026/11/23 09:00:00 [error] 7#7: connect() failed\n";
  expect(warningsOf(await trafficOf(logLine(0) + noise))).toMatch(/^2:1: Left out 1 line/);
  expect(await refusalOf(logLine(0) + noise.repeat(6))).toMatch(/^2:1: 6 lines/);
});

test("an endless line is refused", async () => {
  expect(await refusalOf(logLine(0) + "x".repeat(3e6))).toMatch(/^2:1: .*longer than 1 MiB/);
});

test("options for rates are refused on a list of requests", async () => {
  expect(await refusalOf(logLine(0), { column: "rate" })).toMatch(/Leave `column` out/);
});

test("past the limit of stages, every request and a one-second burst are kept", async () => {
  const seconds = range(30_000).flatMap((second) => Array(second === 12_345 ? 500 : 1 + (second % 2)).fill(second));
  const traffic = await trafficOf(logOf(seconds));
  expect(traffic.stages.length).toBeLessThanOrEqual(STAGES_MAX);
  expect(files.requestsIn(traffic)).toBeCloseTo(seconds.length, 2);
  expect(files.ratePerSAt(traffic, 12_345_000)).toBe(500);
  expect(warningsOf(traffic)).toMatch(/at most 10,000 stages/);
});

test("months of requests are counted in wider steps, and none is lost", () => {
  const tally = new RequestTally();
  for (let second = 0; second < 450_000; second++) tally.add(second * 1000, second + 1, undefined);
  const { atMs, perS, endMs } = tally.recording(new Reading("log", {}));
  expect([atMs[1] - atMs[0], endMs, new Set(perS)]).toEqual([4000, 450_000_000, new Set([1, 0])]);
});

const JMETER = fixtureText("jmeter.csv");

test.each(
  Object.entries({
    "as written": JMETER,
    "without field names": JMETER.replace(/.*\n/, ""),
    "with tabs": JMETER.replace(/,(?! )/g, "\t"),
    "with formatted times": JMETER.replace(/^\d{13}/gm, (ms) => new Date(+ms).toISOString().replace(/T(.*)Z/, " $1")),
    "with a line end in a message": JMETER.replace("Service Unavailable", '"Service\nUnavailable"'),
    "with a spreadsheet's total": `${JMETER}Total,960\n`,
  }),
)("JMeter's transactions and parents of sub-results are not counted twice: %s", async (_, text) => {
  const traffic = await trafficOf(text);
  expect([brief(traffic), traffic.latency]).toEqual(["2/s 1s, 1/s 3s, 0/s", "120ms"]);
});

test("a JMeter file of transactions alone counts them", async () => {
  const [header, , , transaction] = JMETER.split("\n");
  expect(await stagesOf(`${header}\n${transaction}\n`)).toBe("1/s 1s, 0/s");
});

test("JMeter times that a spreadsheet rounded are refused", async () => {
  expect(await refusalOf(JMETER.replace("1795424400300", "1.79542E+12"))).toMatch(/^3:1: A spreadsheet has rounded/);
  expect(await refusalOf(JMETER.replace("403000,3", "403000,?"))).toMatch(/^5:15: `elapsed`/);
});

test("traffic is told from configuration by its name or its start", async () => {
  for (const name of ["access.log", "counters.json", "grafana.csv", "jmeter.csv"]) {
    expect(await isTrafficFile(saved(fixtureText(name), "export")), name).toBe(true);
  }
  const nginx = "upstream a {\n\tkeepalive\t16\t32;\n}\n";
  for (const text of [nginx, '{"kind":"List","items":[]}', "server.port=80\n", ""]) {
    expect(await isTrafficFile(saved(text, "default")), text).toBe(false);
  }
  await expect(readTraffic(fixture("absent.csv"))).rejects.toThrow(/absent.csv:1:1: There is no such file/);
});

test("a fault far into a JMeter file is given its own line", async () => {
  const [header, sample] = JMETER.split("\n");
  for (const before of [3000, 9001]) {
    const text = `${header}\n${`${sample}\n`.repeat(before)}soon,1\n${`${sample}\n`.repeat(3000)}`;
    expect(await refusalOf(text)).toMatch(`${before + 2}:1: "soon"`);
  }
});
