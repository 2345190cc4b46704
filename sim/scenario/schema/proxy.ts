import * as z from "zod";
import { parseNumber, parseShare } from "../units.js";
import { cache } from "./call-policy.js";
import {
  bounded,
  choice,
  conditions,
  field,
  flag,
  name,
  oneOrList,
  period,
  positiveTime,
  rate,
  readTimeMs,
  readWhole,
  section,
  share,
  status,
  TIME,
  time,
  whole,
} from "./fields.js";
import { target } from "./references.js";

export const rateLimit = section({
  rate: rate.describe("The steady rate let through"),
  burst: whole(0).prefault(0).describe("Requests above the rate that are held, not refused"),
  delay: whole(0).prefault(0).describe("How many of the burst pass without being held"),
  nodelay: flag.prefault(false).describe("All of the burst passes at once"),
  per: choice("all", "key").prefault("all").describe("One bucket, or one for each key"),
  status: status.prefault(503).describe("Status of a refusal"),
});
export type RateLimitConfig = z.output<typeof rateLimit>;

const wholeSeconds = (value: unknown): number => (readTimeMs(value) % 1000 === 0 ? readTimeMs(value) : -1);

/** Keys that a proxy sets for all instances and a group may set for its own. */
export const peerKeys = {
  max_conns: whole(0).optional().describe("Most open requests from one proxy to one instance; 0 is no cap"),
  max_fails: whole(0).optional().describe("Passive check: failures that lock an instance out; 0 is off"),
  fail_timeout: field(bounded(wholeSeconds, 0, Infinity, "whole seconds, as in NGINX"), TIME)
    .optional()
    .describe("Passive check: how long failures are remembered and a lockout lasts (10s)"),
};

/** Envoy writes 10 for ten per cent; `10%` reads the same. The result is 0 to 100. */
const percent = field(
  bounded(
    (value) =>
      String(value).includes("%") ? Math.round(parseShare(value) * 1e6) / 1e4 : readWhole(0, 100)(parseNumber(value)),
    0,
    100,
    "at most 100%",
  ),
  { type: ["integer", "string"], title: "percent" },
);

const outlier = section({
  interval: period.prefault("10s").describe("Time between sweeps"),
  base_ejection_time: positiveTime.prefault("30s").describe("Multiplied by the number of recent ejections"),
  max_ejection_time: positiveTime.optional().describe("By default the greater of 300s and the base"),
  max_ejection_time_jitter: time.prefault(0).describe("Random extra time out"),
  max_ejection_percent: percent.prefault(10).describe("Most instances ejected at once"),
  always_eject_one_host: flag.prefault(false).describe("Eject one even if that passes the cap"),
  consecutive_5xx: whole(0).prefault(5).describe("Errors in a row that eject"),
  enforcing_consecutive_5xx: percent.prefault(100).describe("Chance that they do"),
  consecutive_gateway_failure: whole(0).prefault(5).describe("The same for 502, 503 and 504"),
  enforcing_consecutive_gateway_failure: percent.prefault(0).describe("Chance that they do"),
  success_rate_minimum_hosts: whole(0).prefault(5).describe("Instances needed to compare success rates"),
  success_rate_request_volume: whole(0).prefault(100).describe("Requests in an interval needed to be compared"),
  success_rate_stdev_factor: whole(0).prefault(1900).describe("Thousandths of a standard deviation below the mean"),
  enforcing_success_rate: percent.prefault(100).describe("Chance that a low success rate ejects"),
  failure_percentage_threshold: percent.prefault(85).describe("Failure share that ejects"),
  failure_percentage_minimum_hosts: whole(0).prefault(5).describe("Instances needed for that test"),
  failure_percentage_request_volume: whole(0).prefault(50).describe("Requests in an interval needed for it"),
  enforcing_failure_percentage: percent.prefault(0).describe("Chance that it ejects"),
});
export type OutlierConfig = z.output<typeof outlier>;

const nextUpstream = section({
  on: conditions(["error", "timeout", "non_idempotent"])
    .prefault(["error", "timeout"])
    .describe("`error` is a refusal or a reset"),
  tries: whole(0).prefault(0).describe("Most attempts in all; 0 is one for each instance"),
  within: time.prefault(0).describe("No new attempt after this long; 0 is no limit"),
});
export type NextUpstreamConfig = z.output<typeof nextUpstream>;

const healthCheck = section({
  interval: period.prefault("5s").describe("From the end of one probe to the start of the next"),
  timeout: positiveTime.optional().describe("By default the proxy's timeouts, else `interval`"),
  fails: whole(1).prefault(1).describe("Bad probes in a row that take an instance out"),
  passes: whole(1).prefault(1).describe("Good probes in a row that bring it back"),
  jitter: time.prefault(0).describe("Random extra wait before each probe"),
  mandatory: flag.prefault(false).describe("A new instance gets no traffic until it passes"),
});
export type HealthCheckConfig = z.output<typeof healthCheck>;

const written = section({
  preset: choice("nginx").optional().describe("Turns on NGINX's defaults: passive checks, next upstream, 60s timeouts"),
  count: field((value) => (value === "per_caller" ? value : readWhole(1, 10_000)(value)), {
    anyOf: [{ type: "integer", title: "integer" }, { enum: ["per_caller"] }],
  })
    .prefault(1)
    .describe(
      "Independent proxies, each with its own view and limits; `per_caller` is a sidecar for each calling process",
    ),
  balance: z
    .union([
      choice("round_robin", "least_conn", "least_time", "random", "random_two", "hash"),
      section({
        custom: name.describe("A balancer supplied through the library"),
        options: z.record(z.string(), z.unknown()).prefault({}).describe("Passed to it as written"),
      }),
    ])
    .prefault("round_robin")
    .describe("How an instance is chosen"),
  inflight: flag.prefault(false).describe("`least_time` also counts requests that are still open"),
  consistent: flag.prefault(false).describe("`hash` uses a ring, so few keys move when instances change"),
  prefer_zone: flag.prefault(false).describe("Stay in the caller's zone while it has a usable instance"),
  connect_timeout: positiveTime.optional().describe("For an attempt on an instance that cannot be reached"),
  timeout: positiveTime.optional().describe("For one attempt; also for connecting, unless that has its own"),
  next_upstream: z
    .union([z.literal(false), nextUpstream])
    .optional()
    .describe("Tries another instance after a failure"),
  ...peerKeys,
  health_check: healthCheck.optional().describe("Active probes"),
  slow_start: time.prefault(0).describe("Time over which a returning instance's weight climbs"),
  outlier: outlier.optional().describe("Envoy's outlier ejection"),
  panic_below: share.prefault(0).describe("With a smaller healthy share than this, all instances are used"),
  queue: section({
    limit: whole(1).describe("Most requests waiting"),
    timeout: positiveTime.prefault("60s").describe("Longest wait"),
  })
    .optional()
    .describe("Where requests wait when no instance can be chosen"),
  rate_limit: rateLimit.optional().describe("NGINX's `limit_req`"),
  cache: cache.optional().describe("NGINX's `proxy_cache`. Its clients need `keys`"),
  fallback: section({
    on: oneOrList(status).prefault([502, 503, 504]).describe("Statuses to catch"),
    call: target.optional().describe("What to call instead; without it the proxy serves a page of its own"),
    intercept_errors: flag.prefault(false).describe("Also catch statuses that an instance sent"),
  })
    .optional()
    .describe("NGINX's `error_page`; the answer counts as degraded"),
});

/** What `preset: nginx` stands for, as a scenario would write it. */
export const NGINX_PRESET = {
  connect_timeout: "60s",
  timeout: "60s",
  next_upstream: {},
  max_fails: 1,
  fail_timeout: "10s",
};

export const proxy = written.transform((config) => {
  if (config.preset === undefined) return config;
  const { connect_timeout, timeout, next_upstream, max_fails, fail_timeout } = written.parse(NGINX_PRESET);
  return { connect_timeout, timeout, next_upstream, max_fails, fail_timeout, ...config };
});
export type ProxyConfig = z.output<typeof written>;
