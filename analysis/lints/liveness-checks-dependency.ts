import { flatten } from "../../sim/scenario/graph.js";
import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

export function* livenessChecksDependency({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const probe = service.kubernetes?.liveness;
    const placed = flatten(service.health?.steps, [...at, "health", "steps"]).find(
      ({ step }) => step.call !== undefined && step.fallback === undefined,
    );
    if (!probe || !placed) continue;
    yield {
      path: placed.path,
      message:
        `The liveness probe of "${name}" calls "${placed.step.call}". If that fails or is slow for about ` +
        `${formatTime(probe.fails * probe.period)}, every pod is restarted at once, which mends nothing and lengthens ` +
        "the outage. Take the call out of `health.steps`, or keep only `readiness`.",
    };
  }
}
