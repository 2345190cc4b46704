import type { Subject, Warning } from "./rule.js";
import { faultsOn, servicesOf } from "./services.js";

export function* fallbackMissesOutage({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const { fallback, timeout } = service.proxy;
    if (!fallback) continue;
    for (const fault of faultsOn(scenario, name)) {
      const timesOut = timeout !== undefined && (fault.do === "hang" || fault.do === "blackhole");
      const status = fault.do === "crash" ? 502 : timesOut ? 504 : null;
      if (status === null || fallback.on.includes(status)) continue;
      yield {
        path: [...at, "proxy", "fallback", "on"],
        message:
          `During "${fault.label}" the proxy answers ${status} for "${name}", and the fallback catches only ` +
          `${fallback.on.join(", ")}. A stopped service gives 502 and a silent one 504: add both to \`on\`.`,
      };
      break;
    }
  }
}
