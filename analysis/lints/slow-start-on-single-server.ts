import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";
import { isSingleServer, servicesOf } from "./services.js";

export function* slowStartOnSingleServer({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    if (service.proxy.slow_start === 0 || !isSingleServer(scenario, name)) continue;
    yield {
      path: [...at, "proxy", "slow_start"],
      message:
        `Slow start only shifts shares between servers, and "${name}" is a single server. It gets 100% of the traffic ` +
        `the moment it is back, not over ${formatTime(service.proxy.slow_start)}. Add an instance, or protect it ` +
        "with `max_conns` or a `rate_limit`.",
    };
  }
}
