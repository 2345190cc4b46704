import { poolsOf } from "../capacity/connections.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

export function* connectionLimitWithoutPools({ scenario }: Subject): Iterable<Warning> {
  const pooled = new Set(poolsOf(scenario).map(({ to }) => to));
  for (const { name, service, at } of servicesOf(scenario)) {
    if (service.max_connections === undefined || pooled.has(name)) continue;
    yield {
      path: [...at, "max_connections"],
      message:
        `\`max_connections\` counts the connections of pools, and no pool connects to "${name}", so it limits nothing. ` +
        "Give its callers `pools`, or limit requests in progress with `workers` or `proxy.max_conns`.",
    };
  }
}
