import { UserError } from "../../sim/kernel/errors.js";
import { METRICS, type Subject } from "../../sim/metrics/catalog.js";
import { stepSubjectsOf } from "../../sim/scenario/graph.js";
import type { Values } from "../../sim/scenario/paths.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { Objective } from "../../sim/scenario/schema/rule.js";
import { digestOf, type Family } from "../family.js";
import { formatNumber } from "../report/format.js";
import type { Axis } from "./summary.js";

export const CELLS_MAX = 20_000;
export const RUNS_MAX = 200_000;
/** Values kept, counting an estimate's own fields as runs. It keeps the JSON below the longest string Node can make. */
const FIGURES_MAX = 25_000_000;
const FIGURES_PER_ESTIMATE = 7;
const SCENARIO_BYTES_MAX = 400_000_000;

/** One variant in one case at one point. */
export interface GridCell {
  variant: string;
  case: string;
  values: Values;
  /** The scenario as JSON: as objects, thousands of them would take several times the memory. */
  json: string;
}

export interface Grid {
  axes: Axis[];
  variants: string[];
  cases: string[];
  /** In the order of the results. */
  cells: GridCell[];
  first: Scenario;
  placeholders: string[];
  /** Those of any cell, by their text. */
  objectives: Map<string, Objective>;
  /** Differs whenever any run would. */
  digest: string;
}

export function checkCount(count: number, limit: number, what: string): void {
  if (count <= limit) return;
  throw new UserError(
    `This sweep has ${formatNumber(count)} ${what}, and the limit is ${formatNumber(limit)}. ` +
      "Take wider steps or fewer --runs, choose one --variant or --case, or let `brownout limit` find the edge.",
  );
}

function pointsOf(axes: Axis[]): Values[] {
  return axes.reduce<Values[]>(
    (points, { path, values }) => points.flatMap((point) => values.map((value) => ({ ...point, [path]: value }))),
    [{}],
  );
}

function metricCountOf(scenario: Scenario): number {
  const services = Object.keys(scenario.services);
  const subjects: [Subject, number][] = [
    [
      "caller",
      Object.keys(scenario.clients).length + services.flatMap((name) => stepSubjectsOf(scenario, name)).length,
    ],
    ["service", services.length],
    ["queue", Object.keys(scenario.queues).length],
  ];
  const kept = METRICS.filter(({ only }) => only !== "series");
  return subjects.reduce((sum, [kind, count]) => sum + count * kept.filter(({ of }) => of.includes(kind)).length, 0);
}

/** Checks every cell, so that nothing is run unless all of it can be. Throws `UserError`. */
export async function layOutGrid(family: Family, axes: Axis[], signal?: AbortSignal): Promise<Grid> {
  const { variants, cases } = family;
  const count = axes.reduce((product, { values }) => product * values.length, variants.length * cases.length);
  checkCount(count, CELLS_MAX, "cells (points times variants times cases)");
  const points = pointsOf(axes);
  const first = await family.scenarioAt(variants[0], cases[0], points[0]);
  checkCount(count * first.runs, RUNS_MAX, "runs");
  checkCount(count * metricCountOf(first) * (first.runs + FIGURES_PER_ESTIMATE), FIGURES_MAX, "figures to keep");
  checkCount(count * JSON.stringify(first).length, SCENARIO_BYTES_MAX, "bytes of scenarios");
  // A bad value is most often the last of a range, and should not wait for the thousands before it.
  await family.scenarioAt(variants[0], cases[0], points[points.length - 1]);

  const grid: Grid = { axes, variants, cases, cells: [], first, placeholders: [], objectives: new Map(), digest: "" };
  for (const variant of variants) {
    for (const values of points) {
      for (const inCase of cases) {
        const scenario = await family.scenarioAt(variant, inCase, values);
        const json = JSON.stringify(scenario);
        grid.cells.push({ variant, case: inCase, values, json });
        grid.placeholders = [...new Set([...grid.placeholders, ...scenario.placeholders])];
        for (const rule of scenario.slo) grid.objectives.set(rule.text, rule);
        grid.digest = digestOf(grid.digest + json);
        // Lets Ctrl-C be heard.
        if (grid.cells.length % 100 === 0) await new Promise(setImmediate);
        signal?.throwIfAborted();
      }
    }
  }
  return grid;
}
