import { importFiles } from "../library/import.js";
import { phaseMsOf } from "../sim/kernel/wall-clock.js";
import { simulate } from "../sim/model/simulate.js";
import { BASE, resolveCell } from "../sim/scenario/cells.js";
import { valueAt } from "../sim/scenario/paths.js";
import type { Scenario } from "../sim/scenario/scenario.js";
import { type Case, SPARE } from "./cases.js";
import { CLIENT, clientOf, DEFAULT_CLIENT_TIMEOUT_MS, eventsOf, PHASE_MS, SERVICE, secondsOf } from "./experiment.js";
import type { Figures } from "./figures.js";

export const RUNS = 20;
/** The real side's timers are late by a few milliseconds, so its phase is known no better than this. */
const PHASE_SPREAD_MS = 10;

/** The case as a scenario, imported from the very file that nginx ran. */
export async function scenarioOf(played: Case, configFile: string): Promise<Scenario> {
  const { document } = await importFiles([configFile]);
  // Only what a configuration cannot know is filled in: the traffic, the backends' speed and the faults.
  const speeds = played.backends.map(({ serviceMs }, index) => [
    `services.${SERVICE}.instances.${index}.values`,
    { time: `${serviceMs}ms` },
  ]);
  const spareTime = ["services", SPARE.name, "time"];
  if (valueAt(document, spareTime)) speeds.push([spareTime.join("."), `${SPARE.serviceMs}ms`]);
  // A backend's requests are counted until `duration`, so that goes on past the load, until the last client has left.
  const client = { ...clientOf(played), for: `${secondsOf(played)}s` };
  const traffic = {
    duration: `${secondsOf(played) * 1000 + (played.clientTimeoutMs ?? DEFAULT_CLIENT_TIMEOUT_MS)}ms`,
    clients: { [CLIENT]: client },
  };
  const filled = { ...document, ...traffic, events: eventsOf(played), placeholders: {} };
  return resolveCell(filled, BASE, BASE, Object.fromEntries(speeds)).scenario;
}

/** The first seeds whose runs begin where in a second the real side does. */
function seedsInPhase(): number[] {
  const seeds: number[] = [];
  for (let seed = 1; seeds.length < RUNS; seed++) {
    if (Math.abs(phaseMsOf(seed) - PHASE_MS) <= PHASE_SPREAD_MS) seeds.push(seed);
  }
  return seeds;
}

export function playInModel({ backends }: Case, scenario: Scenario): Figures[] {
  return seedsInPhase().map((seed) => {
    const { metrics } = simulate(scenario, seed, { series: false });
    const figure = (name: string): number => metrics[name] ?? Number.NaN;
    return {
      successRate: figure(`${CLIENT}.success_rate`),
      degradedRate: figure(`${CLIENT}.degraded_rate`),
      meanMs: figure(`${CLIENT}.mean_ms`),
      shares: backends.map((_, index) => figure(`${SERVICE}[${index}].received`) / figure(`${CLIENT}.requests`)),
    };
  });
}
