import { expect, test } from "vitest";
import { wrongImports } from "../../tools/layers.js";

test.each([
  ["sim/model/run.ts", 'import { a } from "../kernel/clock.js";', []],
  ["sim/model/run.ts", 'import { a } from "./stages/retry.js";', []],
  ["sim/kernel/clock.ts", 'import type { A } from "../model/run.js";', ["sim/model/run.js"]],
  ["input/source.ts", 'await import("../analysis/summary.js");', ["analysis/summary.js"]],
  ["cli/main.ts", 'export { a } from "../tools/layers.js";', ["tools/layers.js"]],
])("imports run one way: %s with %s", (path, source, wrong) => {
  expect(wrongImports(path, source)).toEqual(wrong);
});
