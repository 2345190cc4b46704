import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { comparisonReport } from "../../analysis/report/comparison-files.js";
import { AWKWARD_NAMES, FORMULA, IMAGE, OUTAGE, reportOf, SCRIPT } from "./support.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));
if (!executablePath) process.stderr.write("Skipped the report's browser tests: there is no chromium on the PATH.\n");

describe.skipIf(!executablePath)("the report in Chromium", () => {
  let [browser, page, folder, outage, opened] = [];
  let problems = [];

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "brownout-report-"));
    [browser, outage] = await Promise.all([chromium.launch({ executablePath }), reportOf(OUTAGE)]);
    page = await browser.newPage();
    page.on("console", (message) => problems.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => problems.push(`error: ${error.message}`));
    page.on("request", (request) => request.url() === opened || problems.push(`request: ${request.url()}`));
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
  });
  // Every test also shows that the page logs nothing and loads nothing.
  afterEach(() => expect(problems).toEqual([]));

  async function open({ files }, { name = "report.html", width = 1200, ...media } = {}) {
    const path = join(folder, name.replace("/", "-"));
    writeFileSync(path, files.get(name));
    [opened, problems] = [pathToFileURL(path).href, []];
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ media: "screen", colorScheme: "light", ...media });
    await page.goto(opened);
    if (name === "report.html") await page.waitForSelector(".topology");
  }
  const texts = (selector) => page.locator(selector).allInnerTexts();
  const choose = (label, option) => page.getByLabel(label, { exact: true }).selectOption(option);
  const numbersIn = (text) =>
    text
      .replaceAll(",", "")
      .match(/\d+(\.\d+)?/g)
      .map(Number);
  /** Shown figures have three significant digits, or one decimal of a percentage. */
  const near = (value, unit) => expect.closeTo(value, unit === "%" ? 0.999 : 1.999 - Math.floor(Math.log10(value)));
  const states = (side) =>
    page
      .locator(".topology")
      .nth(side)
      .locator(".tile")
      .evaluateAll((tiles) =>
        Object.fromEntries(
          tiles.map((tile) => [
            tile.querySelector("b").textContent,
            tile.dataset.state + (tile.matches(".ejected") ? ", ejected" : ""),
          ]),
        ),
      );

  test("the verdict, ranking and tables show the summary's figures", async () => {
    const { summary, resultOf, command } = outage;
    await open(outage);
    expect(await page.textContent(".verdict")).toBe(summary.verdict);
    for (const [place, { variant, success_rate: rate }] of summary.ranking.entries()) {
      const row = page.locator("#ranking tbody tr").nth(place);
      expect(await row.locator("th").innerText()).toContain(`${place + 1}. ${variant}`);
      expect(numbersIn(await row.locator("td.number").first().innerText())).toEqual(
        [rate.mean, rate.low, rate.high].map((share) => near(100 * share, "%")),
      );
    }
    for (const inCase of ["calm", "base"]) {
      await choose("Case", inCase);
      const { mean, low, high } = resultOf("checked", inCase).metrics["shop.p50_ms"];
      const cells = await texts('#latency tr:visible:has(th:text-is("checked")) td');
      expect(numbersIn(cells[1])).toEqual([mean, low, high].map((ms) => near(ms)));
    }
    const drops = await texts('#drops tr:visible:has(th:text-is("base")) td');
    expect(numbersIn(drops[1])[0]).toEqual(near(resultOf("base").metrics["shop.failed"].mean));
    expect(await texts("#assumptions pre")).toEqual([command]);
  });

  test("the keyboard moves one cursor through all timelines, which read the summary's series", async () => {
    await open(outage);
    await page.locator(".area").first().focus();
    for (const key of ["Home", "PageUp", "PageUp", "PageUp", "ArrowRight"]) await page.keyboard.press(key);
    const { series, bands, worst_run } = outage.resultOf("base");
    const { low, high } = bands["shop.success_rate"];
    const tips = await texts(".tip");
    expect(tips.map((tip) => tip.split("\n")[0])).toEqual(tips.map(() => "31s"));
    expect(numbersIn(tips[0]).slice(1)).toEqual(
      [series["shop.success_rate"], low, high].map((values) => near(100 * values[31], "%")),
    );
    await choose("Timelines", "worst run");
    expect((await texts("#timelines pre"))[0]).toContain(`--seed ${worst_run.seed} --runs 1`);
    await page
      .locator(".area")
      .first()
      .hover({ position: { x: 250, y: 50 } });
    const [atS, percent] = numbersIn((await texts(".tip"))[0]);
    expect(percent).toEqual(near(100 * worst_run.series["shop.success_rate"][atS], "%"));
  });

  test("the replay shows each instance's state, rotation and memory, and the breaker", async () => {
    await open(outage);
    const slider = page.getByLabel("Time", { exact: true });
    const allUp = { "#0": "up", "#1": "up", "#2": "up", "#3": "up", "#4": "up", "#5": "up" };
    await slider.fill("10");
    expect([await states(0), await states(1)]).toEqual([allUp, allUp]);
    const memory = outage.resultOf("base").worst_run.series["api[0].memory_max"][10];
    expect(numbersIn((await texts(".tile > span"))[0])).toEqual([near(100 * memory, "%")]);
    await slider.fill("30");
    expect(await states(0)).toEqual({ ...allUp, "#1": "down", "#4": "down" });
    expect(await states(1)).toEqual({ ...allUp, "#1": "down, ejected", "#4": "down, ejected" });
    await slider.fill("42");
    expect(await states(0)).toEqual({ ...allUp, "#1": "starting", "#4": "starting" });
    await choose("Beside", "breaker");
    await slider.fill("25");
    expect((await texts(".breaker"))[0]).toMatch(/^breaker: open, turning away \d+\/s$/);
    await slider.fill("10");
    expect(await texts(".breaker")).toEqual(["breaker: closed"]);
  });

  test("the replay plays into the outage and pauses, by keyboard", async () => {
    await open(outage);
    await page.getByLabel("Time", { exact: true }).fill("18");
    await page.keyboard.press("ArrowRight");
    expect(await texts(".clock")).toEqual(["19s"]);
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Enter");
    await page.waitForSelector('.tile[data-state="down"]');
    await page.keyboard.press("Enter");
    const paused = await texts(".clock");
    await page.evaluate(async () => {
      for (let frame = 0; frame < 40; frame++) await new Promise(requestAnimationFrame);
    });
    expect([await texts(".clock"), await texts(".player button")]).toEqual([paused, ["Play"]]);
  });

  test("it fits a phone, follows the dark theme, and prints every case on white", async () => {
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await open(outage, { width: 360, colorScheme: "dark" });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(Math.max(...numbersIn(await paper()))).toBeLessThan(64);
    expect(await page.locator("#drops table:visible").count()).toBe(1);
    await page.emulateMedia({ media: "print" });
    expect([await paper(), await page.locator("#drops table:visible").count()]).toEqual(["rgb(255, 255, 255)", 2]);
  });

  test("names that look like markup or formulas stay text in the page and in every SVG", async () => {
    const report = await reportOf(AWKWARD_NAMES);
    await open(report);
    await choose("Beside", SCRIPT);
    expect(await texts("h1")).toEqual([SCRIPT]);
    const [head] = await texts(".client .node-head > :first-child");
    expect([head, await texts("#replay h3")]).toEqual([`${FORMULA} → ${SCRIPT}`, ["base", SCRIPT]]);
    expect(await texts(".zone > small")).toContain(`zone ${IMAGE}`);
    expect(await page.evaluate(() => [window.ran, document.scripts.length, document.images.length])).toEqual([
      undefined,
      1,
      0,
    ]);
    for (const name of [...report.files.keys()].filter((file) => file.endsWith(".svg"))) {
      await open(report, { name });
      expect(
        await page.evaluate(() => [
          document.documentElement.tagName,
          document.querySelectorAll("script, img, parsererror").length,
        ]),
        name,
      ).toEqual(["svg", 0]);
      expect(await page.evaluate(() => document.documentElement.textContent), name).toContain(SCRIPT);
    }
  });

  test("runs that collapsed are named at the top, with the command that replays the worst", async () => {
    const summary = structuredClone(outage.summary);
    const result = summary.results.find(({ variant }) => variant === summary.ranking[0].variant);
    result.collapsed_runs = [result.worst_run.run];
    const files = await comparisonReport(
      { ...outage, summary },
      "brownout compare a.yaml",
      ({ worst_run }) => `again ${worst_run.seed}`,
    );
    await open({ files });
    await page.click("header summary");
    expect((await texts("header .warning"))[0]).toContain("1 of 3 runs collapsed");
    expect(await texts("header pre")).toEqual([`again ${result.worst_run.seed}`]);
    expect(files.get("report.md")).toContain(`again ${result.worst_run.seed}`);
  });

  const small = {
    duration: "10s",
    runs: 1,
    clients: { shop: { call: "api", rate: "20/s" } },
    services: { api: { time: "5ms" } },
  };
  const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, at) => entry(at)));
  test.each([
    ["one run and no objectives", {}, 1],
    ["no requests at all", { load: 0, runs: 2, variants: { other: { "services.api.instances": 2 } } }, 3],
    ["nothing but failures", { events: [{ at: 0, do: "blackhole" }], slo: ["shop.p99 < 1s"], runs: 2 }, 1],
    ["a single bucket", { duration: "1s" }, 1],
    ["1,000 instances", { zones: ["a", "b", "c"], services: { api: { instances: 1000, time: "5ms" } } }, 32],
    [
      "50 services",
      {
        services: many(50, (at) => [
          at ? `s${at}` : "api",
          { steps: [at < 49 ? { call: `s${at + 1}` } : { cpu: "1ms" }] },
        ]),
      },
      50,
    ],
    [
      "48 cells",
      {
        variants: many(7, (at) => [`v${at}`, { "services.api.workers": at + 1 }]),
        cases: many(5, (at) => [`c${at}`, { load: at + 2 }]),
      },
      2,
    ],
  ])("a scenario with %s gets a whole report", async (_, values, tiles) => {
    const report = await reportOf({ ...small, ...values });
    await open(report);
    expect(await page.locator(".tile").count()).toBe(tiles);
    await page.locator(".area").first().focus();
    const written = [...report.files].filter(([name]) => /\.(svg|md)$/.test(name)).map(([, text]) => text);
    await page.locator("#data").evaluate((data) => data.remove());
    for (const text of [await page.innerHTML("header"), await page.innerHTML("main"), ...written]) {
      expect(text).not.toMatch(/NaN|undefined|Infinity|\bnull\b/);
    }
  });
});
