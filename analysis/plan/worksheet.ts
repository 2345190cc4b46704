import type { Scenario } from "../../sim/scenario/scenario.js";
import { roundUp, sum } from "../capacity/arithmetic.js";
import type { ServiceDemand } from "../capacity/demand.js";
import { primariesOf } from "../capacity/flows.js";
import { zoneSharesOf } from "./loss.js";
import type { Headroom } from "./summary.js";

/** The back-of-envelope sum for one service. */
export interface Worksheet {
  plannedPerS: number;
  /** The zones that it runs in. */
  zones: number;
  survivingShare: number;
  /** These are infinite if no instance survives. */
  totalPerS: number;
  perZonePerS: number;
  instances: number;
}

export function worksheetOf(
  scenario: Scenario,
  name: string,
  { peak }: ServiceDemand,
  retryFactor: number,
  loseZones: number,
): Worksheet {
  const inZones = zoneSharesOf(scenario, name)
    .filter((share) => share > 0)
    .sort((a, b) => b - a);
  const outside = 1 - sum(inZones);
  const shares = outside > 1e-9 ? [...inZones, outside] : inZones;
  const survivingShare = sum(shares.slice(Math.min(loseZones, inZones.length)));
  const plannedPerS = peak.perS * retryFactor;
  const totalPerS = survivingShare > 0 ? plannedPerS / survivingShare : Infinity;
  const byZone = shares.map((share) => Math.max(1, roundUp((totalPerS * share) / peak.capacityPerS)));
  // Where no zone can be lost, zones are no reason to round up.
  const spread = loseZones > 0 ? sum(byZone) : roundUp(totalPerS / peak.capacityPerS);
  return {
    plannedPerS,
    zones: inZones.length,
    survivingShare,
    totalPerS,
    perZonePerS: totalPerS * Math.max(...shares),
    instances: survivingShare > 0 ? Math.max(spread, primariesOf(scenario.services[name]).length) : Infinity,
  };
}

/** The quietest steady load in the counted time, or the mean load if it is never steady. */
function baselinePerSOf({ stretches, peak }: ServiceDemand, warmupMs: number): number {
  const counted = stretches.filter(({ fromMs }) => fromMs >= warmupMs);
  const steady = counted.filter(({ first, last }) => first.perS > 0 && first.perS === last.perS);
  const requests = sum(
    counted.map(({ fromMs, toMs, first, last }) => ((first.perS + last.perS) / 2) * (toMs - fromMs)),
  );
  const meanPerS = requests / sum(counted.map(({ fromMs, toMs }) => toMs - fromMs));
  return Math.min(peak.perS, ...(steady.length > 0 ? steady.map(({ first }) => first.perS) : [meanPerS]));
}

/** Splits what `instances` can carry. */
export function headroomPerSOf(
  scenario: Scenario,
  demand: ServiceDemand,
  sheet: Worksheet,
  instances: number,
): Headroom {
  const { peak } = demand;
  const baseline = baselinePerSOf(demand, scenario.warmup);
  return {
    baseline,
    traffic: peak.perS - baseline,
    retry: sheet.plannedPerS - peak.perS,
    failure: sheet.totalPerS - sheet.plannedPerS,
    operational: Math.max(0, instances * peak.capacityPerS - sheet.totalPerS),
  };
}
