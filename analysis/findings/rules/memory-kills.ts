import { greatest, range } from "d3-array";
import { meanOf } from "../../../sim/kernel/distribution.js";
import { instanceSubject } from "../../../sim/metrics/catalog.js";
import { formatNumber, plural } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import type { Span } from "../timeline.js";
import { tryNext } from "../words.js";

const KILLS_LEAST = 3;
const APART_MAX_S = 90;

/** Kills for memory that follow closely on each other. A lone kill, however often it comes, is no cascade. */
export function memoryKills(evidence: Evidence): Observation[] {
  const { timeline, scenario, runs } = evidence;
  return Object.entries(scenario.services).flatMap(([name, service]) => {
    const killsIn = (span: Span): number => timeline.sum(`${name}.ooms`, span);
    const cascade = greatest(clustersOf(evidence, name), killsIn);
    if (!cascade || killsIn(cascade) < KILLS_LEAST) return [];
    const lost = timeline.sum(`${name}.lost`, cascade);
    const seen = evidence.sentence(
      `instances of "${name}" were killed for memory ${formatNumber(killsIn(cascade))} times ${evidence.during(cascade)}` +
        `${spreadOf(evidence, name)}, and ${plural(lost, "request")} in progress went with them`,
    );
    const alike = evidence.runsWith(`${name}.ooms`, (kills) => kills >= KILLS_LEAST);
    const others = alike < runs ? ` ${alike} of ${runs} runs had ${KILLS_LEAST} kills or more.` : "";
    const leaks = service.memory !== undefined && meanOf(service.memory.leak) > 0;
    const next = tryNext(
      leaks && "mending the `leak`",
      service.workers === undefined ? "a cap on `workers` (a waiting request holds no memory)" : "fewer `workers`",
      "a higher `memory.limit`",
    );
    return [{ weight: killsIn(cascade), message: `${seen}${others} ${next}` }];
  });
}

function clustersOf({ timeline }: Evidence, service: string): Span[] {
  const clusters: Span[] = [];
  if (timeline.sum(`${service}.ooms`, timeline.counted) === 0) return clusters;
  for (const bucket of timeline.bucketsOf(timeline.counted)) {
    if (!(timeline.at(`${service}.ooms`, bucket) > 0)) continue;
    const last = clusters.at(-1);
    if (last && timeline.lengthS({ from: last.to, to: bucket }) <= APART_MAX_S) last.to = bucket + 1;
    else clusters.push({ from: bucket, to: bucket + 1 });
  }
  return clusters;
}

function spreadOf(evidence: Evidence, service: string): string {
  const count = evidence.result.worst_run.instances[service]?.length ?? 0;
  const killed = range(count).filter((index) => evidence.value(`${instanceSubject(service, index)}.ooms`) > 0).length;
  if (count < 2 || killed === 0) return "";
  return killed === count ? `, sparing none of the ${count}` : `, sparing ${count - killed} of ${count}`;
}
