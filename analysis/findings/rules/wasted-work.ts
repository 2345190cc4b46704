import { formatNumber } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { percent, tryNext } from "../words.js";

const WASTED_SHARE_LEAST = 0.25;
const WASTED_LEAST = 30;
const LEAST_S = 15;

/** A service that spends much of its effort on answers that nobody is waiting for. */
export function wastedWork(evidence: Evidence): Observation[] {
  const { timeline } = evidence;
  return Object.entries(evidence.scenario.services).flatMap(([name, service]) => {
    const shareIn = (span: Span): number => timeline.ratio(`${name}.wasted`, `${name}.completed`, span);
    const span = timeline.longest((part) => shareIn(part) >= WASTED_SHARE_LEAST, LEAST_S);
    const wasted = span ? timeline.sum(`${name}.wasted`, span) : 0;
    if (!span || wasted < WASTED_LEAST) return [];
    const seen = evidence.sentence(
      `the caller had already left for ${percent(shareIn(span))} of the ${formatNumber(timeline.sum(`${name}.completed`, span))} requests that "${name}" finished ` +
        `${evidence.during(span)}`,
    );
    const queues = timeline.max(`${name}.queue_max`, span) > 0;
    const isCrowded = timeline.mean(`${name}.cpu`, span) >= 0.9;
    const hedged = evidence.callers.some(({ policy }) => policy.hedge && policy.call?.split("/")[0] === name);
    const next = tryNext(
      hedged && "a later `hedge.after`",
      service.on_disconnect === "continue" && "`on_disconnect: cancel`",
      isCrowded && "a tighter cap on `workers`",
      queues && "a `queue.timeout` below the caller's timeout",
      !(hedged || queues || isCrowded) && "a longer timeout in the caller",
    );
    return [{ weight: wasted, message: `${seen} ${next}` }];
  });
}
