import { range } from "d3-array";
import { expect, test } from "vitest";
import { Sketch } from "../../sim/metrics/sketch.js";

function add(sketch, values) {
  sketch.add(Float64Array.from(values), 0, values.length);
  return sketch;
}

function expectRanks(sketch, values) {
  expect(sketch.count).toBe(values.length);
  for (const [index, value] of values.toSorted((a, b) => a - b).entries())
    expect(Math.abs(sketch.valueAt(index + 1) / value - 1)).toBeLessThan(0.004);
}

test("a packed sketch can be read and merged, and takes values far beyond those it had", () => {
  const [early, other, late] = [range(100, 600), range(300, 900), [0.01, 0.02, 350, 90_000]];
  const [first, second] = [add(new Sketch(), early), add(new Sketch(), other)];
  first.pack();
  second.pack();
  expectRanks(first, early);

  const merged = new Sketch();
  merged.merge(first);
  merged.merge(second);
  expectRanks(add(merged, late), [...early, ...other, ...late]);
  expectRanks(add(first, late), [...early, ...late]);
  second.merge(first);
  expectRanks(second, [...other, ...early, ...late]);
});
