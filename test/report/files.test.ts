import { parseHTML } from "linkedom";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { comparisonReport } from "../../analysis/report/comparison-files.js";
import { AWKWARD_NAMES, FORMULA, OUTAGE, reportOf, SCRIPT } from "./support.js";

const chartsOf = (files) =>
  [...files.keys()]
    .filter((name) => name.endsWith(".svg"))
    .map((name) => name.slice(7, -4))
    .sort();

test("a comparison gets its charts as SVG and PNG, each with a title, units, a legend and its faults named", async () => {
  const report = await reportOf(OUTAGE);
  const { files } = report;
  expect(chartsOf(files)).toEqual(["instances", "latency", "outcomes", "saturation", "variants"]);
  for (const name of chartsOf(files))
    expect(Buffer.from(files.get(`charts/${name}.png`)).toString("latin1", 1, 4)).toBe("PNG");
  for (const text of ["Successes and drops by cause", "/s<", ">refused<", ">breaker_open<", ">fault<", ">dark<"]) {
    expect(files.get("charts/outcomes.svg")).toContain(text);
  }
  for (const text of [">zone b<", ">down<", ">out of rotation<", ">starting<"])
    expect(files.get("charts/instances.svg")).toContain(text);
  const again = await comparisonReport(report, report.command);
  for (const [name, content] of files)
    expect(Buffer.from(again.get(name)).equals(Buffer.from(content)), name).toBe(true);
});

test("queues and a fleet that changes size get their own charts and sections", async () => {
  const { files } = await reportOf(`
    duration: 60s
    runs: 2
    clients: { orders: { call: jobs, rate: 20/s } }
    queues: { jobs: { consumer: worker } }
    services: { worker: { instances: 1, workers: 1, time: 100ms } }
    events: [{ at: 20s, do: scale, service: worker, to: 4 }]
    alerts: { backlog: jobs.depth > 100 }`);
  expect(chartsOf(files)).toEqual(expect.arrayContaining(["queues", "scaling"]));
  expect(chartsOf(files)).not.toContain("latency");
  const { document } = parseHTML(files.get("report.html"));
  expect(document.querySelector("#queues tbody th").textContent).toBe("jobs");
  expect(document.querySelector("#alerts tbody td").textContent).toMatch(/^100%/);
});

test("where clients only publish, variants are ranked and shown by what became of the messages", async () => {
  // One worker at 100 ms can take half of 20 messages a second.
  const { files, summary } = await reportOf(`
    duration: 60s
    runs: 1
    clients: { orders: { call: jobs, rate: 20/s, arrivals: even } }
    queues: { jobs: { consumer: worker, ttl: 1s } }
    services: { worker: { workers: 1, time: 100ms } }
    variants: { more: { services.worker.workers: 3 } }`);
  expect(summary.ranking.map(({ variant }) => variant)).toEqual(["more", "base"]);
  expect(files.get("report.md")).toMatch(/Messages processed.*more *\| *100%.*base *\| *(49\.\d|50(\.\d)?)%/s);
});

test("the Markdown leads with the verdict, ranks the variants and ends with the command", async () => {
  const { files, summary, command } = await reportOf(AWKWARD_NAMES);
  const { body } = parseHTML(
    `<html><body>${new MarkdownIt({ html: true }).render(files.get("report.md"))}</body></html>`,
  ).document;
  const textOf = (node) => node.textContent.replaceAll("\u2060", "");
  expect(textOf(body.querySelector("h2 + p"))).toBe(summary.verdict);
  const ranked = [...body.querySelector("table").querySelectorAll("td:nth-child(2)")].map((cell) =>
    textOf(cell).slice(2),
  );
  expect(ranked).toEqual(summary.ranking.map(({ variant }) => variant));
  expect(ranked).toEqual(expect.arrayContaining([SCRIPT, FORMULA]));
  expect(body.querySelectorAll("script, img, a, em")).toHaveLength(0);
  expect(textOf([...body.querySelectorAll("pre")].at(-1)).trim()).toBe(command);
});

test("guessed values are named on the page, in the Markdown and in every chart", async () => {
  const { files } = await reportOf(`
    duration: 10s
    runs: 1
    clients: { shop: { call: api, rate: 10/s } }
    services: { api: { time: 20ms } }
    placeholders: { services.api.time: 20ms }`);
  for (const name of ["report.html", "report.md"])
    expect(files.get(name)).toMatch(/rests on guesses.*\n?.*services\.api\.time/);
  for (const name of chartsOf(files)) expect(files.get(`charts/${name}.svg`)).toContain("Rests on 1 guessed value");
});
