import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

export function* inactiveShorterThanValid({ scenario, callers }: Subject): Iterable<Warning> {
  const owners = [
    ...servicesOf(scenario).map(({ service, at }) => ({ cache: service.proxy.cache, path: [...at, "proxy"] })),
    ...callers.map(({ policy, path }) => ({ cache: policy.cache, path })),
  ];
  for (const { cache, path } of owners) {
    if (!cache || cache.inactive >= cache.valid) continue;
    const [inactive, valid] = [formatTime(cache.inactive), formatTime(cache.valid)];
    const stale = cache.use_stale.length > 0 ? ", and in an outage there is no stale copy of the others to serve" : "";
    yield {
      path: [...path, "cache", "inactive"],
      message:
        `\`inactive\` deletes an entry that nobody has asked for in ${inactive}, though it is \`valid\` for ${valid}. ` +
        `Only keys that are asked for more often than that stay cached${stale}. Raise \`inactive\` to at least ` +
        `${valid}${stale && ", and better to the longest outage that stale copies should cover"}.`,
    };
  }
}
