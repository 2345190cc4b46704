import { spawn, spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const MAIN = join(ROOT, "dist/cli/main.js");
/** A scenario whose figures can be worked out by hand. */
export const SHOP = readFileSync(join(ROOT, "test/command/fixtures/shop.yaml"), "utf8");

/** A folder that holds `files` and is removed after the test. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "brownout-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Every file below `folder`, hidden ones too, by its path. */
export function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}

/** Runs the built command to its end. */
export function brownout(cwd, args, options = {}) {
  return spawnSync(process.execPath, [MAIN, ...args], { cwd, encoding: "utf8", maxBuffer: 2 ** 28, ...options });
}

/** Starts Node. `ended` gives what `brownout` does. */
export function started(cwd, args) {
  const child = spawn(process.execPath, args, { cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  const ended = new Promise((resolve) => child.on("close", (status, signal) => resolve({ status, signal, ...output })));
  return { child, ended };
}
