import { spawnSync } from "node:child_process";
import { afterEach, expect, test, vi } from "vitest";
import { scenarioOf } from "../support/scenarios.js";

const flags = vi.hoisted(() => []);
vi.mock("node:v8", () => ({ setFlagsFromString: (flag) => flags.push(flag) }));
afterEach(() => vi.unstubAllGlobals());

/** The flags that the command and a job of so many requests set under a version of V8. */
async function flagsFor(requests, v8) {
  vi.resetModules();
  const { tuneCompilerIfLong } = await import("../../analysis/runner/compiler.js");
  const { holdYoungHeap } = await import("../../cli/heap.js");
  const clients = { web: { call: "api", rate: `${requests / 100}/s` } };
  const scenario = scenarioOf({ duration: "100s", runs: 1, clients, services: { api: { time: "1ms" } } });
  vi.stubGlobal("process", { versions: { v8 } });
  holdYoungHeap();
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

test("only a long job changes the compiler's settings", async () => {
  expect(await flagsFor(1000, "14.6.202")).toEqual(["--semi-space-growth-factor=1"]);
  expect((await flagsFor(1e8, "14.6.202")).join(" ")).toContain("--max-inlined");
});

test("a V8 that nobody has tried gets no flag", async () => {
  expect(await flagsFor(1e8, "99.0.1")).toEqual([]);
});
