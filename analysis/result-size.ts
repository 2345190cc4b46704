import { getHeapStatistics } from "node:v8";
import { sum } from "d3-array";
import { LimitError } from "../sim/kernel/errors.js";
import { INSTANCES_WITH_SERIES, METRICS, type Subject } from "../sim/metrics/catalog.js";
import type { Cell } from "../sim/scenario/cells.js";
import { stepSubjectsOf } from "../sim/scenario/graph.js";
import { instancesMaxOf } from "../sim/scenario/placement.js";
import type { Scenario } from "../sim/scenario/scenario.js";
import { formatTime } from "../sim/scenario/units.js";
import { formatNumber } from "./report/format.js";

/** A metric's mean, interval, extremes and difference from the baseline take as much room as this many runs' values. */
const FIGURES_PER_ESTIMATE = 10;
/** Of the main thread's heap, with the worst run's series and what a report needs meanwhile. */
const BYTES_PER_FIGURE = 20;
/** Fewer make no timeline. */
const BUCKETS_MIN = 30;

/** Causes and kinds, which have a dot in their name, get a series only where they arise. */
function countOf(subject: Subject, kind: "metrics" | "series"): number {
  return METRICS.filter(
    ({ of, only, name }) =>
      of.includes(subject) && (kind === "metrics" ? only !== "series" : only !== "run" && !name.includes(".")),
  ).length;
}

/** About how many metrics, or series, one run gives. */
function namesIn(scenario: Scenario, kind: "metrics" | "series"): number {
  const services = Object.keys(scenario.services);
  const callers = Object.keys(scenario.clients).length + sum(services, (name) => stepSubjectsOf(scenario, name).length);
  const zones = kind === "series" && scenario.zones.length > 1 ? scenario.zones.length : 0;
  const instances = sum(services, (name) =>
    Math.min(instancesMaxOf(scenario, name), kind === "series" ? INSTANCES_WITH_SERIES : Infinity),
  );
  return (
    callers * countOf("caller", kind) +
    services.length * countOf("service", kind) +
    (instances + services.length * zones) * countOf("instance", kind) +
    Object.keys(scenario.queues).length * countOf("queue", kind)
  );
}

/**
 * Keeps a comparison's result within `limits.figures`, or throws `LimitError` before any run. An `interval` that was
 * left out is widened if that is enough, since no metric depends on it.
 */
export function withinFigureLimit(cells: Cell[], onWarning?: (message: string) => void): Cell[] {
  const { runs, limits } = cells[0].scenario;
  const ofRuns = sum(cells, ({ scenario }) => namesIn(scenario, "metrics") * (runs + FIGURES_PER_ESTIMATE));
  const series = cells.map(({ scenario }) => namesIn(scenario, "series"));
  const total = ofRuns + sum(cells, ({ scenario }, at) => series[at] * bucketsOf(scenario));
  checkHeap(Math.min(total, limits.figures));
  if (total <= limits.figures) return cells;

  const excess = `The result would hold about ${formatNumber(total)} figures, and the limit is ${formatNumber(limits.figures)}.`;
  const raise = "If you mean it, raise `limits.figures`.";
  const bucketsMax = Math.floor((limits.figures - ofRuns) / sum(series));
  if (bucketsMax < BUCKETS_MIN) {
    throw new LimitError(`${excess} Use fewer runs, variants, cases or instances. ${raise}`);
  }
  const fitted = cells.map((cell) => ({ ...cell, scenario: widened(cell.scenario, bucketsMax) }));
  const changed = fitted.filter(({ scenario }, at) => scenario !== cells[at].scenario);
  const interval = formatTime(changed[0].scenario.interval);
  if (changed.some(({ document }) => document.interval !== undefined)) {
    throw new LimitError(`${excess} Widen \`interval\` to ${interval}, or leave it out. ${raise}`);
  }
  onWarning?.(`${excess} Series have an \`interval\` of ${interval} instead, which changes no metric.`);
  return fitted;
}

/** A main thread that runs out of heap ends with V8's own dump, after all the runs. */
function checkHeap(figures: number): void {
  const [neededMiB, heapMiB] = [figures * BYTES_PER_FIGURE, getHeapStatistics().heap_size_limit].map((bytes) =>
    Math.ceil(bytes / 2 ** 20),
  );
  if (neededMiB <= heapMiB) return;
  throw new LimitError(
    `The result needs about ${formatNumber(neededMiB)} MiB, and Node's heap has ${formatNumber(heapMiB)} MiB. ` +
      `Set a wider \`interval\`, or allow more with NODE_OPTIONS=--max-old-space-size=${2 * neededMiB}.`,
  );
}

function bucketsOf({ duration, interval }: Scenario): number {
  return Math.ceil(duration / interval);
}

function widened(scenario: Scenario, bucketsMax: number): Scenario {
  const factor = Math.ceil(bucketsOf(scenario) / bucketsMax);
  return factor > 1 ? { ...scenario, interval: scenario.interval * factor } : scenario;
}
