import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { builtFile } from "../analysis/installation.js";
import type { Summary } from "../analysis/summary.js";

export const COMMAND: string = builtFile("cli/main.js");
export const SCRATCH: string = mkdtempSync(join(tmpdir(), "brownout-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** What one whole process used. */
export interface Usage {
  cpuS: number;
  wallS: number;
  peakMb: number;
  stdout: string;
}

export function measure(script: string, ...words: string[]): Usage {
  const startMs = performance.now();
  const preload = pathToFileURL(builtFile("bench/usage.js")).href;
  const { status, output } = spawnSync(process.execPath, ["--import", preload, script, ...words], {
    cwd: SCRATCH,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: Infinity,
  });
  const wallS = (performance.now() - startMs) / 1000;
  const [, stdout, stderr, usage] = output as string[];
  if (status !== 0 && status !== 99) throw new Error(`${words.join(" ")} exited with ${status}:\n${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(usage);
  return { cpuS: (userCPUTime + systemCPUTime) / 1e6, wallS, peakMb: (maxRSS * 1024) / 1e6, stdout };
}

export function brownout(...words: string[]): Usage {
  return measure(COMMAND, ...words);
}

export function scratchFile(name: string, text: string): string {
  writeFileSync(join(SCRATCH, name), text);
  return join(SCRATCH, name);
}

export interface Simulated extends Usage {
  /** Tries by clients and steps, and deliveries by queues. A request that a caller's cache answers counts as one. */
  attempts: number;
  metric(name: string): number;
}

/** Runs a scenario. Only `report` writes the output folder. */
export function simulated(scenario: string | object, through: "command" | "library" | "report"): Simulated {
  const file = typeof scenario === "string" ? scenario : scratchFile("scenario.json", JSON.stringify(scenario));
  const usage =
    through === "library"
      ? measure(builtFile("bench/through-library.js"), file)
      : brownout("run", file, "--json", ...(through === "report" ? [] : ["--no-out"]));
  const [{ metrics }] = (JSON.parse(usage.stdout) as Summary).results;
  const metric = (name: string): number => metrics[name].mean ?? Number.NaN;
  const counts = Object.keys(metrics).map((name) => {
    if (name.endsWith(".attempts")) return Math.max(metric(name), metric(name.replace(/attempts$/, "requests")));
    return name.endsWith(".consumed") ? metric(name) : 0;
  });
  return { ...usage, attempts: counts.reduce((sum, count) => sum + count), metric };
}
