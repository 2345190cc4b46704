import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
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

let build: string | undefined;

/**
 * The version and a digest of the compiled simulator, such as `0.1.0+3fa94c01b2d7`. Runs made elsewhere or earlier can
 * stand in for our own only if this is equal: a checkout's model changes without its version number.
 */
export function buildId(): string {
  if (build) return build;
  const digest = createHash("sha256");
  const files = readdirSync(builtFile("sim"), { recursive: true, encoding: "utf8" });
  for (const file of files.map((name) => name.replaceAll("\\", "/")).sort()) {
    if (file.endsWith(".js")) digest.update(file).update(readFileSync(builtFile(`sim/${file}`)));
  }
  build = `${VERSION}+${digest.digest("hex").slice(0, 12)}`;
  return build;
}
