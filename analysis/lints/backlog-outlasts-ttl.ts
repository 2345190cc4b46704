import { formatTime } from "../../sim/scenario/units.js";
import { backlogOf } from "../capacity/backlog.js";
import { formatNumber, formatSeconds } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

export function* backlogOutlastsTtl({ scenario, demand }: Subject): Iterable<Warning> {
  for (const [name, { ttl, consumer, limit = Infinity }] of Object.entries(scenario.queues)) {
    const backlog = ttl === undefined ? null : backlogOf(scenario, demand, name);
    if (!backlog || ttl === undefined) continue;
    const expiresLater = backlog.messages <= limit && backlog.waitS * 1000 > ttl;
    if (backlog.expired < 1 && !expiresLater) continue;
    const drain = backlog.drainS === Infinity ? "never drain" : `take ${formatSeconds(backlog.drainS)} to drain`;
    const expired =
      backlog.expired < 1
        ? "The rest expire after the run"
        : `About ${formatNumber(Number(backlog.expired.toPrecision(2)))} expire`;
    yield {
      path: ["queues", name, "ttl"],
      message:
        `With ${formatNumber(backlog.inPerS)}/s in and ${formatNumber(backlog.outPerS)}/s out, "${name}" falls ` +
        `${formatNumber(backlog.messages)} messages behind by ${formatTime(backlog.atMs)}. They would ${drain}, and ` +
        `wait longer than the TTL of ${formatTime(ttl)}. ${expired}. Give "${consumer}" more instances or workers, ` +
        "or raise `ttl`.",
    };
  }
}
