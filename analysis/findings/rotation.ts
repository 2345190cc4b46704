import type { Service } from "../../sim/scenario/scenario.js";
import { hasPassiveCheck } from "../lints/services.js";
import { listed } from "../lists.js";
import type { Evidence } from "./evidence.js";
import type { Span } from "./timeline.js";

/** Instances under these faults are running and may serve nothing, so a check is right to take them out. */
export function hasDisablingFault(evidence: Evidence, span: Span): boolean {
  return evidence.eventsIn(span).some((event) => ["hang", "pause", "errors", "partition"].includes(event.do));
}

/** Whatever can take a service's instances out of rotation, in words; empty if nothing can. */
export function checksOf(service: Service): string {
  const checks = [
    service.proxy.health_check && "health checks",
    hasPassiveCheck(service) && "passive checks",
    service.proxy.outlier && "outlier detection",
    service.kubernetes?.readiness && "readiness probes",
  ];
  return listed(checks.filter((check) => typeof check === "string"));
}

/** The settings that would make those checks slower to condemn an instance that is only busy. */
export function gentlerChecks(service: Service): (string | false | undefined)[] {
  const probes = service.proxy.health_check ?? service.kubernetes?.readiness;
  return [
    probes && (service.health?.steps ? "a longer probe `timeout`" : "more `fails` for the probe"),
    hasPassiveCheck(service) && "a higher `max_fails`",
    service.proxy.outlier && "a lower `max_ejection_percent`",
  ];
}
