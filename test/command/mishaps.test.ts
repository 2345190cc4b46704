import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeOutputFolder } from "../../library/output-folder.js";
import { brownout, filesIn, folderWith, MAIN, ROOT, SHOP, started } from "../support/command.js";

/** A folder with the scenario and an earlier result. `policies.mjs` is a way to act inside a worker thread. */
async function withEarlierResult(inThread = "") {
  const home = folderWith({ "shop.yaml": SHOP, "policies.mjs": `${inThread};\nexport const balancers = {};` });
  await writeOutputFolder(join(home, "results/shop"), new Map([["summary.json", "earlier"]]));
  const results = () => filesIn(join(home, "results"));
  return { home, results, earlier: results() };
}

function inShell(cwd, script) {
  return spawnSync("sh", ["-c", script, "sh", process.execPath, MAIN], { cwd, encoding: "utf8" });
}

test("Ctrl-C in the middle of a long run is exit 105, and the earlier result stays", async () => {
  const { home, results, earlier } = await withEarlierResult(`(await import("node:fs")).writeFileSync("begun", "")`);
  const long = ["--set", "duration=300d", "--set", "clients.web.rate=30/s", "--policies", "policies.mjs"];
  const { child, ended } = started(home, [MAIN, "run", "shop.yaml", "--jobs", "1", ...long]);
  await vi.waitUntil(() => existsSync(join(home, "begun")), { timeout: 60_000 });
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ status: 105, stdout: "", stderr: "Interrupted.\n" });
  expect(results()).toEqual(earlier);
});

test.each([
  ["exits", "process.exit(3)", /thread died .* code 3/],
  ["throws", `await new Promise(() => setTimeout(() => { throw new Error("late") }))`, /thread died .* late/],
  ["runs out of memory", "for (const all = []; ; ) all.push(new Array(1e5).fill(0))", /ran out of memory/],
])("a thread that %s gives a message and no result", async (_, inThread, message) => {
  const { home, results, earlier } = await withEarlierResult(inThread);
  const ended = brownout(home, ["run", "shop.yaml", "--jobs", "1", "--policies", "policies.mjs"], {
    env: { ...process.env, NODE_OPTIONS: "--max-old-space-size=64" },
  });
  expect(ended).toMatchObject({ status: 104, stdout: "", stderr: expect.stringMatching(message) });
  expect(results()).toEqual(earlier);
});

test("when the files do not fit, the answer is still printed and the earlier result stays", async () => {
  const { home, results, earlier } = await withEarlierResult();
  const { status, stdout, stderr } = inShell(home, `ulimit -f 50; "$@" run shop.yaml --runs 1`);
  expect([status, stderr]).toEqual([104, expect.stringMatching(/^Cannot write results to .*: file too large/)]);
  expect(stdout).toContain("83.3%");
  expect(results()).toEqual(earlier);
});

test("when the reader of a pipe leaves, the folder and the exit code still come", async () => {
  const { home, results } = await withEarlierResult();
  const { child, ended } = started(home, [MAIN, "run", "shop.yaml", "--runs", "1", "--json"]);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await ended).status).toBe(99);
  expect(JSON.parse(results()["shop/summary.json"]).runs).toBe(1);
});

test.skipIf(!existsSync("/dev/full"))("standard output that cannot be written is no success", () => {
  const { status, stderr } = brownout(folderWith(), ["list"], { stdio: ["ignore", openSync("/dev/full", "w")] });
  expect([status, stderr]).toEqual([104, expect.stringMatching(/^Cannot write to standard output/)]);
});

test("a working folder that was replaced meanwhile is named as the cause", () => {
  const home = folderWith();
  mkdirSync(join(home, "gone"));
  const { status, stderr } = inShell(home, `cd gone; rmdir ../gone; "$@" run starter`);
  expect([status, stderr]).toEqual([104, expect.stringMatching(/^The working folder has been removed/)]);
});

test("a result too large for Node's heap is refused before the runs", () => {
  const home = folderWith();
  writeFileSync(join(home, "big.yaml"), `${SHOP.replace("instances: 2", "instances: 32")}interval: 6ms\n`);
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=64" };
  const { status, stderr } = brownout(home, ["compare", "big.yaml"], { env });
  expect([status, stderr]).toEqual([104, expect.stringMatching(/--max-old-space-size=\d+/)]);
});

test("a Node that is older than the package asks for is named as the cause", () => {
  const least = Number(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).engines.node.slice(2));
  const pretend = `data:text/javascript,Object.defineProperty(process.versions,"node",{value:"${least - 1}.1.0"})`;
  const { status, stderr } = spawnSync(process.execPath, ["--import", pretend, MAIN, "list"], { encoding: "utf8" });
  expect([status, stderr]).toEqual([
    104,
    `Brownout needs Node ${least} or later, and this is Node ${least - 1}.1.0.\n`,
  ]);
});
