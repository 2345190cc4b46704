import { UserError } from "../../sim/kernel/errors.js";
import type { Cell } from "../../sim/scenario/cells.js";
import type { Document } from "../../sim/scenario/paths.js";
import { type Demand, demandOf, type ServiceDemand } from "../capacity/demand.js";
import { VERSION } from "../installation.js";
import type { Runner, Session } from "../runner/runner.js";
import { breachText } from "./difference.js";
import { connectionPlansOf, countsBy, queuePlansOf, tidyOrNull } from "./figures.js";
import { lossesOf, zonesToLose } from "./loss.js";
import { pinnedDocument, withRetriesNamed } from "./pinned.js";
import { measuredRetries, servicePlanOf } from "./service-plan.js";
import { sizingOf } from "./sizing.js";
import type { Plan } from "./summary.js";
import { fleetText, unreachableOf } from "./unreachable.js";
import { methodOf, verdictOf } from "./wording.js";

export interface PlanOptions {
  /** Attempts for each request at the peak, for every service. By default it is measured under the fault. */
  retryFactor?: number;
  /** By default one, if there are several. */
  loseZones?: number;
}

/** A plan with what produced it: all that a report needs. */
export interface Planned {
  summary: Plan;
  cell: Cell;
  demand: Demand;
  /** The scenario with the fault and the simulated counts, or with those that show an objective to be unreachable. */
  simulated: Document | null;
}

const RETRY_FACTOR_MAX = 1000;

export async function planOf(cell: Cell, options: PlanOptions, given: Session): Promise<Planned> {
  const { retryFactor } = options;
  if (retryFactor !== undefined && !(retryFactor >= 1 && retryFactor <= RETRY_FACTOR_MAX)) {
    throw new UserError(
      `--retry-factor ${retryFactor}: it is the attempts for each request, so it must be from 1 to ${RETRY_FACTOR_MAX}. For 40% more, write 1.4.`,
    );
  }
  const source = withRetriesNamed(cell);
  const { scenario } = source;
  const loseZones = zonesToLose(scenario, options.loseZones);
  const demand = demandOf(scenario);
  const losses = lossesOf(scenario, demand, loseZones);
  const session = withProgress(given, demand.services.size * 8 + scenario.runs * losses.length);
  const [sizing, asWritten] = await Promise.all([
    sizingOf(source, demand, losses, retryFactor === undefined, session),
    Object.keys(scenario.queues).length > 0
      ? session.runner.run({ scenario, seed: scenario.seed, series: false })
      : null,
  ]);
  const retried = demandOf(scenario, sizing.retryFactors);
  const servicesBy = (mayFollowFormula: boolean): Plan["services"] =>
    Object.fromEntries(
      [...demand.services].map(([name, own]) => {
        const retries =
          retryFactor === undefined
            ? measuredRetries(own, retried.services.get(name) as ServiceDemand)
            : { factor: retryFactor, source: "given" as const };
        return [name, servicePlanOf(scenario, name, own, retries, losses, sizing, mayFollowFormula)];
      }),
    );
  let services = servicesBy(true);
  // More is not always safer: a larger fleet can use up a database's connections, or a budget.
  const larger = countsBy(services, "instances");
  const breach =
    sizing.fewest && !sizing.unmet && larger.size === demand.services.size ? await sizing.breachWith(larger) : null;
  if (breach) services = servicesBy(false);
  const figures = {
    zones: scenario.zones,
    lose_zones: loseZones,
    faults: losses
      .filter(({ zones }) => zones.length > 0)
      .map(({ fromMs, toMs, ...loss }) => ({ ...loss, from_s: fromMs / 1000, to_s: tidyOrNull(toMs / 1000) })),
    services,
    connections: connectionPlansOf(scenario, countsBy(services, "instances")),
    queues: asWritten ? queuePlansOf(scenario, demand, asWritten) : {},
    unreachable: unreachableOf(scenario, sizing, countsBy(services, "instances_by_formula")),
    method: methodOf(scenario, demand, losses, sizing),
  };
  const { name, seed, runs, placeholders } = scenario;
  const head = {
    format: 1 as const,
    version: VERSION,
    scenario: name,
    variant: cell.variant,
    case: cell.case,
    seed,
    runs,
    placeholders,
  };
  const counts = (sizing.fewest ?? sizing.unmet)?.counts;
  return {
    summary: {
      ...head,
      verdict: verdictOf({ ...head, ...figures }, breach && breachText(scenario, fleetText(larger), breach)),
      ...figures,
    },
    cell,
    demand,
    simulated: counts ? pinnedDocument(source, counts, sizing.unmet?.breach.check.loss ?? losses[0]) : null,
  };
}

/** A search does not know its length, so the total keeps ahead of the runs that are done. */
function withProgress(session: Session, expected: number): Session {
  const { runner, onProgress } = session;
  let done = 0;
  const counting: Runner = {
    get width(): number {
      return runner.width;
    },
    async run(job, unwanted) {
      const result = await runner.run(job, unwanted);
      onProgress?.(++done, Math.max(expected, Math.ceil(done * 1.2)));
      return result;
    },
    close: () => runner.close(),
  };
  return { ...session, runner: counting };
}
