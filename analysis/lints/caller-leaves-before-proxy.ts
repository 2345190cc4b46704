import { formatTime } from "../../sim/scenario/units.js";
import { callersTo, patienceMsOf, resentOn } from "./callers.js";
import type { Subject, Warning } from "./rule.js";
import { hasPassiveCheck, isSingleServer, servicesOf } from "./services.js";

export function* callerLeavesBeforeProxy({ scenario, callers }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const { timeout: timeoutMs, outlier, cache } = service.proxy;
    const waitsMs = callersTo(callers, name).map(patienceMsOf);
    const longestMs = Math.max(...waitsMs);
    // A request that could fill a cache runs on after its caller has left, and so does time out.
    if (timeoutMs === undefined || waitsMs.length === 0 || longestMs > timeoutMs || cache) continue;
    const idle = [
      hasPassiveCheck(service) ? "the passive check never locks it out" : "",
      outlier ? "outlier detection never ejects it" : "",
      resentOn(service.proxy).includes("timeout") ? "`next_upstream` never retries on another" : "",
    ].filter(Boolean);
    if (idle.length === 0 || isSingleServer(scenario, name)) continue;
    yield {
      path: [...at, "proxy", "timeout"],
      message:
        `Every caller of "${name}" gives up within ${formatTime(longestMs)}, before the proxy's ` +
        `${formatTime(timeoutMs)} timeout. A caller that leaves is no failure to the proxy, so when an instance hangs, ` +
        `${idle.join(" and ")}. Set the proxy's \`timeout\` below ${formatTime(longestMs)}, and below half of that ` +
        "to leave time for a second try.",
    };
  }
}
