import type { Subject, Warning } from "./rule.js";
import { faultsOn, isProbed, servicesOf } from "./services.js";

const REMEDY = "Add `proxy.health_check` or `kubernetes.readiness`.";

export function* healthNotProbed({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    if (!service.health || isProbed(scenario, name)) continue;
    yield {
      path: [...at, "health"],
      message: `Nothing probes "${name}", so \`health\` has no effect: an unhealthy instance keeps 100% of its traffic. ${REMEDY}`,
    };
  }
  for (const [index, event] of scenario.events.entries()) {
    if (event.do !== "unhealthy") continue;
    const struck = Object.keys(scenario.services).filter((name) => faultsOn(scenario, name).includes(event));
    if (struck.length === 0 || struck.some((name) => isProbed(scenario, name))) continue;
    yield {
      path: ["events", index],
      message: `"${event.label}" only makes probes fail, and nothing probes "${struck[0]}", so it has no effect. ${REMEDY}`,
    };
  }
}
