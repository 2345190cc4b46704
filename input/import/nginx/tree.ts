import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { whyUnreadable } from "../../text-file.js";
import { refuse, startOf } from "../log.js";
import { checkSize, type Source, sourceOf } from "../text.js";

/** Where included files come from: the disk, or the output of `nginx -T`. */
export interface Tree {
  /** The same for every path to one file. Undefined if there is nothing there. */
  identity(path: string): string | undefined;
  list(folder: string): string[];
  read(path: string): Source;
}

export const DISK: Tree = {
  identity: (path) => (existsSync(path) ? realpathSync(path) : undefined),
  list(folder) {
    try {
      return readdirSync(folder);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EACCES") refuse(startOf(folder), whyUnreadable(error));
      return [];
    }
  },
  read(path) {
    try {
      const stats = statSync(path);
      // A device or a pipe could be read for ever.
      if (!stats.isFile()) refuse(startOf(path), "This is included, but it is not a file.");
      checkSize(path, stats.size);
      return sourceOf(path, readFileSync(path, "utf8"));
    } catch (error) {
      return refuse(startOf(path), whyUnreadable(error));
    }
  },
};

const DUMP_HEADING = /^# configuration file (.+):\n/m;
const DUMP_STATUS = /^(?:nginx: |\d{4}\/\d\d\/\d\d \S+ \[).*$/gm;

export function isDump(text: string): boolean {
  const start = text.search(DUMP_HEADING);
  return start >= 0 && !/^[ \t]*[^#\s$]/m.test(text.slice(0, start).replace(DUMP_STATUS, ""));
}

/** The files in the output of `nginx -T`, under their own names. The first is the main one. */
export function dumpTree(text: string): { tree: Tree; main: Source } {
  const parts = text.replace(DUMP_STATUS, "").split(DUMP_HEADING);
  const files = new Map<string, Source>();
  const folders = new Map<string, Set<string>>();
  for (let index = 1; index < parts.length; index += 2) {
    const path = resolve(parts[index].slice(0, 4096));
    // A heading that comes again is a comment in a file that was itself once cut from a dump.
    files.set(path, { file: parts[index], text: (files.get(path)?.text ?? "") + parts[index + 1] });
    for (let child = path; dirname(child) !== child; child = dirname(child)) {
      folders.set(dirname(child), (folders.get(dirname(child)) ?? new Set<string>()).add(basename(child)));
    }
  }
  const tree: Tree = {
    identity: (path) => (files.has(resolve(path)) || folders.has(resolve(path)) ? resolve(path) : undefined),
    list: (folder) => [...(folders.get(resolve(folder)) ?? [])],
    read: (path) => files.get(resolve(path)) ?? refuse(startOf(join(path)), "This is included, but it is not a file."),
  };
  return { tree, main: [...files.values()][0] };
}
