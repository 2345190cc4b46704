import { formatTime } from "../../sim/scenario/units.js";
import { formatNumber } from "../report/format.js";
import { patienceMsOf } from "./callers.js";
import type { Subject, Warning } from "./rule.js";
import { rateLimitsOn } from "./services.js";

export function* burstOutlastsTimeout({ scenario, callers }: Subject): Iterable<Warning> {
  for (const caller of callers.toSorted((a, b) => patienceMsOf(a) - patienceMsOf(b))) {
    if (!caller.target) continue;
    for (const { limit, path } of rateLimitsOn(scenario, caller.target)) {
      const heldMs = limit.nodelay ? 0 : (1000 * (limit.burst - limit.delay)) / limit.rate;
      const patienceMs = patienceMsOf(caller);
      if (heldMs <= patienceMs) continue;
      const fitting = limit.delay + Math.floor((patienceMs * limit.rate) / 1000);
      yield {
        path: [...path, "burst"],
        message:
          `A \`burst\` of ${formatNumber(limit.burst)} at ${formatNumber(limit.rate)}/s holds a request for up to ` +
          `${formatTime(heldMs)}, and ${caller.label} reaches its timeout after ${formatTime(patienceMs)}. A request ` +
          "that is given up still uses its place, so a lasting overload times out nearly all of them. Keep `burst` " +
          `well below ${formatNumber(fitting)}, or add \`nodelay: true\`.`,
      };
    }
  }
}
