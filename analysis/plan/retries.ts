import type { RunResult } from "../../sim/metrics/run-result.js";
import { allSteps, configsOf, meterNameOf } from "../../sim/scenario/graph.js";
import type { Scenario, Window } from "../../sim/scenario/scenario.js";
import { sum } from "../capacity/arithmetic.js";

const PROBED = ["retry_factor", "cache_hit_rate"];

/** The clients and steps that can send a request more than once, named as in the metrics. */
export function retriersOf(scenario: Scenario): string[] {
  const clients = Object.entries(scenario.clients).flatMap(([name, { retry, hedge }]) =>
    (retry ?? hedge) ? [name] : [],
  );
  const steps = Object.keys(scenario.services).flatMap((service) =>
    configsOf(scenario, service)
      .flatMap((config) => allSteps(config))
      .flatMap(({ step, serves }) => (serves && (step.retry ?? step.hedge) ? (meterNameOf(step, true) ?? []) : []))
      .map((name) => `${service}.${name}`),
  );
  return [...new Set([...clients, ...steps])];
}

/** Adds objectives that are only there for their values, which is how a run reports on a window without any series. */
export function withRetryProbes(scenario: Scenario, window: Window): Scenario {
  const probes = retriersOf(scenario).flatMap((subject) =>
    PROBED.map((metric): Scenario["slo"][number] => {
      return { text: `${subject}.${metric} >= 0`, subject, of: "caller", metric, operator: ">=", value: 0, window };
    }),
  );
  return { ...scenario, slo: [...scenario.slo, ...probes] };
}

/** Each retrier's attempts for a request that its cache did not answer: the mean over runs, under the worst loss. */
export function retryFactorsIn(scenario: Scenario, runsByLoss: RunResult[][]): Record<string, number> {
  const factors = retriersOf(scenario).map((subject, index) => {
    const factorIn = ({ objectives }: RunResult): number => {
      const [attempts, hits] = objectives.slice(scenario.slo.length + index * PROBED.length).map(({ value }) => value);
      return attempts === null || hits === 1 ? 1 : attempts / (1 - (hits ?? 0));
    };
    return [subject, Math.max(1, ...runsByLoss.map((runs) => sum(runs.map(factorIn)) / runs.length))];
  });
  return Object.fromEntries(factors);
}
