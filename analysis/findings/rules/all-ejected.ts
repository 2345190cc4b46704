import { sum } from "d3-array";
import { formatNumber, formatSeconds } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import { checksOf, gentlerChecks, hasDisablingFault } from "../rotation.js";
import type { Span } from "../timeline.js";
import { tryNext } from "../words.js";

const LEAST_S = 5;
const REFUSED_LEAST = 10;

/** Checks that leave nothing in the rotation while instances are still running. */
export function allEjected(evidence: Evidence): Observation[] {
  const { timeline } = evidence;
  return Object.entries(evidence.scenario.services).flatMap(([name, service]) => {
    const refusedIn = (span: Span): number => timeline.sum(`${name}.failed.no_upstream`, span);
    if (checksOf(service) === "" || refusedIn(timeline.counted) < REFUSED_LEAST) return [];
    const empty = timeline
      .bucketsOf(timeline.counted)
      .map((from) => ({ from, to: from + 1 }))
      .filter((span) => refusedIn(span) > 0 && isNeedlesslyEmpty(evidence, name, span));
    const [emptyS, refused] = [sum(empty, (span) => timeline.lengthS(span)), sum(empty, refusedIn)];
    if (emptyS < LEAST_S || refused < REFUSED_LEAST) return [];
    const running = sum(empty, (span) => timeline.mean(`${name}.up`, span)) / empty.length;
    const whole = { from: empty[0].from, to: empty[empty.length - 1].to };
    const seen = evidence.sentence(
      `the ${checksOf(service)} of "${name}" left no instance in rotation for about ${formatSeconds(emptyS, 2)} ` +
        `${evidence.during(whole)}, though on average ${formatNumber(running, 2)} still ran, ` +
        `and so ${formatNumber(refused)} attempts failed with \`no_upstream\``,
    );
    const next = tryNext(...gentlerChecks(service), service.proxy.panic_below === 0 && "Envoy's `panic_below: 50%`");
    return [{ weight: refused, message: `${seen} ${next}` }];
  });
}

function isNeedlesslyEmpty(evidence: Evidence, service: string, span: Span): boolean {
  const mean = (state: string): number => evidence.timeline.mean(`${service}.${state}`, span) || 0;
  const able = mean("up") - (hasDisablingFault(evidence, span) ? mean("impaired") : 0);
  return able >= 1 && mean("ejected") > evidence.fleet(service, span) - 0.5;
}
