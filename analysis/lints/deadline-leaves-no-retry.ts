import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";

export function* deadlineLeavesNoRetry({ callers }: Subject): Iterable<Warning> {
  for (const { label, path, policy } of callers) {
    const { retry, timeout, deadline } = policy;
    if (!retry || retry.attempts < 2 || timeout === undefined || deadline === undefined || deadline > timeout) continue;
    yield {
      path: [...path, "deadline"],
      message:
        `The ${formatTime(deadline)} \`deadline\` of ${label} covers all attempts, and the first may take ` +
        `${formatTime(timeout)}, so a call that hangs is never retried. For ${retry.attempts} attempts, set \`timeout\` ` +
        `below ${formatTime(deadline / retry.attempts)}, or raise the deadline.`,
    };
  }
}
