import { dirname, join } from "node:path";
import { type Log, startOf } from "../log.js";
import type { Source } from "../text.js";
import { checkBlock, RULES } from "./check.js";
import { Includer, parseSource } from "./include.js";
import type { Directive } from "./parse.js";
import { Scope } from "./scope.js";
import { DISK, dumpTree, isDump, type Tree } from "./tree.js";

/** One NGINX. */
export interface Config {
  root: Scope;
  /** False for fragments and where an include is missing: something that is used may be defined out of sight. */
  isWhole: boolean;
}

interface Expanded {
  directives: Directive[];
  includer: Includer;
  identity: string;
}

function isMain(directives: Directive[]): boolean {
  return directives.some(({ name }) => RULES.get(name)?.every(({ contexts }) => contexts.join() === "main"));
}

function wrapped(name: string, block: Directive[], file: string = block[0].at.file): Directive {
  return { name, args: [], at: startOf(file), lastLine: 1, block };
}

function expand(source: Source, directives: Directive[], tree: Tree, roots: string[], log: Log): Expanded {
  const includer = new Includer(tree, roots, log);
  const identity = tree.identity(source.file) ?? source.file;
  return { directives: includer.expand(directives, [identity]), includer, identity };
}

function notIncludedBy<T extends { identity: string }>(files: T[], includers: Expanded[]): T[] {
  const included = new Set(includers.flatMap(({ includer }) => [...includer.included]));
  return files.filter(({ identity }) => !included.has(identity));
}

/**
 * Each main file is one NGINX. A fragment that no other file includes joins the `http` of the only main file, or else
 * the fragments together are one more.
 */
export function loadConfigs(sources: Source[], log: Log): Config[] {
  const files = sources.map((given) => {
    const { tree, main: source } = isDump(given.text) ? dumpTree(given.text) : { tree: DISK, main: given };
    return { source, tree, directives: parseSource(source), identity: tree.identity(source.file) ?? source.file };
  });
  const mainFiles = files.filter(({ directives, tree }) => tree !== DISK || isMain(directives));
  const everyMain = mainFiles.map((it) => expand(it.source, it.directives, it.tree, [dirname(it.source.file)], log));
  const mains = notIncludedBy(everyMain, everyMain);
  const mainRoots = mainFiles.filter(({ tree }) => tree === DISK).map(({ source }) => dirname(source.file));
  const everyFragment = notIncludedBy(files, everyMain)
    .filter((file) => !mainFiles.includes(file))
    .map(({ source, directives }) => {
      // Its includes start from the main file's folder, which is usually the one above.
      const roots = [...mainRoots, dirname(source.file), join(dirname(source.file), "..")];
      return expand(source, directives, DISK, roots, log);
    });
  const fragments = notIncludedBy(everyFragment, everyFragment);
  for (const { includer } of [...mains, ...fragments]) includer.reportMissing();

  const loose = fragments.flatMap(({ directives }) => inHttp(directives));
  const configs = mains.map(({ directives, includer }) => ({ directives, isWhole: includer.missing.size === 0 }));
  const http =
    configs.length === 1 ? configs[0].directives.find(({ name, block }) => name === "http" && block) : undefined;
  if (http) {
    http.block = http.block?.concat(loose);
    configs[0].isWhole &&= loose.length === 0;
  } else if (loose.length > 0) configs.push({ directives: [wrapped("http", loose)], isWhole: false });
  for (const { directives } of configs) checkBlock(directives, "main", log);
  log.throwErrors();
  return configs.map(({ directives, isWhole }) => ({ root: new Scope(wrapped("main", directives, "")), isWhole }));
}

/** A fragment may also be the inside of a `server`. */
function inHttp(directives: Directive[]): Directive[] {
  const isServerBody = directives.some(({ name }) => name === "location");
  const hasHttpBlocks = directives.some(({ name }) => name === "server" || name === "upstream");
  return isServerBody && !hasHttpBlocks ? [wrapped("server", directives)] : directives;
}
