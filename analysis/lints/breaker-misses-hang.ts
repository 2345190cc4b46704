import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";

export function* breakerMissesHang({ scenario, callers }: Subject): Iterable<Warning> {
  for (const { label, path, policy, target } of callers) {
    const { breaker, deadline, timeout = Infinity } = policy;
    const proxyTimeoutMs = (target && scenario.services[target.name].proxy.timeout) ?? Infinity;
    if (!breaker || deadline === undefined || Math.min(timeout, proxyTimeoutMs) < deadline) continue;
    yield {
      path: [...path, "deadline"],
      message:
        `An attempt that the ${formatTime(deadline)} \`deadline\` of ${label} cuts short is no failure to the breaker, ` +
        `so a hang never opens it. Set a \`timeout\` below ${formatTime(deadline)}.`,
    };
  }
}
