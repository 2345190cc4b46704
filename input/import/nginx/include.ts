import { dirname, isAbsolute, join, resolve } from "node:path";
import picomatch from "picomatch";
import { type Log, refuse } from "../log.js";
import type { Source } from "../text.js";
import { type Directive, NESTING_MAX, parseNginx, TOO_DEEP } from "./parse.js";
import { DISK, type Tree } from "./tree.js";

const DIRECTIVES_MAX = 1_000_000;
const LISTED_MAX = 200_000;
const WILDCARD = /[*?[]/;
/** Where packages and images keep the configuration. */
const INSTALLED =
  /^\/(?:etc|usr\/local|usr\/local\/etc|usr\/local\/openresty|opt|opt\/homebrew\/etc|opt\/bitnami)\/nginx\/(?:conf\/)?/;
/** Shipped with NGINX, and of no consequence under load. */
const STOCK = /(?:^|\/)(?:mime\.types|(?:fastcgi|uwsgi|scgi)_params|fastcgi\.conf|koi-\w+|win-utf|modules[\w-]*\/.*)$/;

/** Puts the contents of included files in the place of each `include`. */
export class Includer {
  /** The identities of the files that were included. */
  readonly included = new Set<string>();
  /** Includes that found nothing, and may have held something that matters. */
  readonly missing = new Set<Directive>();
  private readonly parsed = new Map<string, Directive[]>();
  private readonly matches = new Map<string, { path: string; identity: string }[] | undefined>();
  private directives = 0;
  private listed = 0;

  /** Relative paths start from the first of `roots` that has them. */
  constructor(
    private readonly tree: Tree,
    private readonly roots: string[],
    private readonly log: Log,
  ) {}

  expand(directives: Directive[], trail: string[], depth: number = 0, into: Directive[] = []): Directive[] {
    for (const directive of directives) {
      const { name, block, at } = directive;
      if (depth > NESTING_MAX) refuse(at, TOO_DEEP);
      this.count(directive);
      if (name === "include") this.include(directive, trail, depth, into);
      else into.push(block ? { ...directive, block: this.expand(block, trail, depth + 1) } : directive);
    }
    return into;
  }

  private count({ at }: Directive): void {
    if (++this.directives <= DIRECTIVES_MAX) return;
    refuse(at, `With its includes the configuration has more than ${DIRECTIVES_MAX} directives, which is the limit.`);
  }

  private include(directive: Directive, trail: string[], depth: number, into: Directive[]): void {
    const { args, block, at } = directive;
    if (args.length !== 1 || block) refuse(at, '`include` takes one file or pattern, and ends with ";".');
    const files = this.matches.getOrInsertComputed(args[0], () => this.find(directive));
    if (!files && !STOCK.test(args[0])) this.missing.add(directive);
    for (const { path, identity } of files ?? []) {
      if (trail.includes(identity)) refuse(at, `These includes go round in a loop: ${path} includes itself.`);
      this.count(directive);
      this.included.add(identity);
      const directives = this.parsed.getOrInsertComputed(identity, () => parseSource(this.tree.read(path)));
      this.expand(directives, [...trail, identity], depth + 1, into);
    }
  }

  /** Undefined if the file, or the folder of a pattern, is not there. */
  private find(directive: Directive): { path: string; identity: string }[] | undefined {
    const [pattern] = directive.args;
    const installed = this.tree === DISK ? INSTALLED.exec(pattern)?.[0] : undefined;
    // A copy of /etc/nginx names its files by their installed paths. Those mean the copy, not this machine's own.
    const isCopy = installed !== undefined && !`${resolve(dirname(directive.at.file))}/`.startsWith(installed);
    const inRoots = (path: string): [string, string][] => this.roots.map((root) => [root, path]);
    const copies = isCopy ? inRoots(pattern.slice(installed.length)) : [];
    const places: [string, string][] = isAbsolute(pattern) ? [...copies, ["/", pattern]] : inRoots(pattern);
    for (const [root, path] of places) {
      const files = this.glob(root, path, directive)?.flatMap((found) => {
        const identity = this.tree.identity(found);
        return identity === undefined ? [] : { path: found, identity };
      });
      if (!files) continue;
      if (isCopy && path === pattern && files.length > 0 && !STOCK.test(pattern)) {
        const copy = join(this.roots[0], pattern.slice(installed.length));
        this.log.leaveOut(directive.at, `There is no ${copy}, so this machine's own ${pattern} was read in its place.`);
      }
      return files;
    }
    // A dump holds every file that NGINX read, so there a pattern without a folder matched nothing.
    return this.tree !== DISK && WILDCARD.test(pattern) ? [] : undefined;
  }

  private glob(root: string, pattern: string, { at }: Directive): string[] | undefined {
    const parts = pattern.split("/").filter(Boolean);
    const fixed = parts.some((part) => WILDCARD.test(part)) ? parts.findIndex((part) => WILDCARD.test(part)) : Infinity;
    let paths = [join(root, ...parts.slice(0, fixed))];
    if (this.tree.identity(paths[0]) === undefined) return undefined;
    for (const part of parts.slice(fixed)) {
      if (part.split(/\*+/).length > 5) refuse(at, "A name in an `include` may have at most 4 stars.");
      const literal = part.replace(/\*+/g, "*").replace(/[(){}|+@"]/g, "\\$&");
      const isMatch = picomatch(literal, { nonegate: true, noextglob: true, posix: true, literalBrackets: false });
      paths = paths.flatMap((folder) => {
        const names = WILDCARD.test(part) ? this.tree.list(folder) : [part];
        this.listed += names.length;
        if (this.listed > LISTED_MAX)
          refuse(at, `The includes search more than ${LISTED_MAX} files, which is the limit.`);
        return names.filter((name) => name === part || isMatch(name)).map((name) => join(folder, name));
      });
    }
    return paths.sort();
  }

  reportMissing(): void {
    for (const { at, args } of this.missing) {
      this.log.leaveOut(at, `The included ${args[0]} is not here. \`nginx -T\` prints a configuration whole.`);
    }
  }
}

export function parseSource({ text, file }: Source): Directive[] {
  return parseNginx(text, file);
}
