import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES as FINDINGS } from "../../analysis/findings/index.js";
import { RULES as LINTS } from "../../analysis/lints/index.js";
import { shippedNames } from "../../input/scenario-names.js";

test.each([
  ["lints", Object.keys(LINTS)],
  ["findings", Object.keys(FINDINGS)],
  ["shipped-scenarios", await shippedNames()],
])("docs/%s.md has a row for each, and no other", (page, names) => {
  const text = readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), "utf8");
  expect(text.match(/(?<=^\| `)[\w-]+/gm).sort()).toEqual(names.toSorted());
});
