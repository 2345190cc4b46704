import * as fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../input/source.js";
import { client } from "../../sim/scenario/schema/client.js";
import { randomTime } from "../../sim/scenario/schema/distributions.js";
import { fixtureText, logLine, matrix, ratePerSAt, requestsIn, START_S, trafficOf } from "./files.js";

const TIME_STYLES = [
  (s) => String(s),
  (s) => String(START_S + s),
  (s) => String((START_S + s) * 1000),
  (s) => new Date((START_S + s) * 1000).toISOString(),
  (s) => new Date((START_S + s) * 1000).toLocaleString("de-DE", { timeZone: "UTC" }),
  (s) => new Date((START_S + s) * 1000).toLocaleString("en-US", { timeZone: "UTC" }),
];

test("however a table is spelt, the rate at each row's time and just before the next is that row's", async () => {
  const rows = fc.array(fc.tuple(fc.integer({ min: 1, max: 4000 }), fc.nat(1e8)), { minLength: 1, maxLength: 20 });
  const style = fc.record({
    time: fc.constantFrom(...TIME_STYLES),
    locale: fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN"),
    delimiter: fc.constantFrom(",", ";", "\t"),
    end: fc.constantFrom("\n", "\r\n", "\n\n"),
    title: fc.constantFrom("", "\uFEFF", "Traffic; last week, all pods\n"),
  });
  const property = fc.property(rows, style, async (steps, { time, locale, delimiter, end, title }) => {
    const starts = steps.map((_, index) => steps.slice(0, index).reduce((sum, [length]) => sum + length, 0));
    const number = new Intl.NumberFormat(locale, { minimumFractionDigits: 2 });
    const table = [["Time", "RPS"], ...steps.map(([, cents], row) => [time(starts[row]), number.format(cents / 100)])];
    const quoted = (cell) => (cell.includes(delimiter) ? `"${cell}"` : cell);
    const traffic = await trafficOf(title + table.map((cells) => cells.map(quoted).join(delimiter)).join(end));
    for (const [row, [length, cents]] of steps.entries()) {
      expect(ratePerSAt(traffic, starts[row] * 1000)).toBe(cents / 100);
      expect(ratePerSAt(traffic, (starts[row] + length) * 1000 - 1)).toBe(cents / 100);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a shuffled log gives each second its own count", async () => {
  const property = fc.property(fc.array(fc.nat(40), { minLength: 1, maxLength: 80 }), async (seconds) => {
    const traffic = await trafficOf(seconds.map((second) => logLine(second)).join(""));
    const first = Math.min(...seconds);
    for (let second = first; second <= 42; second++) {
      expect(ratePerSAt(traffic, (second - first) * 1000)).toBe(seconds.filter((each) => each === second).length);
    }
    expect(requestsIn(traffic)).toBe(seconds.length);
  });
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

test("counters that restart give back the rates that drove them", async () => {
  const step = fc.record({ added: fc.integer({ min: 100, max: 900 }), restarts: fc.boolean() });
  const pods = fc.array(fc.array(step, { minLength: 8, maxLength: 8 }), { minLength: 1, maxLength: 4 });
  const property = fc.property(pods, async (all) => {
    const series = all.map((steps, pod) => {
      const totals = [1e6];
      // A restart shows only if the total falls.
      for (const { added, restarts } of steps)
        totals.push(added + (restarts && added < totals.at(-1) ? 0 : totals.at(-1)));
      return [{ pod: String(pod) }, totals];
    });
    const traffic = await trafficOf(matrix(...series), { counter: true });
    for (let index = 0; index < 8; index++) {
      const added = all.reduce((sum, steps) => sum + steps[index].added, 0);
      expect(ratePerSAt(traffic, index * 10_000)).toBeCloseTo(added / 10, 6);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 100 });
});

const SCRAPS = [
  ...'",;\t\n\r[]{}\\:-./ 09#\0é',
  "1e999",
  "1e-320",
  "null",
  "NaN",
  "9".repeat(25),
  "[[",
  "1970",
  "0.000",
];

test("a damaged file gives stages that a scenario accepts, or a message with a place", async () => {
  const edit = fc.tuple(fc.nat(2000), fc.nat(12), fc.constantFrom("", ...SCRAPS));
  const originals = ["rates.csv", "grafana.csv", "jmeter.csv", "access.log", "counters.json"].map(fixtureText);
  const options = fc.oneof(
    fc.constant({}),
    fc.record(
      { column: fc.constantFrom("*", 2, "rate", "a=", "{"), counter: fc.boolean(), decimal: fc.constant("comma") },
      { requiredKeys: [] },
    ),
  );
  const inputs = [fc.constantFrom(...originals), fc.array(edit, { maxLength: 5 }), options];
  const property = fc.property(...inputs, async (original, edits, given) => {
    const text = edits.reduce((whole, [at, length, scrap]) => {
      return whole.slice(0, at % whole.length) + scrap + whole.slice((at % whole.length) + length);
    }, original);
    const outcome = await trafficOf(text, given).catch((error) => error);
    if (outcome instanceof Error) {
      if (!(outcome instanceof InputError)) throw outcome;
      expect(outcome.message).toMatch(/:[1-9]\d*:[1-9]\d*: [^\p{Cc}]+$/u);
    } else {
      expect(client.shape.rate.safeParse(outcome.stages).error).toBeUndefined();
      expect(randomTime.safeParse(outcome.latency ?? 0).error).toBeUndefined();
      expect(outcome.spanMs).toBeGreaterThanOrEqual(0);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) });
}, 600_000);

// A pattern that backtracks would take hours on these, and so pass the test's time limit.
test.each(["[1", "1,", '"', "\\", " ", "1 ", '"status":', "[1111111111111111111] ", '[1111111111111111111] "\\'])(
  "a long run of %j is dealt with in one pass",
  async (unit) => {
    const run = unit.repeat(Math.floor(500_000 / unit.length));
    for (const text of [run, logLine(0) + run, logLine(0, ` ${run}`), `time,rate\n0,1\n${run}`]) {
      const outcome = await trafficOf(text).catch((error) => error);
      expect(outcome instanceof InputError || outcome.stages.length > 0).toBe(true);
    }
  },
);
