import { importFiles } from "../library/import.js";
import { seedOfRun } from "../sim/kernel/random.js";
import { simulate } from "../sim/model/simulate.js";
import { BASE, resolveCell } from "../sim/scenario/cells.js";
import type { Scenario } from "../sim/scenario/scenario.js";
import { type Case, SPARE } from "./cases.js";
import { CLIENT, clientOf, documentOf, eventsOf, SERVICE, secondsOf } from "./experiment.js";
import type { Figures } from "./figures.js";

export const RUNS = 20;

/** The case as a scenario. One with no `proxy` of its own takes it from the very file that nginx ran. */
export async function scenarioOf(played: Case, configFile: string): Promise<Scenario> {
  if (played.proxy !== undefined) {
    const spare = { [`services.${SPARE.name}`]: { time: `${SPARE.serviceMs}ms` } };
    return resolveCell(documentOf(played, played.proxy), BASE, BASE, played.proxy.fallback ? spare : {}).scenario;
  }
  const { document } = await importFiles([configFile]);
  // Only what a configuration cannot know is filled in: the traffic, the backends' speed and the faults.
  const speeds = played.backends.map(({ serviceMs }, index) => [
    `services.${SERVICE}.instances.${index}.values`,
    { time: `${serviceMs}ms` },
  ]);
  const traffic = { duration: `${secondsOf(played)}s`, clients: { [CLIENT]: clientOf(played) } };
  return resolveCell({ ...document, ...traffic, events: eventsOf(played), slo: [], placeholders: {} }, BASE, BASE, {
    [`services.${SERVICE}.workers`]: null,
    ...Object.fromEntries(speeds),
  }).scenario;
}

export function playInModel({ backends }: Case, scenario: Scenario): Figures[] {
  return Array.from({ length: RUNS }, (_, run) => {
    const { metrics } = simulate(scenario, seedOfRun(1, run), { series: false });
    const figure = (name: string): number => metrics[name] ?? Number.NaN;
    return {
      successRate: figure(`${CLIENT}.success_rate`),
      degradedRate: figure(`${CLIENT}.degraded_rate`),
      meanMs: figure(`${CLIENT}.mean_ms`),
      shares: backends.map((_, index) => figure(`${SERVICE}[${index}].received`) / figure(`${CLIENT}.requests`)),
    };
  });
}
