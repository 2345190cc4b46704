import { cpuTargetOf } from "../capacity/fleet.js";
import { describeLimit } from "../capacity/limits.js";
import { formatNumber, formatShare } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

export function* cpuAutoscalerOnWaitingService({ demand }: Subject): Iterable<Warning> {
  for (const [name, { peak }] of demand.services) {
    const { autoscale, cores, cpu_request = cores, workers } = peak.service;
    if (!autoscale || autoscale.min === autoscale.max || autoscale.busy || autoscale.backlog || autoscale.memory)
      continue;
    const target = cpuTargetOf(autoscale) as number;
    const cpuWhenFull = peak.cpuMs === 0 ? 0 : (peak.capacityPerS * peak.cpuMs) / 1000 / cpu_request;
    if (cpuWhenFull > target * (1 + autoscale.tolerance)) continue;
    const [limit] = peak.groups[0].limits;
    const full = limit
      ? `An instance is full at ${formatNumber(peak.capacityPerS)}/s, limited by ${describeLimit(limit)}, and then uses`
      : "However busy an instance is, it uses";
    const mostlyWaits = peak.cpuMs < peak.holdMs / 2 ? " and mostly waits" : "";
    const other = workers === undefined ? "set `workers` and scale on `busy`" : "scale on `busy` or `backlog`";
    yield {
      path: ["services", name, "autoscale"],
      message:
        `"${name}" scales on CPU alone${mostlyWaits}: a request computes for ${formatNumber(peak.cpuMs)}ms of its ` +
        `${formatNumber(peak.holdMs)}ms. ${full} ${formatShare(cpuWhenFull)} of its CPU request. The autoscaler acts ` +
        `above ${formatShare(target * (1 + autoscale.tolerance))}, so it never adds one. Lower the target or ` +
        `\`cpu_request\`, or better, ${other}.`,
    };
  }
}
