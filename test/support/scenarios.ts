import { mean, sampleStandardDeviation } from "simple-statistics";
import { parse } from "yaml";
import { seedOfRun } from "../../sim/kernel/random.js";
import { simulate } from "../../sim/model/simulate.js";
import { resolveCell } from "../../sim/scenario/cells.js";

/** A scenario from YAML text or a plain document, with `values` applied by path. */
export function scenarioOf(written, values = {}) {
  return resolveCell(typeof written === "string" ? parse(written) : written, "base", "base", values).scenario;
}

/** One run, with its series. */
export function runOf(written, values = {}, seed = 1) {
  return simulate(scenarioOf(written, values), seed);
}

export function metricsOf(written, values = {}, seed = 1) {
  return simulate(scenarioOf(written, values), seed, { series: false }).metrics;
}

/** Does `runs` runs, and gives a function from a metric's name to its mean and standard error. */
export function estimatesOf(written, runs, values = {}) {
  const scenario = scenarioOf(written, values);
  const results = Array.from({ length: runs }, (_, run) => simulate(scenario, seedOfRun(1, run), { series: false }));
  return (name) => {
    const sample = results.map((result) => result.metrics[name]);
    return { mean: mean(sample), error: sampleStandardDeviation(sample) / Math.sqrt(runs) };
  };
}
