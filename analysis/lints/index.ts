import type { Scenario } from "../../sim/scenario/scenario.js";
import { demandOf } from "../capacity/demand.js";
import { ackTimeoutShorterThanWork } from "./ack-timeout-shorter-than-work.js";
import { backlogNeverDrains } from "./backlog-never-drains.js";
import { backlogOutlastsTtl } from "./backlog-outlasts-ttl.js";
import { breakerCannotOpen } from "./breaker-cannot-open.js";
import { breakerMissesHang } from "./breaker-misses-hang.js";
import { burstOutlastsTimeout } from "./burst-outlasts-timeout.js";
import { callerLeavesBeforeProxy } from "./caller-leaves-before-proxy.js";
import { callersOf } from "./callers.js";
import { connectTimeoutLeftLong } from "./connect-timeout-left-long.js";
import { connectionLimitWithoutPools } from "./connection-limit-without-pools.js";
import { cpuAutoscalerOnWaitingService } from "./cpu-autoscaler-on-waiting-service.js";
import { deadlineLeavesNoRetry } from "./deadline-leaves-no-retry.js";
import { eventStrikesNobody } from "./event-strikes-nobody.js";
import { eventTooLate } from "./event-too-late.js";
import { fallbackMissesErrors } from "./fallback-misses-errors.js";
import { fallbackMissesOutage } from "./fallback-misses-outage.js";
import { healthNotProbed } from "./health-not-probed.js";
import { inactiveShorterThanValid } from "./inactive-shorter-than-valid.js";
import { livenessChecksDependency } from "./liveness-checks-dependency.js";
import { livenessKillsStartingPod } from "./liveness-kills-starting-pod.js";
import { minimumBelowPeak } from "./minimum-below-peak.js";
import { noZoneHeadroom } from "./no-zone-headroom.js";
import { outlierCannotEject } from "./outlier-cannot-eject.js";
import { passiveCheckOnSingleServer } from "./passive-check-on-single-server.js";
import { peakOverCapacity } from "./peak-over-capacity.js";
import { poolsExceedConnections } from "./pools-exceed-connections.js";
import { probeWaitsOnHang } from "./probe-waits-on-hang.js";
import { rateLimitWithoutBurst } from "./rate-limit-without-burst.js";
import { retriesMultiply } from "./retries-multiply.js";
import type { Rule, Warning } from "./rule.js";
import { slowStartOnSingleServer } from "./slow-start-on-single-server.js";
import { slowStartWithDrawingBalancer } from "./slow-start-with-drawing-balancer.js";
import { timeoutShorterThanRetries } from "./timeout-shorter-than-retries.js";
import { timeoutShorterThanWork } from "./timeout-shorter-than-work.js";
import { workersOutgrowMemory } from "./workers-outgrow-memory.js";

/** A setting that is valid but does not do what people think. `path` may end in keys that the file leaves out. */
export interface Lint extends Warning {
  rule: string;
}

export const RULES: Record<string, Rule> = {
  "event-too-late": eventTooLate,
  "event-strikes-nobody": eventStrikesNobody,
  "slow-start-on-single-server": slowStartOnSingleServer,
  "slow-start-with-drawing-balancer": slowStartWithDrawingBalancer,
  "passive-check-on-single-server": passiveCheckOnSingleServer,
  "probe-waits-on-hang": probeWaitsOnHang,
  "connect-timeout-left-long": connectTimeoutLeftLong,
  "caller-leaves-before-proxy": callerLeavesBeforeProxy,
  "outlier-cannot-eject": outlierCannotEject,
  "fallback-misses-errors": fallbackMissesErrors,
  "fallback-misses-outage": fallbackMissesOutage,
  "inactive-shorter-than-valid": inactiveShorterThanValid,
  "burst-outlasts-timeout": burstOutlastsTimeout,
  "rate-limit-without-burst": rateLimitWithoutBurst,
  "timeout-shorter-than-work": timeoutShorterThanWork,
  "timeout-shorter-than-retries": timeoutShorterThanRetries,
  "deadline-leaves-no-retry": deadlineLeavesNoRetry,
  "retries-multiply": retriesMultiply,
  "breaker-cannot-open": breakerCannotOpen,
  "breaker-misses-hang": breakerMissesHang,
  "health-not-probed": healthNotProbed,
  "liveness-kills-starting-pod": livenessKillsStartingPod,
  "liveness-checks-dependency": livenessChecksDependency,
  "workers-outgrow-memory": workersOutgrowMemory,
  "pools-exceed-connections": poolsExceedConnections,
  "connection-limit-without-pools": connectionLimitWithoutPools,
  "cpu-autoscaler-on-waiting-service": cpuAutoscalerOnWaitingService,
  "minimum-below-peak": minimumBelowPeak,
  "peak-over-capacity": peakOverCapacity,
  "no-zone-headroom": noZoneHeadroom,
  "ack-timeout-shorter-than-work": ackTimeoutShorterThanWork,
  "backlog-outlasts-ttl": backlogOutlastsTtl,
  "backlog-never-drains": backlogNeverDrains,
};

/** Judges a scenario without running it. Each rule speaks once for each place. */
export function lint(scenario: Scenario): Lint[] {
  const subject = { scenario, callers: callersOf(scenario), demand: demandOf(scenario) };
  return Object.entries(RULES).flatMap(([rule, warningsOf]) => {
    const byPlace = new Map<string, Lint>();
    for (const warning of warningsOf(subject)) {
      const place = warning.path.join("\n");
      if (!byPlace.has(place)) byPlace.set(place, { rule, ...warning });
    }
    return [...byPlace.values()];
  });
}
