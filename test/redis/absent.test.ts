import { expect, test } from "vitest";
import { buildId } from "../../analysis/installation.js";
import { arithmeticDigest } from "../../analysis/runner/redis/roster.js";
import { Server } from "../../analysis/runner/redis/server.js";
import { Watch } from "../../analysis/runner/redis/watch.js";
import { freePort } from "../../validate/ports.js";
import { brownout, folderWith } from "../support/command.js";

test("with no Redis a command ends at once with 104, and names the server without its password", async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const { status, stderr } = brownout(folderWith(), ["run", "starter", "--redis", `redis://me:hunter2@${address}`]);
  expect([status, stderr]).toEqual([104, expect.stringContaining(`Cannot use Redis at redis://${address}: `)]);
  expect(stderr).not.toContain("hunter2");
});

test.each([
  "redis://:hunter2/x@127.0.0.1",
  "redis://:hunter2#x@127.0.0.1",
  "hunter2@127.0.0.1",
  "redis://127.0.0.1?password=hunter2",
])("%s is refused, and not quoted back", (url) => {
  expect(() => new Server(url)).toThrow(/^--redis takes a URL(?!.*hunter2)/s);
});

function watching() {
  const warnings = [];
  return { warnings, watch: new Watch("redis://here", null, (message) => warnings.push(message), 0) };
}

test("a command waits 30 s for a worker, and says so once", () => {
  const { watch, warnings } = watching();
  const beat = (nowMs) => {
    watch.saw([], nowMs);
    watch.check(nowMs);
  };
  for (let nowMs = 0; nowMs < 30_000; nowMs += 1000) beat(nowMs);
  expect(warnings).toEqual([expect.stringContaining("Waiting up to 30 s")]);
  expect(() => beat(30_000)).toThrow("Start one with: brownout worker --redis redis://here");
});

test("a command waits 30 s for a server that has gone silent", () => {
  const { watch, warnings } = watching();
  watch.saw([{ name: "w", build: buildId(), policies: null, threads: 1, arithmetic: arithmeticDigest() }], 0);
  watch.check(30_000);
  expect(warnings).toEqual([expect.stringContaining("is not answering")]);
  expect(() => watch.check(30_001)).toThrow("has not answered for 30 s");
});
