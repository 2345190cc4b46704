import { PERCENTILES } from "../metrics/catalog.js";
import type { Scenario } from "./scenario.js";
import type { Comparison } from "./schema/rule.js";

/** A missing value meets no comparison. */
export function meets(value: number | null, { operator, value: bound }: Comparison): boolean {
  if (value === null) return false;
  // Sums of times carry rounding noise, which must not decide whether 20 ms is within 20 ms.
  const gap = Math.abs(value - bound) <= 1e-11 * Math.abs(bound) ? 0 : value - bound;
  if (operator === "==") return gap === 0;
  if (gap === 0) return operator.length === 2;
  return gap < 0 === operator.startsWith("<");
}

/** For an upper bound on a latency percentile, the share of all requests that must succeed in time; else null. */
export function timelyShareOf(rule: Comparison): number | null {
  const isLatency = (rule.of === "caller" || rule.of === "queue") && Object.hasOwn(PERCENTILES, rule.metric);
  return isLatency && rule.operator.startsWith("<") ? PERCENTILES[rule.metric] : null;
}

/** The share of a caller's requests that its strictest success objective lets fail; 0 if it has none. */
export function errorBudgetOf(scenario: Scenario, subject: string): number {
  const targets = scenario.slo.filter(
    (rule) => rule.subject === subject && rule.metric === "success_rate" && rule.operator.startsWith(">"),
  );
  return targets.length === 0 ? 0 : 1 - Math.max(...targets.map((rule) => rule.value));
}
