import { sum } from "d3-array";
import { LimitError } from "../../sim/kernel/errors.js";
import type { RunResult } from "../../sim/metrics/run-result.js";
import type { Demand } from "../capacity/demand.js";
import type { Session } from "../runner/runner.js";
import { searchBoundsOf } from "./ample.js";
import type { Loss } from "./loss.js";
import type { Counts, Source } from "./pinned.js";
import { retriersOf, retryFactorsIn } from "./retries.js";
import { fewestInstances } from "./search.js";
import { type Breach, cannotBeJudged, favoursFewer, Trials } from "./trials.js";

export interface Fewest {
  counts: Counts;
  oneFewer: Map<string, Breach>;
}

/** What the simulation says. */
export interface Sizing {
  /** The fewest instances that meet the objectives, those that favour fewer aside. */
  fewest: Fewest | null;
  /** Only if there is no `fewest`: the same, for the time after the failover. */
  afterFailover: Fewest | null;
  /** An objective that no count meets, with the fleet that shows it. */
  unmet: { counts: Counts; breach: Breach & { trial: RunResult }; isAfterFailover: boolean } | null;
  /** By client or step; empty unless they were asked for. */
  retryFactors: Record<string, number>;
  /** Tries another fleet against every objective. */
  breachWith(counts: Counts): Promise<Breach | null>;
}

export async function sizingOf(
  source: Source,
  demand: Demand,
  losses: Loss[],
  measuresRetries: boolean,
  session: Session,
): Promise<Sizing> {
  const { scenario } = source;
  const bounds = searchBoundsOf(scenario, demand, losses[0].zones.length);
  const trials = new Trials(source, losses, session);
  const breachWith = (counts: Counts): Promise<Breach | null> => trials.firstBreach(counts, trials.checks, () => true);
  const sizing: Sizing = { fewest: null, afterFailover: null, unmet: null, retryFactors: {}, breachWith };

  async function search(on: Trials, isAfterFailover: boolean): Promise<Fewest | null> {
    const firstBreach = on.firstBreach.bind(on);
    const found = await fewestInstances({ ...bounds, checks: on.checks, firstBreach });
    if (found.counts) return found;
    sizing.unmet = { ...mostTelling(bounds.ample, found.breaches), isAfterFailover };
    return null;
  }

  if (scenario.slo.some((rule) => !favoursFewer(rule) && !cannotBeJudged(rule, scenario, losses[0]))) {
    sizing.fewest = await search(trials, false);
    if (sizing.fewest) {
      const { counts } = sizing.fewest;
      const breach = await trials.firstBreach(counts, trials.checks, favoursFewer);
      if (breach) sizing.unmet = { ...mostTelling([counts], [breach]), isAfterFailover: false };
    } else if (losses[0].zones.length > 0) {
      sizing.afterFailover = await search(new Trials(source, losses, session, true), true);
    }
  }
  if (measuresRetries && retriersOf(scenario).length > 0) {
    // On too few instances retries feed on the overload, and would size the fleet for a collapse that it will not have.
    sizing.retryFactors = retryFactorsIn(scenario, await trials.all(sizing.fewest?.counts ?? bounds.ample[0]));
  }
  return sizing;
}

/** The fleet that came nearest: the one that broke the fewest objectives, and among those failed the fewest requests. */
function mostTelling(fleets: Counts[], breaches: Breach[]): { counts: Counts; breach: Breach & { trial: RunResult } } {
  const ran = breaches.flatMap(({ trial, ...rest }, at) =>
    trial instanceof Error ? [] : [{ counts: fleets[at], breach: { ...rest, trial } }],
  );
  if (ran.length === 0) throw (breaches.find(({ trial }) => trial instanceof LimitError) ?? breaches[0]).trial;
  const failedIn = ({ metrics }: RunResult): number =>
    Object.entries(metrics).reduce((total, [name, value]) => total + (name.endsWith(".failed") ? (value ?? 0) : 0), 0);
  const sizeOf = (counts: Counts): number => sum(counts.values());
  return ran.sort(
    (a, b) =>
      a.breach.broken.length - b.breach.broken.length ||
      failedIn(a.breach.trial) - failedIn(b.breach.trial) ||
      sizeOf(b.counts) - sizeOf(a.counts),
  )[0];
}
