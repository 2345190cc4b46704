import { formatMs, formatNumber, plural } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import { percent, tryNext } from "../words.js";

/** A queue whose messages grew older than its TTL, and were dropped undelivered. */
export function backlogPastTtl(evidence: Evidence): Observation[] {
  const { timeline } = evidence;
  return Object.entries(evidence.scenario.queues).flatMap(([name, { ttl, consumer }]) => {
    const expired = timeline.sum(`${name}.expired`, timeline.counted);
    if (ttl === undefined || expired === 0) return [];
    const losing = timeline.bucketsOf(timeline.counted).filter((bucket) => timeline.at(`${name}.expired`, bucket) > 0);
    const span = { from: losing[0], to: losing[losing.length - 1] + 1 };
    const share = expired / evidence.value(`${name}.published`);
    const depth = evidence.value(`${name}.depth_max`);
    const seen = evidence.sentence(
      `the backlog of "${name}" grew older than its TTL of ${formatMs(ttl)}: ${plural(expired, "message")} expired ` +
        `${evidence.during(span)}${share <= 1 ? `, ${percent(share)} of all published` : ""}` +
        (depth > 0 ? `, and up to ${formatNumber(depth)} waited at once` : ""),
    );
    const next = tryNext(
      `more capacity in "${consumer}" before ${evidence.moment(span.from)}`,
      "a longer `ttl`, if late messages are still of use",
    );
    return [{ weight: expired, message: `${seen} ${next}` }];
  });
}
