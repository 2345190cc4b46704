import { ValueError } from "../../../sim/scenario/units.js";
import { type Log, placeText, TEMPLATE } from "../log.js";
import { type Address, addressOf, passTargetOf } from "./address.js";
import { errorPageOf, locationOf, PROTOCOLS } from "./forms.js";
import type { Directive } from "./parse.js";
import { locationFor, type Scope } from "./scope.js";

/** Where a `*_pass` leads: to an upstream block by its name in lower case, or else to `address`. */
interface Target {
  key: string;
  address?: Address;
  /** NGINX looks the address up for each request, and remembers none of its failures. */
  isLookedUp?: boolean;
}

/** A block that passes requests on. */
export interface Route extends Target {
  scope: Scope;
  pass: Directive;
  protocol: string;
  /** `spare` is reached only by an `error_page`, and `probe` is only there to hold a `health_check`. */
  role: "traffic" | "spare" | "probe";
}

export function routesOf(http: Scope, upstreams: ReadonlyMap<string, Directive>, log: Log): Route[] {
  const scopes = http.descendants();
  const jumps = jumpsOf(scopes);
  return scopes.flatMap((scope) => {
    const protocol = PROTOCOLS.find((name) => scope.own(`${name}_pass`).length > 0);
    if (protocol === undefined) return [];
    const [pass] = scope.own(`${protocol}_pass`);
    if (scope.own("return").length > 0) {
      log.leaveOut(pass.at, `This \`${pass.name}\` is never reached: the \`return\` beside it answers first.`);
      return [];
    }
    const location = scope.enclosing("location") ?? scope;
    const isInternal = locationOf(location.directive).modifier === "@" || location.one("internal") !== undefined;
    if (!isInternal && scope.enclosing("server")?.own("return").length) {
      log.leaveOut(pass.at, `This \`${pass.name}\` is never reached: its server's \`return\` answers first.`);
      return [];
    }
    const jump = jumps.get(location) ?? (scope.own("health_check").length > 0 ? "probe" : "traffic");
    const role = isInternal ? jump : "traffic";
    return targetsOf(scope, pass, upstreams, log).map((target) => ({ ...target, scope, pass, protocol, role }));
  });
}

/** The locations that a `try_files` or an `error_page` jumps to. */
function jumpsOf(scopes: Scope[]): Map<Scope | undefined, Route["role"]> {
  const jumps = new Map<Scope | undefined, Route["role"]>();
  for (const scope of scopes) {
    const server = scope.enclosing("server");
    if (!server) continue;
    const named = (target: string): Scope | undefined =>
      /^[@/][^$]*$/.test(target) ? locationFor(server, target) : undefined;
    for (const { args } of scope.own("try_files")) jumps.set(named(args[args.length - 1]), "traffic");
    for (const page of scope === server ? scope.all("error_page") : scope.own("error_page")) {
      const { target, statuses } = errorPageOf(page);
      // A 404 or a made-up status is the usual way to hand ordinary requests to a named location.
      const role = statuses.some((status) => status >= 500 || status === 429) ? "spare" : "traffic";
      if (jumps.get(named(target)) !== "traffic") jumps.set(named(target), role);
    }
  }
  return jumps;
}

const VARIABLE = /\$(?:\{(\w+)\}|(\w+))/g;
const PATH_VARIABLE = /\$\{?(?:request_uri|uri|document_uri|is_args)\b.*/s;

function targetsOf(scope: Scope, pass: Directive, upstreams: ReadonlyMap<string, Directive>, log: Log): Target[] {
  const [written] = pass.args;
  const targets = urlsOf(scope, written.replace(PATH_VARIABLE, "")).flatMap((url): Target[] => {
    try {
      const { address, hasCredentials } = passTargetOf(pass.name, url);
      if (hasCredentials) log.leaveOut(pass.at, "The credentials in this URL are ignored. NGINX itself rejects them.");
      const key = address.toLowerCase();
      if (upstreams.has(key)) return [{ key }];
      return address.includes("$") ? [] : [{ key, address: addressOf(address), isLookedUp: written.includes("$") }];
    } catch (error) {
      if (error instanceof ValueError) return [];
      throw error;
    }
  });
  if (targets.length > 0) return [...new Map(targets.map((target) => [target.key, target])).values()];
  if (/\$\{[A-Z]/.test(written) && !urlsOf(scope, written).some((url) => url !== written)) {
    log.error(pass.at, `${TEMPLATE}: NGINX fills in no environment variable.`);
  } else log.leaveOut(pass.at, `The target of this \`${pass.name}\` depends on the request, so it is not a service.`);
  return [];
}

const URLS_MAX = 200;

/** What a URL can become through `set`, `map` and `split_clients`. Other variables stay as they are. */
function urlsOf(scope: Scope, written: string): string[] {
  let urls = [written];
  for (let round = 0; round < 5 && urls.some((url) => url.includes("$")); round++) {
    urls = urls.flatMap((url) => {
      const known = [...url.matchAll(VARIABLE)].find((match) => valuesOf(scope, match[1] ?? match[2]).length > 0);
      if (!known) return [url];
      const [before, after] = [url.slice(0, known.index), url.slice(known.index + known[0].length)];
      return valuesOf(scope, known[1] ?? known[2]).map((value) => `${before}${value}${after}`);
    });
    urls = urls.slice(0, URLS_MAX);
  }
  return urls;
}

function valuesOf(scope: Scope | undefined, variable: string): string[] {
  if (!scope) return [];
  const set = scope.own("set").findLast(({ args }) => args[0] === `$${variable}`);
  if (set) return [set.args[1]];
  const table = [...scope.own("map"), ...scope.own("split_clients")].find(({ args }) => args[1] === `$${variable}`);
  const values = table?.block?.slice(0, URLS_MAX).flatMap(({ args }) => args.slice(0, 1));
  return values ?? valuesOf(scope.parent, variable);
}

/** Whether `--location` names a route, by its location's path or by FILE:LINE. */
export function isChosen({ scope, pass }: Route, choice: string): boolean {
  const { directive } = scope.enclosing("location") ?? scope;
  const places = [directive.at, pass.at].map((at) => `/${placeText(at)}`);
  return locationOf(directive).path === choice || places.some((place) => place.endsWith(`/${choice}`));
}

const BY_BREADTH = ["/", "@", "", "~", "~*", "="];

/** The route that most requests are likely to take: the broadest location, and then the first. */
export function mainRoute(routes: Route[], choices: string[]): Route | undefined {
  const rank = (route: Route): number[] => {
    const location = route.scope.enclosing("location") ?? route.scope;
    const { modifier, path } = locationOf(location.directive);
    const isPrefix = modifier === "" || modifier === "^~";
    return [
      Number(!choices.some((choice) => isChosen(route, choice))),
      ["traffic", "spare", "probe"].indexOf(route.role),
      Number(location !== route.scope),
      BY_BREADTH.indexOf(isPrefix ? (path === "/" ? "/" : "") : modifier),
      isPrefix ? path.split("/").filter(Boolean).length : 0,
    ];
  };
  const ranked = routes.map((route) => ({ route, rank: rank(route) }));
  ranked.sort((a, b) => a.rank.map((value, index) => value - b.rank[index]).find(Boolean) ?? 0);
  return ranked[0]?.route;
}
