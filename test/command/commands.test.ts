import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { shippedNames } from "../../input/scenario-names.js";
import { brownout, filesIn, folderWith, SHOP } from "../support/command.js";

const shopFolder = (text = SHOP) => folderWith({ "shop.yaml": text });
const widest = (text) => Math.max(...text.split("\n").map((line) => stringWidth(line)));

test("a broken objective is exit 99 from run alone, and the figures are those worked out by hand", () => {
  const home = shopFolder();
  const broken = brownout(home, ["run", "shop.yaml", "--json", "--no-out"]);
  expect([broken.status, broken.stderr]).toEqual([99, ""]);
  const summary = JSON.parse(broken.stdout);
  expect(summary).toMatchObject({ format: 1, scenario: "shop", seed: 1, runs: 2 });
  expect(summary.results).toMatchObject([
    {
      variant: "base",
      case: "base",
      metrics: { "web.ok": { mean: 500, low: 500, high: 500, n: 2, values: [500, 500] } },
      slo: [{ rule: "web.success_rate >= 99%", holds: false, runs_held: 0 }],
    },
  ]);
  expect(summary.results[0].series["web.failed.refused"].slice(8, 12)).toEqual([0, 0, 5, 5]);

  const held = brownout(home, ["run", "shop.yaml", "--case", "calm", "--no-out", "--quiet"]);
  expect([held.status, held.stdout.trim().split("\n").length]).toEqual([0, 1]);
  expect(Object.keys(filesIn(home))).toEqual(["shop.yaml"]);
});

test("the output folder holds what --json prints, and the command in its scenario gives the same bytes", () => {
  const home = shopFolder();
  const changes = ["--set", "clients.web.arrivals=poisson", "--seed", "7", "--runs", "5"];
  const first = brownout(home, ["compare", "shop.yaml", ...changes, "--json", "--jobs", "1"]);
  expect([first.status, first.stderr.trim()]).toEqual([0, `Report: ${join("results/shop/report.html")}`]);
  const folder = join(home, "results/shop");
  const files = filesIn(folder);
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining(["report.html", "report.md", "charts/outcomes.svg", "charts/outcomes.png"]),
  );
  expect(readFileSync(join(folder, "summary.json"), "utf8")).toBe(first.stdout);

  const { results } = JSON.parse(first.stdout);
  const column = (file, name) => parse(files[file], { columns: true }).map((row) => (row[name] ? +row[name] : null));
  expect(column("runs.csv", "web.ok")).toEqual(results.flatMap(({ metrics }) => metrics["web.ok"].values));
  for (const name of ["time_s", "web.p99_ms", "api[1].cpu"]) {
    expect(column("series.csv", name)).toEqual(results.flatMap(({ series }) => series[name]));
  }

  const words = /: brownout (.*)/.exec(files["scenario.yaml"])[1].split(" ");
  const again = brownout(folder, [...words, "--jobs", "3", "--out", "../again"]);
  expect(again.status).toBe(0);
  expect(filesIn(join(home, "results/again"))).toEqual(files);
  expect(again.stdout.replaceAll("\n", " ").startsWith(JSON.parse(first.stdout).verdict)).toBe(true);
});

test("tables fit 100 columns whatever the names, and have no colour in a pipe", () => {
  const long = "a-name-that-goes-on-and-on-".repeat(2);
  const text = SHOP.replaceAll("web", "사용자".repeat(8)).replace("  retry:", `  ${long}:`).replace("calm", long);
  for (const command of ["run", "compare", "check"]) {
    const { stdout } = brownout(shopFolder(text), [command, "shop.yaml", ...(command === "check" ? [] : ["--no-out"])]);
    expect(stdout, command).toContain("shop");
    expect(widest(stdout), command).toBeLessThanOrEqual(100);
    expect(stdout).not.toContain("\x1b");
  }
});

test("list names every shipped scenario, and init copies one but never over a file", () => {
  const home = folderWith();
  const { stdout } = brownout(home, ["list"]);
  for (const name of shippedNames()) expect(stdout).toContain(name);
  expect(widest(stdout)).toBeLessThanOrEqual(100);

  expect(brownout(home, ["init", "--out", "mine.yaml"]).status).toBe(0);
  const written = filesIn(home);
  const printed = brownout(home, ["check", "-", "--print"], { input: written["mine.yaml"] });
  expect(JSON.parse(printed.stdout)).toMatchObject({ runs: 10, services: { api: { instances: 4 } } });
  expect(brownout(home, ["init", "retry-storm", "--out", "mine.yaml"]).status).toBe(104);
  expect(filesIn(home)).toEqual(written);
});

describe("bad input is exit 104 with its place and cause, and writes nothing", () => {
  const refusalOf = (text, flags = []) => {
    const home = shopFolder(text);
    const { status, stdout, stderr } = brownout(home, ["run", "shop.yaml", ...flags]);
    expect([status, stdout, existsSync(join(home, "results"))]).toEqual([104, "", false]);
    expect(stderr).not.toMatch(/^\s+at /m);
    return stderr.trim().split("\n");
  };

  test("a misspelt key and a missing unit, both at once", () => {
    expect(refusalOf(SHOP.replace("instances:", "instnaces:").replace("20ms", "20"))).toEqual([
      expect.stringMatching(/^shop.yaml:13:5: .*"instnaces".*"instances"/),
      expect.stringMatching(/^shop.yaml:14:11: .*needs a unit/),
    ]);
  });

  test.each([
    ["an unknown service", "call: api", "call: apo", /^shop.yaml:8:11: .*"apo".*"api"/],
    ["an unknown zone", "zone: b", "zone: c", /^shop.yaml:20:11: .*zone "c"/],
    ["an unknown metric", "success_rate", "sucess_rate", /^shop.yaml:27:5: .*success_rate/],
    ["an unknown path", "clients.web.retry", "clients.wbe.retry", /^shop.yaml:23:5: .*"wbe".*"web"/],
    ["an absurd size", "instances: 2", "instances: 1000000000", /^shop.yaml:13:16: .*`limits.instances`/],
    ["an empty file", SHOP, "", /^shop.yaml.*empty/],
  ])("%s", (_, from, to, message) => {
    expect(refusalOf(SHOP.replace(from, to))[0]).toMatch(message);
  });

  test.each([
    [["--set", "services.api.worker=2"], /^--set services.api.worker: .*"workers"/],
    [["--variant", "rerty"], /^--variant: .*"retry"/],
    [["--jobs", "0"], /--jobs must be .* from 1/],
    [["--jsno"], /unknown option/],
  ])("the flags %j", (flags, message) => {
    expect(refusalOf(SHOP, flags)[0]).toMatch(message);
  });
});
