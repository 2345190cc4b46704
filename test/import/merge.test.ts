import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { scenarioFromText } from "../../input/scenario-file.js";
import { importFiles } from "../../library/import.js";
import { simulate } from "../../sim/model/simulate.js";
import { resolveCell, resolveCells } from "../../sim/scenario/cells.js";
import { brownout, folderWith } from "../support/command.js";
import { deployment, imported, refusal, SHOP, shopText, site } from "./support.js";

const NAMES = ["nginx.conf", "orders.yaml", "application.yml"];
const shop = () => importFiles(NAMES.map((name) => join(SHOP, name)));
const api = { "api.yaml": stringify(deployment({}, { replicas: 5 })) };

test("a proxy, its pods and their application are one service", async () => {
  const { services, clients } = (await shop()).document;
  expect(Object.keys(services)).toEqual(["orders", "sorry", "database", "payments"]);
  expect(Object.keys(clients)).toEqual(["orders-traffic"]);
  expect(services.orders).toMatchObject({
    instances: [{ count: 6, max_fails: 3, fail_timeout: "30s" }],
    workers: 50,
    cores: 2,
    proxy: { balance: "least_conn", connect_timeout: "2s", timeout: "5s", fallback: { on: [502, 504], call: "sorry" } },
  });
});

test("the result runs at once, and its guesses make up no failure", async () => {
  const { yaml, document } = await shop();
  expect(parse(yaml)).toEqual(document);
  for (const { scenario } of resolveCells({ ...parse(yaml), duration: "3m" })) {
    const { metrics } = simulate(scenario, 1, { series: false });
    expect(metrics["orders-traffic.requests"]).toBeGreaterThan(1500);
    expect(metrics["orders-traffic.failed"]).toBe(0);
  }
});

test("every guess is marked in a comment, and warned of until it is replaced", async () => {
  const { yaml, document } = await shop();
  const paths = Object.keys(document.placeholders);
  expect(yaml.match(/ {2}# PLACEHOLDER/g)).toHaveLength(paths.length);
  expect(resolveCell(document).scenario.placeholders).toEqual(paths);
  const replaced = resolveCell(document, "base", "base", { "services.orders.steps.compute.cpu": "9ms" });
  expect(replaced.scenario.placeholders).toEqual(paths.filter((path) => path !== "services.orders.steps.compute.cpu"));
});

test("every value of a service is a guess or names its line", async () => {
  const services = /\nservices:\n(.*?)\ncases:/s.exec((await shop()).yaml)[1];
  const values = services.split("\n").filter((line) => /^[^#]*: [^\s#]/.test(line));
  expect(values.length).toBeGreaterThan(60);
  expect(values.filter((line) => !/# (PLACEHOLDER|\S+:\d+)/.test(line))).toEqual([]);
});

test("behind a Service's one address NGINX cannot balance or check pods", async () => {
  const service = stringify({
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "front" },
    spec: { selector: { app: "api" } },
  });
  const { services } = await imported({
    ...site({ upstream: "least_conn; server front:80 max_fails=5;", location: "proxy_read_timeout 2s;" }),
    ...api,
    "s.yaml": service,
  });
  expect(Object.keys(services)).toEqual(["app"]);
  expect(services.app.instances).toBe(5);
  expect(services.app.proxy).toEqual({
    preset: "nginx",
    balance: "random",
    max_fails: 0,
    next_upstream: false,
    timeout: "2s",
  });
});

test("names that differ are not joined on a hunch, but can be", async () => {
  const files = { ...site({ upstream: "server api.example.com;" }), ...api };
  const apart = await imported(files);
  expect(Object.keys(apart.services)).toEqual(["app", "api"]);
  expect(apart.notes).toMatch(/--rename/);
  expect((await imported(files, { rename: { app: "api" } })).services.api.instances).toBe(5);
  expect(await refusal(files, { rename: { apq: "api" } })).toMatch(/nothing in these files is named "apq"/);
});

test("applications call each other by name, share a database by its host, and never form a cycle", async () => {
  const app = (name, calls) =>
    `spring.application.name=${name}\nspring.datasource.url=jdbc:postgresql://pg:5432/${name}\nresilience4j.retry.instances.${calls}.maxAttempts=2`;
  const { services } = await imported({
    "a/application.properties": app("cart-api", "stockApi"),
    "b/application.properties": app("stock-api", "cartApi"),
  });
  expect(services["cart-api"].steps.map((step) => step.call)).toEqual([undefined, "database", "stock-api"]);
  expect(services["stock-api"].steps.map((step) => step.call)).toEqual([undefined, "database", "cartApi-dependency"]);
});

test("a lint points at the user's own line", async () => {
  const { linted, lints } = await imported(
    site({
      http: "proxy_cache_path /c keys_zone=c:1m inactive=15s;",
      location: "proxy_cache c; proxy_cache_valid 1m;",
    }),
  );
  const index = lints.findIndex(({ rule }) => rule === "inactive-shorter-than-valid");
  expect(linted.split("\n")[index]).toMatch(/^site.conf:2: /);
});

test("a traffic file is replayed, and its latencies are proposed with a warning", async () => {
  const rows = Array.from({ length: 600 }, (_, n) => `${1_700_000_000_000 + n * 100},120,home,200,true`);
  const files = { ...site(), ...api, "run.jtl": `timeStamp,elapsed,label,responseCode,success\n${rows.join("\n")}\n` };
  const { clients, services, duration, warnings, folder, document } = await imported(files, { to: ["api"] });
  expect(clients["api-traffic"].rate).toEqual({ file: join(folder, "run.jtl") });
  expect([duration, services.api.steps[1].wait]).toEqual(["1m", "120ms"]);
  expect(warnings.map(({ message }) => message).join()).toMatch(/include queueing/);
  const loaded = await scenarioFromText(stringify(document));
  const { metrics } = simulate(resolveCell(loaded.document).scenario, 1, { series: false });
  expect(Math.abs(metrics["api-traffic.requests"] - 600)).toBeLessThan(4 * Math.sqrt(600));
});

test.each([
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["tabs", (text) => text.replace(/^(?: {4})+(?=.*[;{}]$)(?!.*: )(?!.*- )/gm, "\t")],
  ["comments in any script", (text) => text.replace(/$/gm, " # 注文 заказ it's {")],
])("%s changes nothing", async (_, saved) => {
  const names = ["conf.d/shop.conf", "snippets/retry.conf", ...NAMES];
  const files = Object.fromEntries(names.map((name) => [name, saved(shopText(name))]));
  expect((await imported(files, { named: NAMES })).yaml).toBe((await shop()).yaml.replaceAll(`${SHOP}/`, ""));
});

test("the command prints the scenario alone on stdout, reads standard input, and exits 104 on bad input", () => {
  const good = brownout(SHOP, ["import", "-"], { input: site({ location: "mirror /copy;" })["site.conf"] });
  expect([good.status, parse(good.stdout).name]).toEqual([0, "app"]);
  expect(good.stderr).toMatch(/^stdin:4:\d+: not modelled: `mirror`/);
  const bad = brownout(SHOP, ["import", "conf.d"]);
  expect([bad.status, bad.stdout, bad.stderr]).toEqual([104, "", "conf.d: This is a folder. Name a file in it.\n"]);
});

test("an ambiguous date names the flag, and the output folder replays the result without the traffic file", () => {
  const folder = folderWith({ "days.csv": "time,rps\n01/02/2026 23:59:50,3\n02/02/2026 00:00:00,9\n" });
  expect(brownout(folder, ["import", "days.csv"]).stderr).toMatch(/^days.csv:2:1: .*`--dates day_first`/);
  writeFileSync(join(folder, "s.yaml"), brownout(folder, ["import", "days.csv", "--dates", "day_first"]).stdout);
  const run = (...args) => JSON.parse(brownout(folder, ["run", ...args, "--runs", "1", "--json"]).stdout);
  const first = run("s.yaml", "--set", "clients.app-traffic.arrivals=even", "--out", "out");
  expect(first.results[0].metrics["app-traffic.requests"].mean).toBe(3 * 10 + 9 * 10);
  rmSync(join(folder, "days.csv"));
  expect(run("out/scenario.yaml", "--no-out").results).toEqual(first.results);
});
