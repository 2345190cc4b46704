import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Case } from "./cases.js";
import { controlsFor, overheadMsOf } from "./controls.js";
import { secondsOf } from "./experiment.js";
import { type Line, linesOf } from "./figures.js";
import { playInModel, scenarioOf } from "./in-model.js";
import { CONFIG_FILE, type Nginx } from "./nginx.js";
import { playOnNginx } from "./on-nginx.js";

/** Each case on both sides. The model runs only once nginx is done with them all: it would hold up the timers. */
export async function playTogether(cases: Case[], nginx: Nginx, root: string, signal: AbortSignal): Promise<Line[][]> {
  const all = [...cases, ...controlsFor(Math.max(...cases.map(secondsOf)))];
  const folders = await Promise.all(all.map(({ name }) => mkdtemp(join(root, name))));
  const playing = all.map((played, index) => playOnNginx(played, nginx, folders[index], signal));
  // Every nginx has to stop before a failure leads to its folder's removal.
  await Promise.allSettled(playing);
  const real = await Promise.all(playing);
  return Promise.all(
    cases.map(async (played, index) => {
      const runs = playInModel(played, await scenarioOf(played, join(folders[index], CONFIG_FILE)));
      return linesOf(played, real[index], overheadMsOf(real[index], real.slice(cases.length)), runs);
    }),
  );
}
