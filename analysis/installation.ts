import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
// The package's own name leads to its root both from the sources and from dist/.
const manifest = require.resolve("brownout-sim/package.json");

export const VERSION: string = require(manifest).version;

/** A compiled file, by its path below dist/. */
export function builtFile(path: string): string {
  return join(dirname(manifest), "dist", path);
}

/** What a worker thread runs: the whole simulator. */
export const THREAD_FILE: string = builtFile("analysis/runner/thread.cjs");

let build: string | undefined;

/**
 * The version and a digest of the compiled simulator, such as `0.1.0+3fa94c01b2d7`. Runs made elsewhere or earlier can
 * stand in for our own only if this is equal: a checkout's model changes without its version number.
 */
export function buildId(): string {
  build ??= `${VERSION}+${createHash("sha256").update(readFileSync(THREAD_FILE)).digest("hex").slice(0, 12)}`;
  return build;
}
