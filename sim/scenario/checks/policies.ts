import type { Path } from "../problems.js";
import type { Service } from "../scenario.js";
import type { CacheConfig, CallPolicy } from "../schema/call-policy.js";
import type { RateLimitConfig } from "../schema/proxy.js";
import type { Report } from "./report.js";

export function checkCallPolicy({ retry, hedge, cache, breaker }: CallPolicy, at: Path, report: Report): void {
  if (retry && hedge)
    report([...at, "hedge"], "A call has `retry` or `hedge`, not both: a hedge already resends after a failure.");
  if (retry && retry.jitter !== "none" && retry.backoff === 0) {
    report([...at, "retry", "jitter"], "Jitter spreads the wait between tries, and there is none. Add a `backoff`.");
  }
  if (breaker?.type === "rate" && breaker.threshold * breaker.slow_threshold === 0) {
    report([...at, "breaker"], "A threshold of 0 would open the breaker on perfect traffic.");
  }
  if (cache) checkCache(cache, [...at, "cache"], report);
}

function checkCache(cache: CacheConfig, at: Path, report: Report): void {
  if (cache.background_update && !cache.use_stale.includes("updating")) {
    report(
      [...at, "background_update"],
      "A background update serves the expired entry meanwhile. Add `updating` to `use_stale`.",
    );
  }
}

export function checkRateLimit(limit: RateLimitConfig | undefined, at: Path, report: Report): void {
  if (!limit) return;
  if (limit.rate < 0.001) report([...at, "rate"], "A rate limit must let something through: at least 0.001/s.");
  if (limit.nodelay && limit.delay > 0) report([...at, "delay"], "Use `delay` or `nodelay`, not both.");
}

export function checkProxy({ proxy, groups }: Service, serviceAt: Path, report: Report): void {
  const at = [...serviceAt, "proxy"];
  const { balance, cache } = proxy;
  checkRateLimit(proxy.rate_limit, [...at, "rate_limit"], report);
  if (cache) {
    checkCache(cache, [...at, "cache"], report);
    for (const key of ["valid", "inactive"] as const) {
      if (cache[key] % 1000 !== 0)
        report([...at, "cache", key], "A proxy's cache keeps time in whole seconds, as NGINX's does.");
    }
    const stray = cache.use_stale.find(
      (word) => typeof word === "string" && !["error", "timeout", "updating"].includes(word),
    );
    if (stray)
      report(
        [...at, "cache", "use_stale"],
        `A proxy does not see "${stray}". Use error, timeout, updating or a status.`,
      );
  }
  if (proxy.outlier && (proxy.outlier.max_ejection_time ?? Infinity) < proxy.outlier.base_ejection_time) {
    report([...at, "outlier", "max_ejection_time"], "This cannot be below `base_ejection_time`, here or in Envoy.");
  }
  if (proxy.inflight && balance !== "least_time")
    report([...at, "inflight"], "`inflight` needs `balance: least_time`.");
  if (proxy.consistent && balance !== "hash") report([...at, "consistent"], "`consistent` needs `balance: hash`.");
  if (groups.every((group) => group.backup))
    report([...serviceAt, "instances"], "Every group is a backup. One must be primary.");
}
