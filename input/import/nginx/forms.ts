import { ValueError } from "../../../sim/scenario/units.js";
import { addressOf, passTargetOf } from "./address.js";
import {
  anyText,
  firstOf,
  flag,
  invalid,
  offset,
  oneOf,
  parametersOf,
  type Reader,
  secondsMs,
  size,
  timeMs,
  wholeNumber,
} from "./arguments.js";
import type { Directive } from "./parse.js";

// The directives whose arguments have a form of their own. Each function throws `ValueError` where NGINX objects.

export const PROTOCOLS = ["proxy", "fastcgi", "uwsgi", "scgi", "grpc", "memcached"];

const SERVER = {
  weight: wholeNumber(1),
  max_conns: wholeNumber(0),
  max_fails: wholeNumber(0),
  fail_timeout: secondsMs,
  slow_start: timeMs,
  backup: true,
  down: true,
  drain: true,
  resolve: true,
  service: anyText,
  route: anyText,
  sid: anyText,
} as const;

export function serverOf(directive: Directive) {
  return { ...addressOf(directive.args[0]), ...parametersOf(directive, 1, SERVER), at: directive.at };
}
export type ServerLine = ReturnType<typeof serverOf>;

export function queueOf(directive: Directive): { limit: number; timeout?: number } {
  return { limit: firstOf(directive, wholeNumber(1)), ...parametersOf(directive, 1, { timeout: timeMs }) };
}

export function healthCheckOf(directive: Directive) {
  return parametersOf(directive, 0, {
    interval: timeMs,
    jitter: timeMs,
    fails: wholeNumber(1),
    passes: wholeNumber(1),
    mandatory: true,
    persistent: true,
    uri: anyText,
    match: anyText,
    port: wholeNumber(1, 65_535),
    keepalive_time: timeMs,
    type: anyText,
    grpc_service: anyText,
    grpc_status: anyText,
  });
}

const memoryZone: Reader<{ name: string; bytes: number }> = (text, what) => {
  const [name, bytes] = text.split(":");
  if (!name || !bytes) invalid(text, `${what} needs NAME:SIZE.`);
  return { name, bytes: size(bytes, what) };
};

const requestRate: Reader<string> = (text, what) => {
  const [, count, unit = "s"] = /^0*([1-9]\d*)(?:r\/([sm]))?$/.exec(text) ?? [];
  return count ? `${count}/${unit}` : invalid(text, `${what} needs a whole number of r/s or r/m.`);
};

function required<T>(value: T | undefined, { name }: Directive, parameter: string): T {
  if (value === undefined) throw new ValueError(`\`${name}\` needs \`${parameter}=\`.`);
  return value;
}

export function limitZoneOf(directive: Directive): { name: string; key: string; rate: string } {
  const { zone, rate } = parametersOf(directive, 1, { zone: memoryZone, rate: requestRate, sync: true });
  return { name: required(zone, directive, "zone").name, key: directive.args[0], rate: rate ?? "1/s" };
}

export function limitOf(directive: Directive): { zone: string; burst?: number; delay?: number; nodelay?: true } {
  const limit = parametersOf(directive, 0, {
    zone: anyText,
    burst: wholeNumber(1),
    delay: wholeNumber(1),
    nodelay: true,
  });
  return { ...limit, zone: required(limit.zone, directive, "zone") };
}

const CACHE_UPKEEP = ["manager", "loader", "purger"].flatMap((job) => [
  [`${job}_files`, wholeNumber(0)],
  [`${job}_sleep`, timeMs],
  [`${job}_threshold`, timeMs],
]);

export function cachePathOf(directive: Directive): {
  name: string;
  bytes: number;
  inactive?: number;
  max_size?: number;
} {
  const { keys_zone, inactive, max_size } = parametersOf(directive, 1, {
    keys_zone: memoryZone,
    inactive: secondsMs,
    max_size: offset,
    min_free: offset,
    levels: anyText,
    use_temp_path: flag,
    purger: flag,
    ...(Object.fromEntries(CACHE_UPKEEP) as object),
  });
  return { ...required(keys_zone, directive, "keys_zone"), inactive, max_size };
}

export function cacheValidOf({ name, args }: Directive): { statuses: (number | "any")[]; ms: number } {
  const status = wholeNumber(100, 599);
  const statuses = args.slice(0, -1).map((text) => (text === "any" ? text : status(text, `A status of \`${name}\``)));
  return { statuses: args.length > 1 ? statuses : [200, 301, 302], ms: secondsMs(args.at(-1) ?? "", `\`${name}\``) };
}

const condition = oneOf(
  ...["error", "timeout", "invalid_header", "invalid_response", "not_found", "denied", "non_idempotent", "updating"],
  ...[500, 502, 503, 504, 403, 404, 429].map((status) => `http_${status}`),
  "off",
);

export function conditionsOf({ name, args }: Directive): string[] {
  return args.map((text) => condition(text, `\`${name}\``));
}

export interface ErrorPage {
  statuses: number[];
  /** What the client is told: the error's status, the target's, or this one. */
  answer: "error" | "target" | number;
  target: string;
}

export function errorPageOf({ args }: Directive): ErrorPage {
  const equals = args[args.length - 2].startsWith("=") ? args[args.length - 2] : undefined;
  const status = wholeNumber(300, 599);
  const statuses = args.slice(0, equals ? -2 : -1).map((text) => status(text, "A status of `error_page`"));
  if (statuses.length === 0 || statuses.includes(499)) throw new ValueError("`error_page` needs statuses, not 499.");
  const answer = equals ? wholeNumber(0)(equals.slice(1) || "0", "The `=` of `error_page`") || "target" : "error";
  return { statuses, answer, target: args[args.length - 1] };
}

/** The modifier is `=`, `^~`, `~`, `~*`, `@` or nothing. */
export function locationOf({ args }: Directive): { modifier: string; path: string } {
  if (args.length === 2)
    return { modifier: oneOf("=", "^~", "~", "~*")(args[0], "A location's modifier"), path: args[1] };
  const modifier = /^(=|~\*|~|@)?/.exec(args[0])?.[0] ?? "";
  return { modifier, path: args[0].slice(modifier === "@" ? 0 : modifier.length) };
}

function checkPass({ name, args }: Directive): void {
  const { address } = passTargetOf(name, args[0]);
  if (!args[0].includes("$")) addressOf(address);
}

/** Its usual fault is a missing ";", which makes parameters of the next directive. */
function checkListen(directive: Directive): void {
  const words = "default_server default bind deferred reuseport ssl http2 http3 spdy quic proxy_protocol multipath";
  const keys = "setfib fastopen backlog rcvbuf sndbuf accept_filter ipv6only so_keepalive";
  const known = [...words.split(" ").map((word) => [word, true]), ...keys.split(" ").map((key) => [key, anyText])];
  parametersOf(directive, 1, Object.fromEntries(known));
}

function checkReturn({ args }: Directive): void {
  if (args.length > 1 || !/^(?:https?:\/\/|\$scheme)/.test(args[0]))
    wholeNumber(0, 999)(args[0], "The status of `return`");
}

/** By name, with `*` for the protocol. */
export const FORMS = new Map<string, (directive: Directive) => unknown>([
  ["server", (directive) => directive.block ?? serverOf(directive)],
  ["location", locationOf],
  ["listen", checkListen],
  ["return", checkReturn],
  ["keepalive", (directive) => [firstOf(directive, wholeNumber(0)), parametersOf(directive, 1, { local: true })]],
  ["keepalive_timeout", ({ args }) => args.map((text) => timeMs(text, "`keepalive_timeout`"))],
  ["queue", queueOf],
  ["health_check", healthCheckOf],
  ["hash", (directive) => parametersOf(directive, 1, { consistent: true })],
  ["random", (directive) => parametersOf(directive, 0, { two: true, least_conn: true, least_time: anyText })],
  ["least_time", (directive) => parametersOf(directive, 0, { header: true, last_byte: true, inflight: true })],
  ["zone", ({ args }) => args.length > 1 && size(args[1], "`zone`")],
  ["worker_processes", (directive) => directive.args[0] === "auto" || firstOf(directive, wholeNumber(0))],
  ["limit_req_zone", limitZoneOf],
  ["limit_req", limitOf],
  ["limit_req_status", (directive) => firstOf(directive, wholeNumber(400, 599))],
  ["error_page", errorPageOf],
  ["*_pass", checkPass],
  ["*_next_upstream", conditionsOf],
  ["*_cache_use_stale", conditionsOf],
  ["*_cache_path", cachePathOf],
  ["*_cache_valid", cacheValidOf],
]);

const PROTOCOL_PREFIX = new RegExp(`^(${PROTOCOLS.join("|")})_`);

/** `proxy_pass` and `fastcgi_pass` are both `*_pass`. */
export function familyOf(name: string): string {
  return name.replace(PROTOCOL_PREFIX, "*_");
}
