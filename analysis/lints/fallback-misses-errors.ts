import { configsOf } from "../../sim/scenario/graph.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { Subject, Warning } from "./rule.js";
import { faultsOn, servicesOf } from "./services.js";

/** The statuses of the errors that the scenario makes a service's instances send. */
function statusesSentBy(scenario: Scenario, name: string): number[] {
  return [
    ...configsOf(scenario, name).flatMap(({ error_rate, status }) => (error_rate > 0 ? [status] : [])),
    ...faultsOn(scenario, name).flatMap((fault) =>
      fault.do === "errors" ? [fault.status ?? scenario.services[name].status] : [],
    ),
  ];
}

export function* fallbackMissesErrors({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const { fallback, rate_limit } = service.proxy;
    if (!fallback) continue;
    const sent = [...new Set(statusesSentBy(scenario, name))];
    const proxysOwn = [502, 504, rate_limit?.status];
    const uncaught = fallback.on.filter((status) => sent.includes(status) || !proxysOwn.includes(status));
    const unlisted = sent.filter((status) => !fallback.on.includes(status));
    if (!fallback.intercept_errors && uncaught.length > 0) {
      yield {
        path: [...at, "proxy", "fallback"],
        message:
          `The fallback only sees statuses that the proxy makes itself. A ${uncaught.join(" or ")} from an instance ` +
          `of "${name}" goes straight to the caller. Add \`intercept_errors: true\`.`,
      };
    } else if (fallback.intercept_errors && unlisted.length > 0) {
      yield {
        path: [...at, "proxy", "fallback", "on"],
        message:
          `"${name}" fails with ${unlisted.join(" and ")}, and the fallback catches only ${fallback.on.join(", ")}, ` +
          `so those errors go straight to the caller. Add ${unlisted.join(" and ")} to \`on\`.`,
      };
    }
  }
}
