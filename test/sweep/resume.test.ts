import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildId } from "../../analysis/installation.js";
import { ThreadRunner } from "../../analysis/runner/threads.js";
import { sweep } from "../../library/sweep.js";
import { brownout, filesIn, folderWith, MAIN, started } from "../support/command.js";
import { LOSS, loaded } from "./support.js";

vi.mock("../../analysis/installation.js", { spy: true });

const RUNS = 40;

/** Sweeps with a journal, and counts the runs that were really done. With `stopAt` it is interrupted. */
async function attempt(journal, { stopAt = Infinity, more } = {}) {
  const runs = vi.spyOn(ThreadRunner.prototype, "run").mockClear();
  const interrupt = new AbortController();
  const onProgress = (done) => done >= stopAt && interrupt.abort();
  const options = { vary: { "services.api.workers": "1..20" }, jobs: 1, journal, onProgress, signal: interrupt.signal };
  const outcome = await sweep(await loaded(LOSS, more), options).catch((error) => {
    if (error !== interrupt.signal.reason) throw error;
  });
  return { summary: outcome?.summary, runs: runs.mock.calls.length };
}

test("an interrupted sweep keeps its finished runs, and ends with the same result; a torn line is run again", async () => {
  const journal = folderWith();
  await attempt(journal, { stopAt: 10 });
  const [file] = readdirSync(journal).map((name) => join(journal, name));
  const text = readFileSync(file, "utf8");
  writeFileSync(file, text.slice(0, -20));
  const kept = text.match(/"key"/g).length - 1;
  expect(kept).toBeGreaterThanOrEqual(9);
  const [resumed, whole] = [await attempt(journal), await attempt(undefined)];
  expect([resumed.runs, whole.runs]).toEqual([RUNS - kept, RUNS]);
  expect(JSON.stringify(resumed.summary)).toBe(JSON.stringify(whole.summary));
});

test("runs are never taken from another scenario, seed or build", async () => {
  const journal = folderWith();
  await attempt(journal);
  expect((await attempt(journal)).runs).toBe(0);
  expect((await attempt(journal, { more: { load: 1.01 } })).runs).toBe(RUNS);
  expect((await attempt(journal, { more: { seed: 2 } })).runs).toBe(RUNS);
  vi.mocked(buildId).mockReturnValueOnce("0.0.1+000000000000");
  expect((await attempt(journal)).runs).toBe(RUNS);
});

test("after Ctrl-C the same command picks up, and once it has its answer it leaves no journal", async () => {
  const cwd = folderWith({ "loss.yaml": LOSS });
  const cache = join(cwd, "cache");
  vi.stubEnv("XDG_CACHE_HOME", cache);
  onTestFinished(() => void vi.unstubAllEnvs());
  const args = ["sweep", "loss.yaml", "--vary", "duration=20s,1h", "--runs", "4", "--jobs", "1", "--json", "--no-out"];
  const { child, ended } = started(cwd, [MAIN, ...args]);
  await vi.waitFor(() => expect(Object.values(filesIn(cache)).join()).toContain('"key"'), {
    timeout: 60_000,
    interval: 5,
  });
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ status: 105, stdout: "" });

  const { status, stderr, stdout } = brownout(cwd, args);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/Resuming an interrupted sweep: \d finished run/)]);
  expect(JSON.parse(stdout).results).toHaveLength(2);
  expect(filesIn(cache)).toEqual({});
});
