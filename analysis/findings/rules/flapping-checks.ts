import { range } from "d3-array";
import { INSTANCES_WITH_SERIES, instanceSubject } from "../../../sim/metrics/catalog.js";
import { plural } from "../../report/format.js";
import type { Evidence, Observation } from "../evidence.js";
import { checksOf, gentlerChecks } from "../rotation.js";
import { meanwhile, tryNext } from "../words.js";

const EXITS_LEAST = 3;

/** Running instances that leave the rotation, come back and leave again, more often than faults account for. */
export function flappingChecks(evidence: Evidence): Observation[] {
  const least = Math.max(EXITS_LEAST, evidence.events.filter(({ fault }) => fault).length + 1);
  return Object.entries(evidence.scenario.services).flatMap(([name, service]) => {
    if (!(evidence.value(`${name}.ejections`) >= least)) return [];
    const count = Math.min(evidence.result.worst_run.instances[name]?.length ?? 0, INSTANCES_WITH_SERIES);
    const flappers = range(count)
      .map((index) => exitsOf(evidence, instanceSubject(name, index)))
      .filter((exits) => exits.length >= least);
    if (flappers.length === 0) return [];
    const exits = flappers.flat().sort((a, b) => a - b);
    const span = { from: exits[0], to: exits[exits.length - 1] + 1 };
    const seen = evidence.inWorstRun(
      `the ${checksOf(service)} of "${name}" flapped ${evidence.during(span)}: ` +
        `${plural(flappers.length, "running instance")} left the rotation ${exits.length} times, coming back in between.`,
    );
    const next = tryNext(...gentlerChecks(service), "more headroom");
    return [{ weight: exits.length, message: `${seen}${meanwhile(evidence.harm(name, span))} ${next}` }];
  });
}

/** The buckets in which an instance went from mostly in the rotation to mostly out, with its process running. */
function exitsOf({ timeline }: Evidence, instance: string): number[] {
  const [ejected, up] = [`${instance}.ejected`, `${instance}.up`];
  const isRunning = (bucket: number): boolean => timeline.at(up, bucket) > 0.99;
  return timeline
    .bucketsOf(timeline.counted)
    .filter((bucket) => timeline.at(ejected, bucket) >= 0.5 && timeline.at(ejected, bucket - 1) < 0.5)
    .filter((bucket) => isRunning(bucket) && isRunning(bucket - 1));
}
