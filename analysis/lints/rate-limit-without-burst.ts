import { formatNumber, formatShare } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

const NOTABLE_SHARE = 0.01;

export function* rateLimitWithoutBurst({ scenario, demand }: Subject): Iterable<Warning> {
  if (Object.values(scenario.clients).every(({ arrivals }) => arrivals === "even")) return;
  for (const { name, service, at } of servicesOf(scenario)) {
    const { rate_limit: limit, count, cache } = service.proxy;
    if (limit?.burst !== 0 || limit.per !== "all" || count === "per_caller" || cache) continue;
    const perS = (demand.services.get(name)?.peak.perS ?? 0) / count;
    // Each request that passes shuts the gate for 1/rate, as in Erlang's loss formula for one server.
    const refused = perS / (perS + limit.rate);
    if (perS >= limit.rate || refused < NOTABLE_SHARE) continue;
    yield {
      path: [...at, "proxy", "rate_limit"],
      message:
        `Without a \`burst\`, a request is refused if it comes within ${formatNumber(1000 / limit.rate)}ms of the ` +
        `last. Of ${formatNumber(perS)}/s that arrive at random, about ${formatShare(refused)} are refused, though the ` +
        `limit is ${formatNumber(limit.rate)}/s. Add a \`burst\`, with \`nodelay: true\` if nothing should be held.`,
    };
  }
}
