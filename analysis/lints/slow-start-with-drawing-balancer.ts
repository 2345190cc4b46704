import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

export function* slowStartWithDrawingBalancer({ scenario }: Subject): Iterable<Warning> {
  for (const { service, at } of servicesOf(scenario)) {
    const { balance, slow_start } = service.proxy;
    if (slow_start === 0 || !(balance === "hash" || balance === "random" || balance === "random_two")) continue;
    yield {
      path: [...at, "proxy", "slow_start"],
      message:
        `NGINX does not allow slow start with \`balance: ${balance}\`. Here a returning instance is drawn less often ` +
        "while it ramps up, so the result is for another proxy. For NGINX, use `round_robin`, `least_conn` or `least_time`.",
    };
  }
}
