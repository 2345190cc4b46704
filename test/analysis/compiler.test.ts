import { spawnSync } from "node:child_process";
import { afterEach, expect, test, vi } from "vitest";
import { scenarioOf } from "../support/scenarios.js";

const flags = vi.hoisted(() => []);
vi.mock("node:v8", () => ({ setFlagsFromString: (flag) => flags.push(flag) }));
afterEach(() => vi.unstubAllGlobals());

/** The flags that a job of so many requests sets under a version of V8. */
async function flagsFor(requests, v8) {
  vi.resetModules();
  const { tuneCompiler, tuneCompilerIfLong } = await import("../../analysis/runner/compiler.js");
  const clients = { web: { call: "api", rate: `${requests / 100}/s` } };
  const scenario = scenarioOf({ duration: "100s", runs: 1, clients, services: { api: { time: "1ms" } } });
  vi.stubGlobal("process", { versions: { v8 } });
  tuneCompiler();
  tuneCompilerIfLong(scenario);
  vi.unstubAllGlobals();
  return flags.splice(0);
}

test("this Node knows every flag that is set for it", async () => {
  const { v8 } = process.versions;
  const { status, stderr } = spawnSync(process.execPath, [...(await flagsFor(1e8, v8)), "-e", ""], {
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([0, ""]);
});

// The versions are those of Node 22, 24 and 26, whose `--v8-options` list neither flag.
test.each(["12.4.254", "13.6.233", "14.6.202"])("V8 %s gets none of the flags that it has dropped", async (v8) => {
  expect(await flagsFor(1000, v8)).toEqual([]);
  const forLongJob = (await flagsFor(1e8, v8)).join(" ");
  expect(forLongJob).toContain("--max-inlined");
  expect(forLongJob).not.toMatch(/interrupt-budget|mid-tier/);
});

test("a V8 that nobody has tried gets no flag", async () => {
  expect(await flagsFor(1e8, "99.0.1")).toEqual([]);
});
