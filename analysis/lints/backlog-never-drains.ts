import { formatTime } from "../../sim/scenario/units.js";
import { backlogOf } from "../capacity/backlog.js";
import { formatNumber } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

export function* backlogNeverDrains({ scenario, demand }: Subject): Iterable<Warning> {
  for (const [name, { ttl, limit, consumer }] of Object.entries(scenario.queues)) {
    const backlog = (ttl ?? limit) === undefined ? backlogOf(scenario, demand, name) : null;
    // A runbook step may well add the consumers that the arithmetic does not see.
    if (backlog?.drainS !== Infinity || scenario.events.some(({ when }) => when !== undefined)) continue;
    yield {
      path: ["queues", name],
      message:
        `With ${formatNumber(backlog.inPerS)}/s in and ${formatNumber(backlog.outPerS)}/s out, "${name}" holds ` +
        `${formatNumber(backlog.messages)} messages by ${formatTime(backlog.atMs)} and never drains. Give ` +
        `"${consumer}" more instances or workers, or bound the queue with \`limit\` or \`ttl\`.`,
    };
  }
}
