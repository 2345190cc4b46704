import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ScriptedBackend } from "./backends.js";
import { type Case, SPARE } from "./cases.js";
import { PHASE_MS } from "./experiment.js";
import type { Figures } from "./figures.js";
import { type Answer, sendLoad } from "./load.js";
import { CONFIG_FILE, configOf, type Nginx, withNginx } from "./nginx.js";
import { freePort } from "./ports.js";

/** Time for nginx's worker to start. */
const LEAD_MS = 200;

export interface Measured extends Figures {
  /** The share of successes that the cache answered without an attempt. */
  hitShare: number;
}

/** Plays the case against a real nginx, in real time. It leaves the configuration in `folder`. */
export async function playOnNginx(played: Case, nginx: Nginx, folder: string, signal: AbortSignal): Promise<Measured> {
  const backends = [...played.backends, SPARE].map((script) => new ScriptedBackend(script));
  try {
    for (const backend of backends) await backend.open();
    const port = await freePort();
    const ports = new Map(backends.map((backend) => [backend.script.name, backend.port]));
    await writeFile(join(folder, CONFIG_FILE), configOf(played, port, ports));
    const answers = await withNginx(nginx, folder, () => {
      const startMs = nextStartMs();
      for (const backend of backends) backend.play(startMs);
      return sendLoad(played, port, startMs, signal);
    });
    const successes = answers.filter(({ status }) => status === 200);
    return {
      successRate: successes.length / answers.length,
      degradedRate: successes.filter(isDegraded).length / answers.length,
      meanMs: successes.reduce((sum, { tookMs }) => sum + tookMs, 0) / successes.length,
      hitShare: successes.filter(({ cache }) => cache === "HIT" || cache === "UPDATING").length / successes.length,
      shares: played.backends.map((_, index) => backends[index].received / answers.length),
    };
  } finally {
    for (const backend of backends) backend.close();
  }
}

/** By `performance.now`, the first moment after the lead that is `PHASE_MS` into a second. */
function nextStartMs(): number {
  const nowMs = Date.now();
  return performance.now() + Math.ceil((nowMs + LEAD_MS - PHASE_MS) / 1000) * 1000 + PHASE_MS - nowMs;
}

function isDegraded({ backend, cache }: Answer): boolean {
  return cache === "STALE" || cache === "UPDATING" || backend === SPARE.name || backend === "backup";
}
