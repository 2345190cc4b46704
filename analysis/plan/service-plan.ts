import type { Scenario } from "../../sim/scenario/scenario.js";
import type { ServiceDemand } from "../capacity/demand.js";
import { backupCountOf, primaryCountOf } from "../capacity/fleet.js";
import { differenceOf } from "./difference.js";
import { tidy, tidyOrNull } from "./figures.js";
import type { Loss } from "./loss.js";
import type { Sizing } from "./sizing.js";
import type { Headroom, ServicePlan } from "./summary.js";
import { headroomPerSOf, worksheetOf } from "./worksheet.js";

interface Retries {
  factor: number;
  source: ServicePlan["retry_factor_source"];
}

/** By how much the retries of all the callers above a service multiply its peak. */
export function measuredRetries({ peak }: ServiceDemand, { peak: retried }: ServiceDemand): Retries {
  const factor = retried.need / peak.need || retried.perS / peak.perS || 1;
  return { factor: Math.max(1, Number(factor.toFixed(3))), source: "measured" };
}

export function servicePlanOf(
  scenario: Scenario,
  name: string,
  demand: ServiceDemand,
  retries: Retries,
  losses: Loss[],
  sizing: Sizing,
  mayFollowFormula: boolean,
): ServicePlan {
  const service = scenario.services[name];
  const { peak } = demand;
  const sheet = worksheetOf(scenario, name, demand, retries.factor, losses[0].zones.length);
  const found = sizing.fewest ?? sizing.afterFailover;
  const foundCount = found?.counts.get(name) ?? null;
  const instances = tidyOrNull(Math.max(mayFollowFormula ? sheet.instances : 0, foundCount ?? 0));
  const hasHeadroom = instances !== null && instances >= sheet.instances && peak.capacityPerS < Infinity;
  const perS = hasHeadroom ? headroomPerSOf(scenario, demand, sheet, instances) : null;
  const headroomIn = (unitPerS: number): Headroom | null =>
    perS &&
    (Object.fromEntries(
      Object.entries(perS).map(([part, amount]) => [part, Number((amount / unitPerS).toFixed(4))]),
    ) as unknown as Headroom);
  const unsized = sizing.unmet
    ? "No count that was tried meets the objectives."
    : "There is no objective to size it by.";
  return {
    peak_per_s: tidy(peak.perS),
    peak_at_s: peak.atMs / 1000,
    retry_factor: retries.factor,
    retry_factor_source: retries.source,
    planned_per_s: tidy(sheet.plannedPerS),
    zones: sheet.zones,
    surviving_share: tidy(sheet.survivingShare),
    per_zone_per_s: tidyOrNull(sheet.perZonePerS),
    total_per_s: tidyOrNull(sheet.totalPerS),
    capacity_per_s: tidyOrNull(peak.capacityPerS),
    limits: peak.groups[0].limits.map((limit) => {
      return {
        kind: limit.kind,
        name: limit.name,
        supply: tidy(limit.supply),
        per_request: tidy(limit.perRequest),
        per_s: tidy(limit.perS),
      };
    }),
    instances_as_written: primaryCountOf(service),
    autoscale_min: service.autoscale?.min ?? null,
    autoscale_max: service.autoscale?.max ?? null,
    instances_by_formula: tidyOrNull(sheet.instances),
    instances_by_simulation: sizing.unmet ? null : foundCount,
    instances_after_failover: sizing.afterFailover ? foundCount : null,
    instances,
    cost_per_hour:
      instances === null || service.cost === undefined
        ? null
        : tidy((instances + backupCountOf(service)) * service.cost),
    difference: found ? differenceOf(scenario, name, demand, sheet, found, losses) : unsized,
    headroom: headroomIn(peak.capacityPerS),
    headroom_per_s: headroomIn(1),
  };
}
