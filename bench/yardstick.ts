import { builtFile } from "../analysis/installation.js";
import { measure } from "./measure.js";

/** One of this folder's files that is not compiled. */
export function benchFile(name: string): string {
  return builtFile(`../bench/${name}`);
}

/** The bare loop's requests per CPU-second just now. A machine's speed drifts, so each section asks again. */
export function bareSpeed(): number {
  const { stdout, cpuS } = measure(benchFile("bare_w.mjs"), "3000");
  return JSON.parse(stdout).requests / cpuS;
}
