import { targetOf } from "../../sim/scenario/graph.js";
import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";
import { workMsOf } from "./services.js";

export function* ackTimeoutShorterThanWork({ scenario, demand }: Subject): Iterable<Warning> {
  for (const [name, { consumer, ack_timeout: ackMs = Infinity, max_deliveries }] of Object.entries(scenario.queues)) {
    const target = targetOf(scenario, consumer);
    const workMs = target.kind === "service" ? workMsOf(demand, target) : 0;
    if (workMs <= ackMs) continue;
    yield {
      path: ["queues", name, "ack_timeout"],
      message:
        `"${consumer}" takes ${formatTime(workMs)} for the average message, and \`ack_timeout\` allows ` +
        `${formatTime(ackMs)}. Such a message is delivered again while it is still being processed, ` +
        `${max_deliveries ? `until it is dead-lettered after ${max_deliveries}` : "without end"}. Raise \`ack_timeout\` ` +
        "above the slow end of that time.",
    };
  }
}
