import type { Subject, Warning } from "./rule.js";
import { hasPassiveCheck, isSingleServer, servicesOf } from "./services.js";

export function* passiveCheckOnSingleServer({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    if (!hasPassiveCheck(service) || !isSingleServer(scenario, name)) continue;
    yield {
      path: [...at, "proxy", "max_fails"],
      message:
        `NGINX ignores \`max_fails\` and \`fail_timeout\` for a single server, so the passive check never locks "${name}" ` +
        "out: while it fails, 100% of requests still go to it. Add an instance or a `backup`, or give its callers " +
        "a `breaker` and set `max_fails: 0`.",
    };
  }
}
