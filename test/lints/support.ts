import { lint } from "../../analysis/lints/index.js";
import { metricsOf, scenarioOf } from "../support/scenarios.js";

const SMALL = `
duration: 1m
clients:
  users: { call: api, rate: 20/s }
services:
  api: { instances: 2, time: 50ms }
`;

/**
 * A small healthy scenario with `setting` applied. Both functions take more values: `warning` gives the rule's place
 * and message, or undefined, and `metrics` what really happens.
 */
export function withSetting(rule, setting) {
  return {
    warning(values = {}) {
      const found = lint(scenarioOf(SMALL, { ...setting, ...values })).find((one) => one.rule === rule);
      return found && `${found.path.join(".")}: ${found.message}`;
    },
    metrics: (values = {}) => metricsOf(SMALL, structuredClone({ ...setting, ...values })),
  };
}
