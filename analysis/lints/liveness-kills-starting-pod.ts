import { formatTime } from "../../sim/scenario/units.js";
import { startupMsOf } from "../capacity/fleet.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

export function* livenessKillsStartingPod({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const probe = service.kubernetes?.liveness;
    if (probe?.initial_delay === undefined) continue;
    const startupMs = startupMsOf(service);
    const earliestMs = probe.initial_delay + (probe.fails - 1) * probe.period;
    if (startupMs <= earliestMs) continue;
    const which = startupMs >= earliestMs + probe.period ? "never comes up" : "may be killed again and again";
    yield {
      path: [...at, "kubernetes", "liveness", "initial_delay"],
      message:
        `"${name}" takes ${formatTime(startupMs)} to start, and its liveness probe kills a pod that has not answered ` +
        `after ${formatTime(earliestMs)} to ${formatTime(earliestMs + probe.period)}. A new or restarted pod ${which}. ` +
        `Raise \`initial_delay\` to ${formatTime(startupMs)} or more, or leave it out to stand for a start-up probe.`,
    };
  }
}
