import { range } from "d3-array";
import { INSTANCES_WITH_SERIES, instanceSubject } from "../../../sim/metrics/catalog.js";
import { plural } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import { checksOf, gentlerChecks, hasDisablingFault } from "../rotation.js";
import { meanwhile, tryNext } from "../words.js";

const EXITS_LEAST = 3;

/** Running instances that leave the rotation, come back and leave again, more often than faults account for. */
export function flappingChecks(evidence: Evidence): Observation[] {
  const least = Math.max(EXITS_LEAST, evidence.events.filter(({ fault }) => fault).length + 1);
  return Object.entries(evidence.scenario.services).flatMap(([name, service]) => {
    if (!(evidence.value(`${name}.ejections`) >= least)) return [];
    const count = Math.min(evidence.result.worst_run.instances[name]?.length ?? 0, INSTANCES_WITH_SERIES);
    const flappers = range(count)
      .map((index) =>
        exitsOf(evidence, instanceSubject(name, index)).filter((exit) => !isDeserved(evidence, name, index, exit)),
      )
      .filter((exits) => exits.length >= least);
    if (flappers.length === 0) return [];
    const exits = flappers.flat().sort((a, b) => a - b);
    const span = { from: exits[0], to: exits[exits.length - 1] + 1 };
    const seen = evidence.sentence(
      `the ${checksOf(service)} of "${name}" flapped ${evidence.during(span)}: ` +
        `${plural(flappers.length, "running instance")} left the rotation and came back ${exits.length} times`,
    );
    const next = tryNext(...gentlerChecks(service), "more headroom");
    return [{ weight: exits.length, message: `${seen}${meanwhile(evidence.harm(name, span))} ${next}` }];
  });
}

/** The buckets in which an instance left the rotation, counting only the times that it came back without a restart. */
function exitsOf({ timeline }: Evidence, instance: string): number[] {
  const [ejected, up] = [`${instance}.ejected`, `${instance}.up`];
  const exits: number[] = [];
  let outSince: number | null = null;
  let wasIn = false;
  for (const bucket of timeline.bucketsOf(timeline.counted)) {
    const isRunning = timeline.at(up, bucket) > 0.99;
    const isIn = isRunning && timeline.at(ejected, bucket) < 0.5;
    if (isIn && outSince !== null) exits.push(outSince);
    if (isIn || !isRunning) outSince = null;
    else if (wasIn) outSince = bucket;
    wasIn = isIn;
  }
  return exits;
}

/** A check that keeps trying a broken instance and finding it broken is doing its job. */
function isDeserved(evidence: Evidence, service: string, index: number, bucket: number): boolean {
  const { timeline } = evidence;
  if (!(timeline.at(`${instanceSubject(service, index)}.impaired`, bucket) > 0)) return false;
  const othersAreSound = timeline.at(`${service}.impaired`, bucket) < timeline.at(`${service}.up`, bucket) - 0.5;
  return othersAreSound || hasDisablingFault(evidence, { from: bucket, to: bucket + 1 });
}
