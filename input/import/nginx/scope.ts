import { type Context, createContext, Script } from "node:vm";
import { refuse } from "../log.js";
import { locationOf } from "./forms.js";
import type { Directive } from "./parse.js";

const NESTED = ["http", "server", "location", "if", "limit_except"];

/** A block, with the settings that it inherits from those around it. */
export class Scope {
  readonly children: Scope[] = [];
  private readonly byName = new Map<string, Directive[]>();

  constructor(
    readonly directive: Directive,
    readonly parent?: Scope,
  ) {
    for (const child of directive.block ?? []) {
      const same = this.byName.get(child.name);
      if (same) same.push(child);
      else this.byName.set(child.name, [child]);
      if (child.block && NESTED.includes(child.name)) this.children.push(new Scope(child, this));
    }
  }

  own(name: string): Directive[] {
    return this.byName.get(name) ?? [];
  }

  /** The lines of the nearest block that has any: lists are inherited whole, and never merge. */
  all(name: string): Directive[] {
    return this.byName.get(name) ?? this.parent?.all(name) ?? [];
  }

  one(name: string): Directive | undefined {
    return this.all(name)[0];
  }

  /** This block or the nearest around it that is a `name`. */
  enclosing(name: string): Scope | undefined {
    return this.directive.name === name ? this : this.parent?.enclosing(name);
  }

  /** This block and all inside it, in the order of the file. */
  descendants(): Scope[] {
    return [this, ...this.children.flatMap((child) => child.descendants())];
  }
}

interface Location {
  scope: Scope;
  modifier: string;
  path: string;
}

/** The locations straight inside one block, and what has been looked up among them. */
interface Index {
  exact: Map<string, Location>;
  prefixes: Map<string, Location>;
  patterns: Location[];
  found: Map<string, Location | undefined>;
}

const indexes = new WeakMap<Scope, Index>();

function indexOf(scope: Scope): Index {
  const known = indexes.get(scope);
  if (known) return known;
  const index: Index = { exact: new Map(), prefixes: new Map(), patterns: [], found: new Map() };
  for (const child of scope.children.filter(({ directive }) => directive.name === "location")) {
    const location = { scope: child, ...locationOf(child.directive) };
    const byPath = /[=@]/.test(location.modifier) ? index.exact : index.prefixes;
    if (location.modifier.startsWith("~")) index.patterns.push(location);
    else if (!byPath.has(location.path)) byPath.set(location.path, location);
  }
  indexes.set(scope, index);
  return index;
}

/** The location of a server that `@name` or `/uri` leads to. */
export function locationFor(server: Scope, target: string): Scope | undefined {
  const { found } = indexOf(server);
  return found.getOrInsertComputed(target, () => search(server, target.split("?")[0]))?.scope;
}

/** An exact match, else the longest prefix and what is inside it, unless a pattern matches. */
function search(scope: Scope, uri: string): Location | undefined {
  const { exact, prefixes, patterns } = indexOf(scope);
  if (exact.has(uri) || uri.startsWith("@")) return exact.get(uri);
  let prefix: Location | undefined;
  for (let length = uri.length; length > 0 && !prefix; length--) prefix = prefixes.get(uri.slice(0, length));
  const inner = prefix && search(prefix.scope, uri);
  if (inner && /^[=~]/.test(inner.modifier)) return inner;
  const pattern = prefix?.modifier === "^~" ? undefined : firstMatch(patterns, uri);
  return pattern ? (search(pattern.scope, uri) ?? pattern) : (inner ?? prefix);
}

const MATCH_TIME_MAX_MS = 1000;
const MATCH = new Script("find()");
let sandbox: Context | undefined;

function firstMatch(patterns: Location[], uri: string): Location | undefined {
  if (patterns.length === 0) return undefined;
  sandbox ??= createContext();
  sandbox.find = (): Location | undefined => patterns.find((location) => patternOf(location)?.test(uri));
  try {
    // The patterns are the user's and can backtrack without end; only a script's time limit interrupts one.
    return MATCH.runInContext(sandbox, { timeout: MATCH_TIME_MAX_MS });
  } catch {
    return refuse(patterns[0].scope.directive.at, "A location's pattern, here or below, takes too long to match.");
  }
}

/** Undefined for the parts of PCRE that JavaScript lacks. */
function patternOf({ modifier, path }: Location): RegExp | undefined {
  try {
    const source = path.replace("(?i)", "").replaceAll("(?P<", "(?<");
    return new RegExp(source, modifier === "~*" || path.includes("(?i)") ? "i" : "");
  } catch {
    return undefined;
  }
}
