import * as fc from "fast-check";
import { parseHTML } from "linkedom";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { changesOf } from "../../analysis/report/changes.js";
import { chartPng, chartSvg, fileStem } from "../../analysis/report/charts/index.js";
import { escapeMarkdown, markdownCode, markdownTable } from "../../analysis/report/markdown.js";
import { Buckets } from "../../analysis/report/timeline/buckets.js";

const PIECES = [..."\\`*_[]()<>|~$&#!-+=@:. a1결é", "<b>", "&lt;", "http://a.example", "www.", "**", "---", "1. "];
const awkwardText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.join("").replace(/ +/g, " ").trim())
  .filter(Boolean);

function rendered(markdown) {
  return parseHTML(`<html><body>${new MarkdownIt({ html: true }).render(markdown)}</body></html>`).document.body;
}

test("escaped text comes out of a Markdown parser as written, in a paragraph and in a table", async () => {
  const property = fc.property(awkwardText, (text) => {
    for (const node of [
      rendered(escapeMarkdown(text)).querySelector("body > p"),
      rendered(markdownTable(["a", "b"], [[text, "x"]])).querySelector("td"),
    ]) {
      expect([node.textContent.replaceAll("\u2060", ""), node.children.length]).toEqual([text, 0]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a name cannot mention a person or close a code block", () => {
  expect(rendered(escapeMarkdown("@oncall #12")).textContent).not.toMatch(/@oncall|#12/);
  expect(rendered(markdownCode("a\n```\n# b")).querySelector("code").textContent).toBe("a\n```\n# b\n");
});

test("file names from users' names are flat, short and distinct on any file system", () => {
  const taken = new Set();
  const stems = ["../../etc/passwd", "A b", "a-B", "NUL", "...", "결제", "결제".normalize("NFD"), "x".repeat(300)].map(
    (name) => fileStem(name, taken),
  );
  expect(stems).toEqual(["etc-passwd", "a-b", "a-b-2", "nul-chart", "chart", "결제", "결제-2", "x".repeat(50)]);
});

// A font that lacks two letters draws the same box, or nothing, for both.
test.each([
  ["결제", "주문"],
  ["café", "cafè"],
  ["Việt", "Viết"],
])("a PNG tells %s from %s, however the accents are encoded", async (one, other) => {
  const pictureOf = async (title) => Buffer.from(await chartPng(chartSvg({ title, subtitle: "", plots: [] })));
  const picture = await pictureOf(one);
  expect(picture.equals(await pictureOf(other))).toBe(false);
  expect(picture.equals(await pictureOf(one.normalize("NFD")))).toBe(true);
});

test("coarser steps keep rates, weights and peaks, also where the last bucket is short", () => {
  const series = { time_s: [0, 2, 4], requests: [2, 18, 5], success_rate: [0, 1, null], p99_ms: [30, 10, null] };
  const buckets = new Buckets(series, { interval: 2000, duration: 5000 }, 2);
  expect([...buckets.read("requests", "rate")]).toEqual([20 / 4, 5 / 1]);
  expect([...buckets.read("success_rate", "mean", "requests")]).toEqual([18 / 20, Number.NaN]);
  expect([...buckets.read("p99_ms", "max")]).toEqual([30, Number.NaN]);
  expect([...buckets.read("p99_ms", "min")]).toEqual([10, Number.NaN]);
  expect([...buckets.read("failed.shed", "rate")]).toEqual([0, 0]);
});

test("a variant's changes are listed by path", () => {
  const base = {
    name: "a",
    services: { api: { workers: 4, queue: { limit: 1 } } },
    events: [{ name: "dark", for: "1m" }],
  };
  const changed = {
    name: "b",
    services: { api: { workers: 8, proxy: { timeout: "1s" } } },
    events: [{ name: "dark", for: "2m" }],
  };
  expect(changesOf(base, changed)).toEqual([
    "services.api.workers: 8",
    "services.api.proxy: { timeout: 1s }",
    "services.api.queue: removed",
    "events.dark.for: 2m",
  ]);
});
