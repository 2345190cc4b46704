import { formatTime } from "../../sim/scenario/units.js";
import { exceeds, roundUp } from "../capacity/arithmetic.js";
import { primariesMaxOf } from "../capacity/fleet.js";
import { describeLimit } from "../capacity/limits.js";
import { formatNumber, plural } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

export function* peakOverCapacity({ scenario, demand }: Subject): Iterable<Warning> {
  for (const [name, { peak, yields }] of demand.services) {
    const most = primariesMaxOf(scenario, name);
    if (yields || !exceeds(peak.need, most)) continue;
    const [limit] = peak.groups[0].limits;
    yield {
      path: ["services", name, ...(peak.service.autoscale ? ["autoscale", "max"] : ["instances"])],
      message:
        `At ${formatTime(peak.atMs)} "${name}" gets ${formatNumber(peak.perS)}/s, and ${plural(most, "instance")} can ` +
        `carry ${formatNumber(most * peak.capacityPerS)}/s, each limited by ${describeLimit(limit)}. The rest queues ` +
        `or fails with nothing broken. Unless overload is what you are studying, it needs at least ` +
        `${formatNumber(roundUp(peak.need))}; \`plan\` says how many.`,
    };
  }
}
