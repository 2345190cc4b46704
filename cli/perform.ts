import { basename, dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { OutputFiles } from "../analysis/report/files.js";
import { shellLine } from "../analysis/report/shell.js";
import type { LoadedScenario } from "../input/scenario-file.js";
import { load } from "../library/load.js";
import { checkOutputFolder, defaultFolder, writeOutputFolder } from "../library/output-folder.js";
import type { RunOptions } from "../library/session.js";
import type { RunFlags } from "./flags.js";
import { holdYoungHeap } from "./heap.js";
import { interruptible } from "./interrupt.js";
import { overridesOf } from "./overrides.js";
import { note, print, printJson, warn } from "./print.js";
import { openProgress } from "./progress.js";

/** What is particular to a command that does runs. */
export interface Task<T> {
  /** Names the default folder, `results/NAME`. By default the scenario's name. */
  name?(scenarios: LoadedScenario[]): string;
  /** `--set`, `--seed` and `--runs` are already folded into `scenarios`, and are not among the `options`. */
  work(scenarios: LoadedScenario[], options: RunOptions): Promise<T>;
  /** What `--json` prints. */
  json(result: T): unknown;
  /** What `--quiet` prints. */
  answer(result: T): string;
  text(result: T): string | Promise<string>;
  /** Loads what `files` needs, while the last runs are under way. */
  preload?(): Promise<unknown>;
  /** `command` repeats the result, and holds nothing that depends on where it ran. */
  files(result: T, command: string): Promise<OutputFiles>;
}

/** Everything that such commands share: loading, progress, interrupts, printing and the output folder. */
export async function perform<T>(sources: string[], flags: RunFlags, task: Task<T>): Promise<T> {
  const { jobs, redis, policies, quiet = false } = flags;
  const scenarios = await loadAll(sources, flags);
  const folder = flags.out ?? folderFor(task.name?.(scenarios) ?? String(scenarios[0].document.name), scenarios);
  if (folder !== false) checkOutputFolder(folder);

  const progress = await openProgress(quiet);
  function onWarning(message: string): void {
    progress.stop();
    warn(message);
  }
  function onProgress(done: number, total: number): void {
    if (done === total) holdYoungHeap();
    // If this fails, so will `files`, where the error belongs.
    if (folder !== false && done > 0 && done === Math.floor(total * 0.9)) task.preload?.().catch(() => {});
    progress.update(done, total);
  }
  const result = await interruptible((signal) =>
    task.work(scenarios, { jobs, redis, policies, signal, onWarning, onProgress }),
  ).finally(progress.stop);

  // The answer comes first: it need not wait for the charts, and is not lost if they cannot be written.
  if (flags.json) printJson(task.json(result));
  else print(quiet ? task.answer(result) : await task.text(result));
  if (folder === false) return result;
  const files = await task.files(result, repeatCommand(process.argv.slice(2)));
  // Drawing holds the thread, so a Ctrl-C from meanwhile gets its turn here, before anything is replaced.
  await setImmediate();
  await setImmediate();
  await writeOutputFolder(folder, files);
  if (!quiet) note(files.has("report.html") ? `\nReport: ${join(folder, "report.html")}` : `\nResults: ${folder}`);
  return result;
}

async function loadAll(sources: string[], flags: RunFlags): Promise<LoadedScenario[]> {
  const overrides = overridesOf(flags);
  const scenarios: LoadedScenario[] = [];
  for (const source of sources) scenarios.push(await load(source, overrides));
  return scenarios;
}

/** Replaying `results/NAME/scenario.yaml` must not replace the very file that it reads. */
function folderFor(name: string, scenarios: LoadedScenario[]): string {
  const folder = defaultFolder(name);
  const holdsInput = scenarios.some(({ file }) => dirname(resolve(file)) === resolve(folder));
  return holdsInput ? join(dirname(folder), `${basename(folder)}-replay`) : folder;
}

/** Leaves out what says where and how it ran. A Redis URL may hold a password. */
function repeatCommand(typed: string[]): string {
  const kept = typed.filter(
    (word, index) =>
      !/^(--(jobs|redis|out)(=.*)?|--json|--no-out|--quiet|-q)$/s.test(word) &&
      !/^--(jobs|redis|out)$/.test(typed[index - 1]),
  );
  return shellLine(["brownout", ...kept]);
}
