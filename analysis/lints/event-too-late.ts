import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";

export function* eventTooLate({ scenario }: Subject): Iterable<Warning> {
  const starts = [
    ...scenario.events.map(({ label, at, after }, index) => ({
      label,
      atMs: at ?? after ?? 0,
      path: ["events", index, at === undefined ? "after" : "at"],
    })),
    ...Object.entries(scenario.clients).map(([label, { at }]) => ({ label, atMs: at, path: ["clients", label, "at"] })),
  ];
  for (const { label, atMs, path } of starts) {
    if (atMs < scenario.duration) continue;
    yield {
      path,
      message:
        `"${label}" begins at ${formatTime(atMs)} or later, and counting ends at ${formatTime(scenario.duration)}, so ` +
        "the results do not show it. Begin it earlier, or lengthen `duration`.",
    };
  }
}
