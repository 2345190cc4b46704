import { describe, expect, test } from "vitest";
import { readTraffic } from "../../input/traffic/index.js";
import { brief, fixture, refusalOf, stagesOf, trafficOf, warningsOf } from "./files.js";

const timed = (times, header = "time") => `${header};rate\n${times[0]};10\n${times[1]};20\n`;

test("each row's rate holds until the next row, and equal neighbours are one stage", async () => {
  const traffic = await readTraffic(fixture("rates.csv"));
  expect(brief(traffic)).toBe("120/s 30s, 1250.5/s 15s, 80.25/s 15s, 0/s 15s, 2400/s");
  expect(traffic).toMatchObject({ spanMs: 90_000, warnings: [] });
});

test("Grafana's formatted values are read, and the rate before an empty cell holds through it", async () => {
  const traffic = await readTraffic(fixture("grafana.csv"));
  expect(brief(traffic)).toBe("950/s 1m, 1200/s 2m, 1050/s 1m, 87.5/s");
  expect(warningsOf(traffic)).toMatch(/^4:21: Left out 1 row.*\n5:21: .*gap/);
});

describe("a file as people save it gives the same stages as a clean one", () => {
  test.each(
    Object.entries({
      clean: "time,rate\n0,1200.5\n60,30\n",
      "byte-order mark and CRLF": "\uFEFFtime,rate\r\n0,1200.5\r\n60,30\r\n",
      "bare CR": "time,rate\r0,1200.5\r60,30",
      tabs: "time\trate\n0\t1200.5\n60\t30\n",
      "semicolons and decimal commas": "Zeit;Anfragen/s\n0;1.200,5\n60;30\n",
      "quoted decimal commas": 'time,rate\n0,"1200,5"\n60,30\n',
      "grouped thousands": 'time,rate\n0,"1,200.5"\n60,30\n',
      "narrow spaces in numbers": "time;rate\n0;1\u202f200,5\n60;30\n",
      "Excel's sep line": "sep=;\ntime;rate\n0;1200,5\n60;30\n",
      "a title": 'Peak traffic, "launch day"\nExported,2026-11-23\n\ntime,rate\n0,1200.5\n60,30\n',
      "empty rows": "\ntime,rate\n,\n0,1200.5\n   \n60,30\n,,\n",
      "comments in any script": "# трафик, 流量\ntime,rate\n0,1200.5\n# 昼; it's 12\n60,30\n",
      "letter case and spaces": " TIME , Rate \n 0 , 1200.5 \n60, 30\n",
      "no header": "0,1200.5\n60,30\n",
      "the rate first": "rps,t\n1200.5,0\n30,60\n",
      "newest first": "time,rate\n60,30\n0,1200.5\n",
      "a row of units": "time,rate\nmin,req/min\n0,72030\n1,1800\n",
      "a header in a comment": "# time,rpm\n0,72030\n60,1800\n",
      "a total": "time,rate\n0,1200.5\n60,30\nTotal,1230.5\n",
      "two exports joined": "time,rate\n0,1200.5\ntime,rate\n0,1200.5\n60,30\n",
      "date and time apart": "Date,Time,rate\n2026-11-23,23:59:00,1200.5\n2026-11-24,00:00:00,30\n",
      "units in cells": "time,value\n0s,1.2005K req/s\n1m,1.8K req/m\n",
      "an increase over its window": "Time,sum(increase(hits_total[2m]))\n0,144060\n60,3600\n",
    }),
  )("%s", async (_, text) => {
    expect(await stagesOf(text)).toBe("1200.5/s 1m, 30/s");
  });
});

test.each([
  ["2026-11-23T09:00:00Z", "2026-11-23T09:01:30.000Z"],
  ["2026-10-25T02:59:00+02:00", "2026-10-25T02:00:30+0100"],
  ["2026-11-23 09:00", "2026-11-23 09:01:30"],
  ["1795424400", "1795424490"],
  ["1795424400,25", "1795424490,25"],
  ["1795424400000", "1795424490000"],
  ["1795424400000000000", "1795424490000000000"],
  ["20261123235900", "20261124000030"],
  ["30/11/2026 23:59:00", "01/12/2026 00:00:30"],
  ["11/30/2026, 11:59:00 PM", "12/1/2026, 12:00:30 AM"],
  ["01.02.2026 23:59:00", "02.02.2026 00:00:30"],
  ["01/02/2026 09:00:00", "01/02/2026 09:01:30"],
  ["Nov 23, 2026 @ 09:00:00.000", "Nov 23, 2026 @ 09:01:30.000"],
  ["Mon, 23 Nov 2026 09:00:00 GMT", "Mon, 23 Nov 2026 09:01:30 GMT"],
  ["23:59:00", "00:00:30"],
  ["0", "1m30s"],
  ["46349.375", "46349.376042"],
])("from %s to %s is a minute and a half", async (...times) => {
  expect(await stagesOf(timed(times))).toBe("10/s 1m30s, 20/s");
});

test("a header gives the unit of relative times", async () => {
  expect(await stagesOf(timed([0, 1500], "time_ms"))).toBe("10/s 1.5s, 20/s");
  expect(await stagesOf(timed([0, 3], "Hour"))).toBe("10/s 3h, 20/s");
});

test("dates that could have the day or the month first need `dates`", async () => {
  const text = timed(["01/02/2026", "01/03/2026"]);
  expect(await refusalOf(text)).toMatch(/^2:1: "01\/02\/2026" could have the day .*`dates: day_first`/);
  expect(await stagesOf(text, { dates: "month_first" })).toBe("10/s 24h, 20/s");
  expect(await stagesOf(text, { dates: "day_first" })).toBe("10/s 672h, 20/s");
});

test("1,234 needs `decimal`, unless another number in the file settles it", async () => {
  const text = "time;rate\n0;1,234\n60;7\n";
  expect(await refusalOf(text)).toMatch(/^2:3: "1,234" could be 1234 \(`decimal: point`\) or 1.234 /);
  expect(await stagesOf(text, { decimal: "point" })).toBe("1234/s 1m, 7/s");
  expect(await stagesOf(text, { decimal: "comma" })).toBe("1.234/s 1m, 7/s");
  expect(await stagesOf(`${text}120;0,5\n`)).toBe("1.234/s 1m, 7/s 1m, 0.5/s");
  expect(await stagesOf("time,rate\n0,1.234\n")).toBe("1.234/s");
});

test("`column` takes a header in any case, a number from 1, or * for the sum", async () => {
  const text = "time,Web (req/s),App (req/s)\n0,1,10\n60,2,\n120,3,5\n";
  expect(await refusalOf(text)).toMatch(/^1:1: "Web \(req\/s\)", "App \(req\/s\)" could each be .*`column/);
  expect(await stagesOf(text, { column: "web" })).toBe("1/s 1m, 2/s 1m, 3/s");
  expect(await stagesOf(text, { column: 3 })).toBe("10/s 2m, 5/s");
  expect(await stagesOf(text, { column: "*" })).toBe("11/s 1m, 2/s 1m, 8/s");
  expect(await refusalOf(text, { column: "api" })).toMatch(/no column "api".*"Web/);
  expect(await refusalOf(text, { column: 1 })).toMatch(/holds the times/);
});

test("the one rate among other measures is chosen, and named", async () => {
  const traffic = await trafficOf("time,error_rate,p99_ms,rps\n0,0.1,250,40\n");
  expect(brief(traffic)).toBe("40/s");
  expect(warningsOf(traffic)).toMatch(/"rps" was replayed/);
});

test("columns of one file share time 0, though one of them begins late", async () => {
  expect(await stagesOf("time,a,b\n0,1,\n60,1,7\n", { column: "b" })).toBe("0/s 1m, 7/s");
});

test("a column that keeps rising is a rate or a counter only when something says so", async () => {
  const rows = "0,1000\n10,1100\n20,1300\n30,1600\n";
  expect(await refusalOf(`time,value\n${rows}`)).toMatch(/^2:3: "value" keeps rising.*`counter: true`/);
  expect(await stagesOf(`time,value\n${rows}`, { counter: true })).toBe("10/s 10s, 20/s 10s, 30/s");
  expect(await stagesOf(`time,http_requests_total\n${rows}`)).toBe("10/s 10s, 20/s 10s, 30/s");
  expect(await stagesOf(`time,value\n${rows}`, { counter: false })).toMatch(/^1000\/s 10s, 1100/);
  expect(await stagesOf(`time,rate\n${rows}`)).toMatch(/^1000\/s 10s, 1100/);
});

test("counts for each row need their period in the header", async () => {
  expect(await refusalOf("time,count\n0,600\n30,300\n")).toMatch(/Name it "count per 30s"/);
  expect(await stagesOf("time,count per 30s\n0,600\n30,300\n")).toBe("20/s 30s, 10/s");
});

test.each([
  ["time,rate\n0,10\n60,-5\n", /^3:4: "-5" is negative/],
  ["time,rate\n0,10\n60,lots\n", /^3:4: "lots" is not a rate/],
  ["time,rate\n0,10\n60,250 ms\n", /^3:4: "ms" is not a unit of traffic/],
  ["time,rate\n0,10\n60,12,5\n", /^3:7: .*put the number in quotes/],
  ["time,rate\nsoon,10\n60,12\n", /^2:1: "soon" is not a time/],
  ["time;rate\n0;1,5\n60;2.5\n", /^3:4: .*decimal comma/],
  ["time,latency\n0,10\n", /does not look like a rate/],
  ["time,pod,rate\n0,a,10\n0,b,10\n", /^3:1: .*same time as line 2/],
  ['time,rate\n0,10\n60,"12\n', /quotation mark/],
  [timed(["2026-02-28", "2026-02-30"]), /^3:1: "2026-02-30" is not a date/],
  [timed(["2026-11-23 09:00:00", "2026-11-23T09:01:00Z"]), /^3:1: .*cannot be compared/],
  [timed(["2026-10-25 02:59 CEST", "2026-10-25 02:00 CET"]), /^3:1: .*offset/],
  ["time,rate\n2026-11-23 09:00,1\n2062-11-23 09:01,2\n2026-11-23 09:02,1\n", /^3:1: .*more than a month/],
  ["", /empty/],
  [Buffer.from("\uFEFFtime,rate\n0,10\n", "utf16le"), /not UTF-8/],
])("a faulty table is refused with its place and cause: %#", async (text, message) => {
  expect(await refusalOf(text)).toMatch(message);
});

describe("a header's scale", () => {
  test.each(["kreq/s", "krps", "QPS (K)", "rps (thousands)"])("%s counts in thousands", async (header) => {
    expect(brief(await trafficOf(`time,${header}\n0,1.5\n10,2\n`))).toBe("1500/s 10s, 2000/s");
  });

  test("a rate that its query multiplies by 60 is per minute", async () => {
    expect(brief(await trafficOf("time,sum(rate(x[5m])) * 60\n0,120\n10,60\n"))).toBe("2/s 10s, 1/s");
  });

  test("bytes are not requests, and a total is not added to its parts", async () => {
    expect(await refusalOf("time,MB/s\n0,1\n10,2\n")).toContain("is in bytes");
    expect(await refusalOf("time,a,b,Total\n0,1,2,3\n10,2,2,4\n", { column: "*" })).toContain("count twice");
  });
});
