import type { Backend, Experiment, Fault } from "./experiment.js";

/** The real side spaces requests evenly, never retries, has no limit on workers and plays neither `pause` nor probes. */
export interface Case extends Omit<Experiment, "arrivals" | "clientMaxAttempts"> {
  name: string;
  about: string;
  /** Directives, by the block that they go in. `<a>` stands for the address of backend a. */
  nginx: { http?: string; upstream: string; server?: string; location?: string };
}

/** What `error_page` falls back on. */
export const SPARE: Backend = { name: "spare", serviceMs: 70 };

const CACHE_ZONE = "proxy_cache_path cache keys_zone=pages:1m;";
const TO_SPARE = { http: "upstream spare { server <spare>; }", server: "location @spare { proxy_pass http://spare; }" };
const THREE = "server <a>; server <b>; server <c>;";

function steady(rate: number, seconds: number = 10): Experiment["load"] {
  return [{ rate, seconds }];
}

function backend(name: string, serviceMs: number, ...faults: [Fault["mode"], number, number][]): Backend {
  return { name, serviceMs, faults: faults.map(([mode, from, to]) => ({ mode, from, to })) };
}

// Where a pick depends on what is still open, requests are far apart, so that a late timer does not change it.
const BALANCING: Case[] = [
  {
    name: "weights",
    about: "weights 5, 2 and 1, and the heaviest refuses for a while",
    load: steady(50),
    backends: [backend("a", 40, ["refuse", 2, 4]), backend("b", 60), backend("c", 90)],
    nginx: { upstream: "server <a> weight=5 max_fails=2 fail_timeout=2s; server <b> weight=2; server <c>;" },
  },
  {
    name: "least-conn",
    about: "weighted least_conn over backends of different speeds",
    load: steady(12),
    backends: [backend("a", 280), backend("b", 1280), backend("c", 610)],
    nginx: { upstream: "least_conn; server <a>; server <b> weight=3; server <c>;" },
  },
  {
    name: "hash",
    about: "one key, which moves to another backend while its own is out",
    load: steady(50),
    keys: 1,
    backends: [backend("a", 40), backend("b", 60, ["refuse", 2, 5]), backend("c", 90)],
    nginx: { upstream: "hash $arg_key; server <a>; server <b> fail_timeout=1s; server <c>;" },
  },
  {
    name: "random-two",
    about: "the less busy of two random backends, one of which is slow",
    load: steady(12),
    backends: [backend("a", 280), backend("b", 1450)],
    nginx: { upstream: "random two; server <a>; server <b>;" },
  },
  {
    name: "backup",
    about: "both primaries refuse, one after the other",
    load: steady(50),
    backends: [backend("a", 40, ["refuse", 1, 6]), backend("b", 40, ["refuse", 3, 7]), backend("backup", 120)],
    nginx: { upstream: "server <a> fail_timeout=1s; server <b> fail_timeout=1s; server <backup> backup;" },
  },
  {
    name: "max-conns",
    about: "more load than max_conns lets through",
    load: steady(10),
    backends: [backend("a", 530), backend("b", 930)],
    nginx: { upstream: "server <a> max_conns=2; server <b> max_conns=3;" },
  },
];

const FAILURES: Case[] = [
  {
    name: "passive-hang",
    about: "a backend hangs; attempts time out, are retried and lock it out",
    load: steady(50),
    backends: [backend("a", 40), backend("b", 40, ["hang", 1, 6])],
    nginx: {
      upstream: "server <a> max_fails=4 fail_timeout=1s; server <b> max_fails=4 fail_timeout=1s;",
      location: "proxy_read_timeout 450ms;",
    },
  },
  {
    name: "impatient-client",
    about: "clients leave before the proxy's timeout, so a hung backend is never locked out",
    load: steady(50),
    clientTimeoutMs: 400,
    backends: [backend("a", 40), backend("b", 40, ["hang", 2, 7]), backend("c", 40)],
    nginx: { upstream: THREE, location: "proxy_read_timeout 1s;" },
  },
  {
    name: "retry-status",
    about: "two of three answer 503, with two tries and no lockouts",
    load: steady(40),
    backends: [backend("a", 30, ["503", 2, 8]), backend("b", 30, ["503", 4, 9]), backend("c", 30)],
    nginx: {
      upstream: THREE.replaceAll(";", " max_fails=0;"),
      location: "proxy_next_upstream error http_503; proxy_next_upstream_tries 2;",
    },
  },
  {
    name: "no-live-upstreams",
    about: "a short burst of 500s locks every backend out",
    load: steady(50),
    backends: [backend("a", 30, ["500", 3, 3.5]), backend("b", 30, ["500", 3, 3.5])],
    nginx: {
      upstream: "server <a> fail_timeout=3s; server <b> fail_timeout=3s;",
      location: "proxy_next_upstream http_500;",
    },
  },
  {
    name: "retry-deadline",
    about: "all three hang, and no third attempt starts after proxy_next_upstream_timeout",
    load: steady(40),
    backends: [backend("a", 30, ["hang", 1, 7]), backend("b", 30, ["hang", 2, 8]), backend("c", 30, ["hang", 5, 9])],
    nginx: {
      upstream: THREE.replaceAll(";", " max_fails=0;"),
      location: "proxy_read_timeout 260ms; proxy_next_upstream_timeout 400ms;",
    },
  },
  {
    name: "single-server",
    about: "a server on its own is neither locked out nor tried twice",
    load: steady(50),
    backends: [backend("a", 30, ["refuse", 2, 3], ["hang", 5, 6])],
    nginx: {
      upstream: "server <a> max_fails=1 fail_timeout=5s;",
      location: "proxy_read_timeout 250ms; proxy_next_upstream_tries 3;",
    },
  },
  {
    name: "post",
    about: "a POST is sent again after a refusal, but not after a 503 or a timeout",
    load: steady(50),
    post: true,
    backends: [backend("a", 30, ["503", 1, 3], ["hang", 4, 6]), backend("b", 30, ["refuse", 7, 9])],
    nginx: {
      upstream: "server <a> max_fails=0; server <b> max_fails=0;",
      location: "proxy_next_upstream error timeout http_503; proxy_read_timeout 300ms;",
    },
  },
];

const RATE_LIMITS: Case[] = [
  {
    name: "limit-delay",
    about: "30r/s with burst=20 delay=8, through a spike",
    load: [...steady(20, 2), ...steady(70, 5), ...steady(20, 3)],
    backends: [backend("a", 40)],
    nginx: {
      http: "limit_req_zone $server_port zone=all:1m rate=30r/s;",
      upstream: "server <a>;",
      location: "limit_req zone=all burst=20 delay=8;",
    },
  },
  {
    name: "limit-impatient",
    about: "a burst holds requests until their clients have left, and they are not refunded",
    load: [...steady(45, 6), ...steady(10, 4)],
    clientTimeoutMs: 900,
    backends: [backend("a", 40)],
    nginx: {
      http: "limit_req_zone $server_port zone=all:1m rate=25r/s;",
      upstream: "server <a>;",
      location: "limit_req zone=all burst=40;",
    },
  },
  {
    name: "limit-per-key",
    about: "150r/m with burst=4 nodelay, for each of six keys",
    load: steady(50),
    keys: 6,
    backends: [backend("a", 40)],
    nginx: {
      http: "limit_req_zone $arg_key zone=keys:1m rate=150r/m;",
      upstream: "server <a>;",
      location: "limit_req zone=keys burst=4 nodelay;",
    },
  },
];

const CACHES: Case[] = [
  {
    name: "cache-stale",
    about: "stale answers cover a refusal and a hang, but not a 500",
    load: steady(50),
    keys: 4,
    backends: [backend("a", 60, ["refuse", 1, 4], ["hang", 4, 6], ["500", 6, 7.5])],
    nginx: {
      http: CACHE_ZONE,
      upstream: "server <a>;",
      location: `proxy_cache pages; proxy_cache_valid 1s; proxy_cache_use_stale error timeout;
      proxy_read_timeout 250ms;`,
    },
  },
  {
    name: "cache-lock",
    about: "the lock covers the first miss, and not the expiries after it",
    load: steady(50),
    keys: 1,
    backends: [backend("a", 650)],
    nginx: {
      http: CACHE_ZONE,
      upstream: "server <a>;",
      location: "proxy_cache pages; proxy_cache_valid 3s; proxy_cache_lock on;",
    },
  },
  {
    name: "cache-inactive",
    about: "an entry that nobody asked for within `inactive` is gone when the outage comes",
    load: [...steady(20, 1), ...steady(0, 12), ...steady(20, 5)],
    keys: 1,
    backends: [backend("a", 60, ["refuse", 5, 15])],
    nginx: {
      http: "proxy_cache_path cache keys_zone=pages:1m inactive=10s;",
      upstream: "server <a>;",
      location: "proxy_cache pages; proxy_cache_valid 30s; proxy_cache_use_stale error;",
    },
  },
  {
    name: "cache-impatient",
    about: "a miss whose client has left is not stored, so the cache never fills",
    load: steady(40),
    keys: 1,
    clientTimeoutMs: 300,
    backends: [backend("a", 740)],
    nginx: { http: CACHE_ZONE, upstream: "server <a>;", location: "proxy_cache pages; proxy_cache_valid 2s;" },
  },
  {
    name: "cache-lock-impatient",
    about: "waiters for the lock outlive their clients, and go upstream one by one",
    load: [...steady(17, 2), ...steady(0, 8)],
    keys: 1,
    clientTimeoutMs: 190,
    backends: [backend("a", 530)],
    nginx: {
      http: CACHE_ZONE,
      upstream: "server <a>;",
      location: "proxy_cache pages; proxy_cache_valid 30s; proxy_cache_lock on;",
    },
  },
  {
    name: "cache-background",
    about: "expired entries are served while they are refreshed",
    load: steady(50),
    keys: 2,
    backends: [backend("a", 400)],
    nginx: {
      http: CACHE_ZONE,
      upstream: "server <a>;",
      location: `proxy_cache pages; proxy_cache_valid 1s; proxy_cache_use_stale updating;
      proxy_cache_background_update on;`,
    },
  },
];

const ERROR_PAGES: Case[] = [false, true].map((intercepts) => ({
  name: intercepts ? "error-page-intercept" : "error-page",
  about: `error_page 502 503 catches a refusal, ${intercepts ? "and now also" : "but not"} the backend's own 503`,
  load: steady(50),
  backends: [backend("a", 30, ["refuse", 1, 3], ["503", 4, 7], ["hang", 8, 9])],
  nginx: {
    upstream: "server <a>;",
    location: `error_page 502 503 = @spare; proxy_read_timeout 200ms;
      proxy_intercept_errors ${intercepts ? "on" : "off"};`,
    ...TO_SPARE,
  },
}));

const MIXED: Case[] = [
  {
    name: "mixed-upstream",
    about: "weights, backup, max_conns, passive checks, timeouts and retries",
    load: steady(50),
    backends: [backend("a", 50, ["hang", 2, 5]), backend("b", 110, ["502", 4, 7]), backend("backup", 80)],
    nginx: {
      http: "proxy_read_timeout 350ms; proxy_next_upstream error timeout http_502;",
      upstream: `server <a> weight=3 max_fails=2 fail_timeout=1s;
    server <b> max_conns=3 max_fails=0;
    server <spare> down;
    server <backup> backup;`,
      location: "proxy_next_upstream_tries 2;",
    },
  },
  {
    name: "mixed-limit-error-page",
    about: "error_page sends what the rate limit refuses to the spare",
    load: steady(50),
    backends: [backend("a", 40)],
    nginx: {
      http: `${TO_SPARE.http} limit_req_zone $server_port zone=all:1m rate=30r/s;`,
      upstream: "server <a>;",
      server: TO_SPARE.server,
      location: "limit_req zone=all burst=10 nodelay; limit_req_status 429; error_page 429 = @spare;",
    },
  },
  {
    name: "mixed-limit-cache",
    about: "a rate limit in front of a cache that serves stale on 503",
    load: [...steady(30, 4), ...steady(70, 3), ...steady(30, 3)],
    keys: 3,
    backends: [backend("a", 80, ["503", 2, 8])],
    nginx: {
      http: `${CACHE_ZONE} limit_req_zone $server_port zone=all:1m rate=40r/s;`,
      upstream: "server <a>;",
      server: "limit_req zone=all burst=12; proxy_cache_use_stale http_503;",
      location: "proxy_cache pages; proxy_cache_valid 200 1s;",
    },
  },
];

export const CASES: Case[] = [...BALANCING, ...FAILURES, ...RATE_LIMITS, ...CACHES, ...ERROR_PAGES, ...MIXED];
