import { type Path, suggest } from "./problems.js";
import { ValueError } from "./units.js";

/** A scenario as it was written: plain data, with units still in strings. */
export type Document = Record<string, unknown>;

/** Dotted paths and what to put there. `null` removes. */
export type Values = Record<string, unknown>;

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function childOf(node: unknown, key: string | number): unknown {
  if (typeof node !== "object" || node === null || !Object.hasOwn(node, key)) return undefined;
  return (node as Record<string | number, unknown>)[key];
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(childOf, root);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => key === path[index]);
}

/** A step without a name goes by its target's, as in the metrics. */
function entryName(entry: unknown): string | undefined {
  const name = childOf(entry, "name") ?? childOf(entry, "call");
  return name === undefined ? undefined : String(name);
}

/**
 * The keys that a dotted path means in `root`. A list entry is reached by its name or its index. A name may hold dots,
 * so the longest one that exists wins. Map keys that do not exist yet are kept: the schema judges them later.
 */
export function locate(root: unknown, dotted: string): Path {
  const words = dotted.replace(/\[(\d+)\]/g, ".$1").split(".");
  if (words.includes("") || words.includes("__proto__")) {
    throw new ValueError(`"${dotted}" is not a path such as services.api.workers.`);
  }
  const path: (string | number)[] = [];
  for (let node = root, start = 0; start < words.length; node = childOf(node, path[path.length - 1])) {
    const list = Array.isArray(node) ? node : null;
    const names = list?.map(entryName) ?? [];
    const exists = (word: string): boolean => (isMap(node) ? Object.hasOwn(node, word) : names.includes(word));
    let end = words.length;
    while (end > start + 1 && !exists(words.slice(start, end).join("."))) end--;
    const word = words.slice(start, end).join(".");
    if (!list && node !== undefined && node !== null && !isMap(node)) {
      throw new ValueError(`Unknown path "${dotted}": "${path.join(".")}" is a single value, with no "${word}" in it.`);
    }
    path.push(list ? indexIn(names, word, dotted) : word);
    start = end;
  }
  return path;
}

function indexIn(names: (string | undefined)[], word: string, dotted: string): number {
  const index = names.indexOf(word);
  if (index !== names.lastIndexOf(word)) {
    throw new ValueError(`"${dotted}" is ambiguous: several entries go by "${word}". Use an index, or name them.`);
  }
  if (index >= 0) return index;
  if (/^\d+$/.test(word) && Number(word) < names.length) return Number(word);
  const choices = names.map((name, at) => name ?? String(at));
  throw new ValueError(`Unknown path "${dotted}": the list has no entry "${word}".${suggest(word, choices)}`);
}

/** A copy of `root` with `value` at `path`, or without that entry for `null`. Untouched parts are shared. */
export function withValueAt<T>(root: T, path: Path, value: unknown): T {
  if (path.length === 0) return value as T;
  const [key, ...rest] = path;
  const removes = rest.length === 0 && value === null;
  if (value === null && childOf(root, key) === undefined) return root;
  const child = withValueAt(childOf(root, key), rest, value);
  if (Array.isArray(root)) return (removes ? root.toSpliced(Number(key), 1) : root.with(Number(key), child)) as T;
  const copy: Record<string, unknown> = { ...(root as object), [key]: child };
  if (removes) delete copy[key];
  return copy as T;
}
