import { formatTime } from "../../sim/scenario/units.js";
import { patienceKeyOf, patienceMsOf } from "./callers.js";
import type { Subject, Warning } from "./rule.js";
import { workMsOf } from "./services.js";

export function* timeoutShorterThanWork({ scenario, callers, demand }: Subject): Iterable<Warning> {
  for (const caller of callers) {
    if (!caller.target) continue;
    const { name } = caller.target;
    const workMs = workMsOf(demand, caller.target);
    const limits = [
      { limitMs: patienceMsOf(caller), path: [...caller.path, patienceKeyOf(caller)] },
      { limitMs: scenario.services[name].proxy.timeout ?? Infinity, path: ["services", name, "proxy", "timeout"] },
    ];
    for (const { limitMs, path } of limits.filter((limit) => limit.limitMs < workMs)) {
      yield {
        path,
        message:
          `This allows ${formatTime(limitMs)}, and "${name}" takes ${formatTime(workMs)} on average even when idle, so ` +
          "requests time out with nothing wrong. Raise it above the slow end of that time, or check the units.",
      };
    }
  }
}
