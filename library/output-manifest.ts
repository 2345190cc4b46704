import { createHash, type Hash } from "node:crypto";
import { closeSync, lstatSync, openSync, readdirSync, readFileSync, readSync, type Stats } from "node:fs";
import { join } from "node:path";

/** Lists what Brownout wrote to a folder, in the format of `sha256sum`. A file is ours only while it matches. */
export const MANIFEST = ".brownout.sha256";

const ENTRY = /^([0-9a-f]{64}) {2}(.+)$/;

function lineOf(path: string, hash: Hash): string {
  return `${hash.digest("hex")}  ${path}\n`;
}

export function manifestLine(path: string, content: string | Uint8Array): string {
  return lineOf(path, createHash("sha256").update(content));
}

/** Reads a little at a time: the earlier result is as large as the one that is in memory. */
function manifestLineOnDisk(folder: string, path: string): string {
  const [hash, chunk] = [createHash("sha256"), Buffer.allocUnsafe(65_536)];
  const file = openSync(join(folder, path), "r");
  try {
    for (let bytes = readSync(file, chunk); bytes > 0; bytes = readSync(file, chunk))
      hash.update(chunk.subarray(0, bytes));
  } finally {
    closeSync(file);
  }
  return lineOf(path, hash);
}

export function statOf(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

/** `charts/a/b.svg` has `charts` and `charts/a`. */
export function parentsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

/** Whose the files in a folder are. */
export interface Ownership {
  /** Written by Brownout and unchanged since, with their lines of the manifest. */
  ours: Map<string, string>;
  /** Written by Brownout and changed since. */
  edited: string[];
}

/** A link or a file where one of the path's folders should be. Links are never followed out of the folder. */
function blockedParent(folder: string, path: string): string | undefined {
  return parentsOf(path).find((parent) => statOf(join(folder, parent))?.isDirectory() === false);
}

export function ownershipOf(folder: string): Ownership {
  const manifest = join(folder, MANIFEST);
  const lines = statOf(manifest)?.isFile() ? readFileSync(manifest, "utf8").split(/\r?\n/) : [];
  const listed = new Set(lines.map((line) => `${line}\n`));
  const ownership: Ownership = { ours: new Map(), edited: [] };
  for (const path of new Set(lines.flatMap((line) => ENTRY.exec(line)?.[2] ?? []))) {
    // The folder may have come from someone else, with any paths in its manifest.
    const leadsOut = path.split(/[/\\]/).some((part) => part === ".." || part === "");
    const stat = leadsOut || blockedParent(folder, path) ? undefined : statOf(join(folder, path));
    if (!stat) continue;
    const line = stat.isFile() ? manifestLineOnDisk(folder, path) : "";
    if (listed.has(line)) ownership.ours.set(path, line);
    else ownership.edited.push(path);
  }
  return ownership;
}

/** The user's files that stand where `paths` would go. */
export function obstaclesTo(folder: string, paths: Iterable<string>, { ours }: Ownership): string[] {
  const obstacles = [...paths].flatMap(
    (path) => blockedParent(folder, path) ?? (statOf(join(folder, path)) && !ours.has(path) ? path : []),
  );
  return [...new Set(obstacles)];
}

/** Whether the folder holds nothing but `paths`, the folders that they are in, and the manifest. */
export function holdsOnly(folder: string, paths: string[]): boolean {
  const parents = new Set(paths.flatMap(parentsOf));
  const known = new Set([MANIFEST, ...paths, ...parents]);
  return ["", ...parents].every((parent) =>
    readdirSync(join(folder, parent)).every((name) => known.has(parent ? `${parent}/${name}` : name)),
  );
}
