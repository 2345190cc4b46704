import { allSteps, configsOf, leavesFirst, targetOf } from "../../sim/scenario/graph.js";
import type { Scenario } from "../../sim/scenario/scenario.js";

/** The services and queues that `name` sends work to while nothing fails. */
export function dependenciesOf(scenario: Scenario, name: string): string[] {
  const calls = Object.hasOwn(scenario.queues, name)
    ? [scenario.queues[name].consumer]
    : configsOf(scenario, name)
        .flatMap((config) => allSteps(config))
        .flatMap(({ step, serves }) => (serves && step.call !== undefined ? [step.call] : []));
  return [...new Set(calls.map((call) => targetOf(scenario, call).name))];
}

/** These services and queues and all that they depend on, each before whatever it calls. */
export function callersFirst(scenario: Scenario, names: string[]): string[] {
  return leavesFirst(names, (name) => dependenciesOf(scenario, name)).reverse();
}
