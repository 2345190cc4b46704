import { parseRatePerS } from "../../../sim/scenario/units.js";
import { Block, guessed, type Keys, type Leaf, noted, timeText } from "../draft.js";
import type { Log } from "../log.js";
import { firstOf, flag, timeMs, wholeNumber } from "./arguments.js";
import { cachePathOf, cacheValidOf, conditionsOf, healthCheckOf, limitOf, limitZoneOf } from "./forms.js";
import type { Directive } from "./parse.js";
import type { Route } from "./routes.js";

/** The shared memory of one NGINX, by name. */
export interface Zones {
  limits: Map<string, Directive>;
  caches: Map<string, Directive>;
}

const TIMEOUT_DEFAULT_MS = 60_000;

/** The proxy keys that a location sets, or inherits. */
export function settingsOf(route: Route, zones: Zones, log: Log): Keys {
  return {
    connect_timeout: timeOf(setting(route, "connect_timeout")),
    timeout: timeOf(setting(route, "read_timeout")),
    next_upstream: nextUpstreamOf(route),
    rate_limit: rateLimitOf(route, zones, log),
    cache: cacheOf(route, zones, log),
  };
}

export function setting({ scope, protocol }: Route, name: string): Directive | undefined {
  return scope.one(`${protocol}_${name}`);
}

export function isOn(directive: Directive | undefined): boolean {
  return directive !== undefined && firstOf(directive, flag);
}

/** A timeout of 0 is not "none" to NGINX: it runs out at once. */
export function positiveTimeText(ms: number): string {
  return timeText(Math.max(1, ms));
}

function timeOf(directive: Directive | undefined): Leaf | undefined {
  return directive && noted(positiveTimeText(firstOf(directive, timeMs)), directive.at);
}

function switchOf(directive: Directive | undefined): Leaf | undefined {
  return isOn(directive) ? noted(true, directive?.at) : undefined;
}

/** Repeated lines add up. No simulated instance sends a malformed answer, so those conditions never arise. */
function conditionsIn(lines: Directive[], words: string[]): (string | number)[] {
  const written = [...new Set(lines.flatMap(conditionsOf))];
  if (written.includes("off")) return [];
  return written.flatMap<string | number>((word) =>
    word.startsWith("http_") ? Number(word.slice(5)) : words.includes(word) ? word : [],
  );
}

function nextUpstreamOf(route: Route): Leaf | Block | undefined {
  const lines = route.scope.all(`${route.protocol}_next_upstream`);
  const on = conditionsIn(lines, ["error", "timeout", "non_idempotent"]);
  if (lines.length > 0 && on.every((word) => word === "non_idempotent")) return noted(false, lines[0].at);
  const [tries, within] = [setting(route, "next_upstream_tries"), setting(route, "next_upstream_timeout")];
  if (lines.length === 0 && !tries && !within) return undefined;
  return new Block({
    on: lines[0] && noted(on, lines[0].at),
    tries: tries && noted(firstOf(tries, wholeNumber(0)), tries.at),
    within: within && noted(timeText(firstOf(within, timeMs)), within.at),
  });
}

/** A key made only of these is the same for every request to a site. */
const SITE_VARIABLES = /\$\{?(?:server_(?:name|addr|port)|host|hostname|http_host|scheme)\b/g;

function rateLimitOf({ scope }: Route, zones: Zones, log: Log): Block | undefined {
  const dryRun = scope.one("limit_req_dry_run");
  const limits = (isOn(dryRun) ? [] : scope.all("limit_req")).flatMap((directive) => {
    const limit = limitOf(directive);
    const zone = zones.limits.get(limit.zone);
    if (!zone) {
      log.leaveOut(directive.at, "The `limit_req_zone` of this limit is not in these files, so its rate is unknown.");
      return [];
    }
    const { key, rate } = limitZoneOf(zone);
    const isPerKey = key.replace(SITE_VARIABLES, "").includes("$");
    return key === "" ? [] : { ...limit, at: directive.at, zoneAt: zone.at, rate, isPerKey };
  });
  // A limit on the total bounds what the service can be sent; one for each client does not.
  limits.sort((a, b) => Number(a.isPerKey) - Number(b.isPerKey) || parseRatePerS(a.rate) - parseRatePerS(b.rate));
  const [limit, ...others] = limits;
  if (!limit) return undefined;
  for (const { at } of others)
    log.leaveOut(at, `A proxy has one \`limit_req\`: that on line ${limit.at.line} is kept.`);
  const status = scope.one("limit_req_status");
  const keys = {
    rate: noted(limit.rate, limit.zoneAt),
    per: noted(limit.isPerKey ? "key" : "all", limit.zoneAt),
    burst: limit.burst ? noted(limit.burst, limit.at) : undefined,
    delay: limit.delay && !limit.nodelay ? noted(limit.delay, limit.at) : undefined,
    nodelay: limit.nodelay && noted(true, limit.at),
    status: status && noted(Number(status.args[0]), status.at),
  };
  return new Block(keys, { from: limit.at });
}

const CACHE_KEYS_PER_BYTE = 8000 / 2 ** 20;

function cacheOf(route: Route, zones: Zones, log: Log): Block | undefined {
  const use = setting(route, "cache");
  if (!use || use.args[0] === "off") return undefined;
  const buffering = setting(route, "buffering");
  if (buffering && !isOn(buffering)) {
    log.leaveOut(use.at, `This cache stores nothing, since \`${buffering.name}\` is off.`);
    return undefined;
  }
  const rules = route.scope
    .all(`${route.protocol}_cache_valid`)
    .map((line) => ({ ...cacheValidOf(line), at: line.at }));
  const valid = rules.find(({ statuses }) => statuses.includes(200) || statuses.includes("any"));
  if (valid?.ms === 0) {
    log.leaveOut(valid.at, "With a lifetime of 0, only what the response's own headers allow is cached.");
    return undefined;
  }
  for (const { statuses, at } of rules) {
    if (statuses.some((status) => status === "any" || status >= 500)) log.leaveOut(at, "Errors are never cached.");
  }
  const staleLines = route.scope.all(`${route.protocol}_cache_use_stale`);
  const stale = conditionsIn(staleLines, ["error", "timeout", "updating"]);
  const lock = switchOf(setting(route, "cache_lock"));
  const keys = {
    valid: valid
      ? noted(timeText(valid.ms), valid.at, "unless a response's headers say otherwise")
      : guessed("1m", "the lifetime that the responses' headers give", use.at),
    ...storeOf(use, zones, log),
    use_stale: stale.length > 0 ? noted(stale, staleLines[0].at) : undefined,
    background_update: stale.includes("updating") ? switchOf(setting(route, "cache_background_update")) : undefined,
    lock,
    lock_timeout: lock && timeOf(setting(route, "cache_lock_timeout")),
    lock_age: lock && timeOf(setting(route, "cache_lock_age")),
  };
  return new Block(keys, { from: use.at });
}

function storeOf(use: Directive, zones: Zones, log: Log): Keys {
  const path = zones.caches.get(use.args[0]);
  if (!path) return { inactive: guessed("10m", "`inactive=` of a cache path that is not in these files", use.at) };
  const { inactive, bytes, max_size } = cachePathOf(path);
  if (max_size !== undefined)
    log.leaveOut(path.at, "`max_size=`: responses have no size. Lower `max_entries` to match.");
  return {
    inactive: inactive === undefined ? undefined : noted(timeText(Math.max(1000, inactive)), path.at),
    max_entries: noted(Math.ceil(bytes * CACHE_KEYS_PER_BYTE) || 1, path.at, "the keys that `keys_zone` holds"),
  };
}

function timeoutsOf(route: Route): [connect: unknown, read: unknown] {
  const textOf = (name: string): unknown => timeOf(setting(route, name))?.value ?? timeText(TIMEOUT_DEFAULT_MS);
  return [textOf("connect_timeout"), textOf("read_timeout")];
}

/** A probe takes the timeouts of the location that it stands in, which need not be that of the requests, `main`. */
export function healthCheckIn(route: Route, directive: Directive, main: Route, log: Log): Block {
  const { at } = directive;
  const check = healthCheckOf(directive);
  if (check.match !== undefined) log.leaveOut(at, "`match=`: say what makes a probe fail in the service's `health`.");
  const [connect, read] = timeoutsOf(route);
  const hasOwn = timeoutsOf(main).join() !== [connect, read].join();
  if (hasOwn && connect !== read) {
    log.leaveOut(at, `This probe waits ${read} for a host that has vanished, where NGINX waits ${connect} to connect.`);
  }
  const given = (value: unknown): Leaf | undefined => (value === undefined ? undefined : noted(value, at));
  const keys = {
    interval: noted(positiveTimeText(check.interval ?? 5000), at),
    timeout: hasOwn ? noted(read, setting(route, "read_timeout")?.at ?? at) : undefined,
    fails: given(check.fails),
    passes: given(check.passes),
    jitter: given(check.jitter && timeText(check.jitter)),
    mandatory: given(check.mandatory),
  };
  return new Block(keys, { from: at });
}
