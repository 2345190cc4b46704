import { group } from "d3-array";
import { UserError } from "../../../sim/kernel/errors.js";
import { guessed, type Keys, type Leaf, noted, plain } from "../draft.js";
import { Log, placeText } from "../log.js";
import type { Upstream } from "../parts.js";
import type { Source } from "../text.js";
import { type Fallback, fallbackOf } from "./fallback.js";
import { cachePathOf, limitOf, limitZoneOf, PROTOCOLS } from "./forms.js";
import { type Group, groupOf } from "./group.js";
import { type Config, loadConfigs } from "./load.js";
import type { Directive } from "./parse.js";
import { isChosen, mainRoute, type Route, routesOf } from "./routes.js";
import type { Scope } from "./scope.js";
import { healthCheckIn, settingsOf, type Zones } from "./settings.js";
import { listUnmodelled, listUnmodelledAround } from "./unmodelled.js";

/** One NGINX's `http`, indexed. */
interface Site extends Config {
  blocks: Map<string, Directive>;
  routes: Route[];
  routeAt: Map<Scope, Route>;
  zones: Zones;
}

/** `locations` says which location stands for an upstream that several use. */
export function readNginx(sources: Source[], locations: string[], log: Log): Upstream[] {
  const sites = loadConfigs(sources, log).flatMap((config) => siteOf(config, log) ?? []);
  const upstreams = sites.flatMap((site) => upstreamsOf(site, locations, log));
  log.throwErrors();
  const unknown = locations.find((choice) => !sites.some(({ routes }) => routes.some((it) => isChosen(it, choice))));
  if (unknown !== undefined)
    throw new UserError(`--location ${unknown}: no location that proxies has this path or place.`);
  return upstreams;
}

function siteOf(config: Config, log: Log): Site | undefined {
  const { root } = config;
  listUnmodelled(root.directive.block, log);
  const http = root.children.find(({ directive }) => directive.name === "http");
  if (!http) return undefined;
  const blocks = new Map(http.own("upstream").map((block) => [block.args[0].toLowerCase(), block]));
  const routes = routesOf(http, blocks, log);
  if (routes.length > 0) listUnmodelled(root.one("events")?.block, log);
  listUnmodelledAround(routes, log);
  const zones = {
    limits: new Map(http.own("limit_req_zone").map((zone) => [limitZoneOf(zone).name, zone])),
    caches: new Map(
      PROTOCOLS.flatMap((it) => http.own(`${it}_cache_path`)).map((path) => [cachePathOf(path).name, path]),
    ),
  };
  if (config.isWhole) checkZones(http, zones, log);
  listSharedLimits(routes, zones, log);
  return { ...config, blocks, routes, zones, routeAt: new Map(routes.toReversed().map((it) => [it.scope, it])) };
}

function checkZones(http: Scope, zones: Zones, log: Log): void {
  for (const scope of http.descendants()) {
    for (const limit of scope.own("limit_req")) {
      if (!zones.limits.has(limitOf(limit).zone)) log.error(limit.at, "No `limit_req_zone` has the name of this zone.");
    }
    for (const { name, args, at } of PROTOCOLS.flatMap((protocol) => scope.own(`${protocol}_cache`))) {
      if (args[0] === "off" || args[0].includes("$") || zones.caches.has(args[0])) continue;
      log.error(at, `No \`${name}_path\` has the name of this zone.`);
    }
  }
}

function listSharedLimits(routes: Route[], zones: Zones, log: Log): void {
  const firstUser = new Map<Directive, string>();
  for (const { scope, key } of routes.filter(({ role }) => role === "traffic")) {
    for (const zone of scope.all("limit_req").flatMap((limit) => zones.limits.get(limitOf(limit).zone) ?? [])) {
      if (!firstUser.has(zone)) firstUser.set(zone, key);
      if (firstUser.get(zone) === key) continue;
      log.leaveOut(zone.at, "Several upstreams share this zone's rate, but each service gets the whole of it.");
    }
  }
}

function upstreamsOf(site: Site, locations: string[], log: Log): Upstream[] {
  const routesByKey = group(site.routes, ({ key }) => key);
  const made = new Map<string, { upstream: Upstream; fallback?: Fallback }>();
  for (const key of new Set([...site.blocks.keys(), ...routesByKey.keys()])) {
    const routes = routesByKey.get(key) ?? [];
    const main = mainRoute(routes, locations);
    const fallback = main && fallbackOf(main, site.routeAt, log);
    // A spare inherits the `error_page` that leads to it, and NGINX follows only one.
    const isInherited = main?.role === "spare" && fallback?.call === key;
    made.set(key, {
      upstream: upstreamOf(site, site.blocks.get(key), routes, main, log),
      fallback: isInherited ? undefined : fallback,
    });
  }
  for (const { upstream, fallback } of made.values()) {
    const target = fallback?.call === undefined ? undefined : made.get(fallback.call)?.upstream;
    upstream.fallback = fallback && { keys: fallback.keys, at: fallback.at, target };
  }
  return [...made.values()].map(({ upstream }) => upstream);
}

function upstreamOf(
  site: Site,
  block: Directive | undefined,
  routes: Route[],
  main: Route | undefined,
  log: Log,
): Upstream {
  const { at } = block ?? routes[0].pass;
  const address = routes[0]?.address ?? { label: "" };
  const { peers, isDynamic, hasZone, keys }: Group = block
    ? groupOf(block, site.isWhole, log)
    : { peers: [{ ...address, at, keys: {} }], isDynamic: false, hasZone: false, keys: {} };
  const settings: Keys = main ? settingsOf(main, site.zones, log) : {};
  if (main?.role === "spare" && isLimitedBefore(site, main)) settings.rate_limit = undefined;
  if (main) listOtherLocations(site, routes, main, log);
  const checks = routes.flatMap((route) => route.scope.own("health_check").map((check) => ({ route, check })));
  for (const { check } of checks.slice(1)) {
    log.leaveOut(check.at, `A proxy has one \`health_check\`: that at ${placeText(checks[0].check.at)} is kept.`);
  }
  const hasState = isDynamic || peers.length > 1 || peers.some(({ host, keys }) => (block && host) || keys.max_conns);
  const proxy = {
    preset: noted("nginx", main?.pass.at ?? at, "NGINX's defaults for what is not set below"),
    count: hasZone || !hasState ? undefined : workersOf(site, at, settings, log),
    ...keys,
    max_fails: main?.isLookedUp
      ? noted(0, main.pass.at, "with a variable in the URL, no failure is remembered")
      : undefined,
    ...settings,
    health_check: checks[0] && main && healthCheckIn(checks[0].route, checks[0].check, main, log),
  };
  return {
    name: block?.args[0] ?? address.host ?? address.label,
    at,
    peers,
    isDynamic,
    proxy,
    proxyAt: main?.pass.at ?? at,
    proxyRemark: main ? undefined : "no location in these files uses this upstream",
    isSpare: main?.role === "spare",
  };
}

/** NGINX limits a request only once, so not again where an `error_page` sends it. */
function isLimitedBefore({ routes }: Site, { scope }: Route): boolean {
  const server = scope.enclosing("server");
  const senders = routes.filter((route) => route.role === "traffic" && route.scope.enclosing("server") === server);
  return senders.length > 0 && senders.every((route) => route.scope.all("limit_req").length > 0);
}

/** Without a `zone`, each of NGINX's workers counts connections and failures by itself. */
function workersOf({ root }: Site, at: Directive["at"], settings: Keys, log: Log): Leaf | undefined {
  const directive = root.one("worker_processes");
  const isKnown = directive ? directive.args[0] !== "auto" : root.one("events") !== undefined;
  const workers = Number(directive?.args[0] ?? 1);
  if (isKnown && workers <= 1) return undefined;
  if (settings.rate_limit || settings.cache) {
    // Separate proxies would each get the whole rate and a cache of their own, which is the greater error.
    log.leaveOut(
      at,
      "Without a `zone` each NGINX worker counts connections and failures by itself. Here they count as one.",
    );
    return undefined;
  }
  const remark = "NGINX's workers, which share nothing without a `zone`";
  return isKnown ? noted(workers, directive?.at, remark) : guessed(1, remark, directive?.at ?? at);
}

function listOtherLocations(site: Site, routes: Route[], main: Route, log: Log): void {
  const others = routes.filter((route) => route !== main && route.role !== "probe");
  if (others.length === 0) return;
  const summaryOf = (route: Route): [string, string][] => {
    const [settings, fallback] = [settingsOf(route, site.zones, new Log()), fallbackOf(route, site.routeAt, new Log())];
    const values = Object.entries(settings).map(([key, value]) => [key, plain(value)] as const);
    return [...values, ["fallback", [fallback?.keys, fallback?.call]] as const].map(([key, it]) => [
      key,
      JSON.stringify(it),
    ]);
  };
  const kept = new Map(summaryOf(main));
  for (const route of others) {
    const differing = summaryOf(route).flatMap(([key, value]) => (kept.get(key) === value ? [] : `\`${key}\``));
    if (differing.length === 0) continue;
    const message = `This location differs in ${differing.join(", ")} from that at ${placeText(main.pass.at)}, which stands for the upstream. \`--location\` picks another.`;
    log.leaveOut(route.pass.at, message);
  }
}
