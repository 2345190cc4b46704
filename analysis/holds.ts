import type { Scenario } from "../sim/scenario/scenario.js";
import { inOrder, jobsOf } from "./runner/in-order.js";
import type { Session } from "./runner/runner.js";

/** The first run in which an objective did not hold. */
export interface Breach {
  run: number;
  seed: number;
  /** The objectives that it broke, each with the run's value in the metric's unit. */
  broken: { rule: string; value: number | null }[];
}

const VERDICT_ONLY = { series: false, instanceMetrics: [], objectivesOnly: true };

/** Does the scenario's runs until one breaks an objective. Null if none does. Progress counts this scenario's runs. */
export async function firstBreach(scenario: Scenario, session: Session): Promise<Breach | null> {
  let run = 0;
  for await (const { seed, objectives } of inOrder(jobsOf(scenario, VERDICT_ONLY), session)) {
    session.onProgress?.(run + 1, scenario.runs);
    const broken = objectives.flatMap(({ holds, value }, at) =>
      holds ? [] : [{ rule: scenario.slo[at].text, value }],
    );
    if (broken.length > 0) return { run, seed, broken };
    run++;
  }
  return null;
}
