import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../validate/ports.js";
import { brownout, COMMAND, SCRATCH, scratchFile, type Usage } from "../measure.js";
import { figure, heading, skipped } from "../print.js";
import { scaleOf, scenarioOf } from "../workloads.js";

/** `runs` runs of `requests` requests at each of 20 loads. */
function sweep(requests: number, runs: number, ...flags: string[]): Usage {
  const scenario = scenarioOf(scaleOf(6, requests), { top: { runs, slo: ["load.success_rate >= 99%"] } });
  const file = scratchFile("sweep.json", JSON.stringify(scenario));
  return brownout("sweep", file, "--vary", "load=0.81..1:0.01", "--json", "--no-out", ...flags);
}

async function stop(child: ChildProcess): Promise<void> {
  child.kill();
  await once(child, "exit");
}

export async function sweeps(): Promise<void> {
  heading("Sweeps, by the clock");
  const [one, two] = ["1", "2"].map((threads) => sweep(4_000_000, 2, "--jobs", threads).wallS);
  figure("two threads against one", one / two, "x", { atLeast: 1.7 });
  figure("10,000 small runs: memory", sweep(2000, 500).peakMb, "MB", { atMost: 500 });
  if (spawnSync("redis-server", ["--version"]).status !== 0) return skipped("Redis", "redis-server");
  const port = String(await freePort());
  const url = `redis://127.0.0.1:${port}`;
  const redis = spawn("redis-server", ["--bind", "127.0.0.1", "--port", port, "--save", ""], {
    cwd: SCRATCH,
    stdio: "ignore",
  });
  await sleep(500);
  const worker = spawn(process.execPath, [COMMAND, "worker", "--redis", url, "--jobs", "2"], { stdio: "ignore" });
  try {
    await sleep(1500);
    const added = sweep(4_000_000, 2, "--redis", url).wallS / two - 1;
    figure("added by Redis, for runs of about a second", 100 * added, "%", { atMost: 10 });
  } finally {
    await stop(worker);
    await stop(redis);
  }
}
