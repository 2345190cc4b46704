import { runInNewContext } from "node:vm";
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

const found = new WeakMap<Scope, Map<string, Scope | undefined>>();

/** The location of a server that `@name` or `/uri` leads to. */
export function locationFor(server: Scope, target: string): Scope | undefined {
  const known = found.get(server) ?? new Map<string, Scope | undefined>();
  found.set(server, known);
  if (!known.has(target)) known.set(target, search(server, target.split("?")[0])?.scope);
  return known.get(target);
}

/** An exact match, else the longest prefix and what is inside it, unless a pattern matches. */
function search(scope: Scope, uri: string): Location | undefined {
  const locations = scope.children
    .filter(({ directive }) => directive.name === "location")
    .map((child) => ({ scope: child, ...locationOf(child.directive) }));
  const exact = locations.find(({ modifier, path }) => (modifier === "=" || modifier === "@") && path === uri);
  if (exact || uri.startsWith("@")) return exact;
  const [prefix] = locations
    .filter(({ modifier, path }) => (modifier === "" || modifier === "^~") && uri.startsWith(path))
    .sort((a, b) => b.path.length - a.path.length);
  const inner = prefix && search(prefix.scope, uri);
  if (inner && /^[=~]/.test(inner.modifier)) return inner;
  const pattern = prefix?.modifier === "^~" ? undefined : firstMatch(locations, uri);
  return pattern ? (search(pattern.scope, uri) ?? pattern) : (inner ?? prefix);
}

const MATCH_TIME_MAX_MS = 1000;

function firstMatch(locations: Location[], uri: string): Location | undefined {
  const candidates = locations.filter(({ modifier }) => modifier.startsWith("~"));
  if (candidates.length === 0) return undefined;
  const find = (): Location | undefined => candidates.find((location) => patternOf(location)?.test(uri));
  try {
    // The patterns are the user's and can backtrack without end; only a script's time limit interrupts one.
    return runInNewContext("find()", { find }, { timeout: MATCH_TIME_MAX_MS });
  } catch {
    return refuse(candidates[0].scope.directive.at, "A location's pattern, here or below, takes too long to match.");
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
