import { seedOfRun } from "../../../sim/kernel/random.js";
import type { Objective } from "../../../sim/scenario/schema/rule.js";
import { valueText } from "../../family.js";
import { settingsOf } from "../../sweep/settings.js";
import type { Setting, SweepResult, SweepSummary } from "../../sweep/summary.js";
import { proofOf } from "../../verdict.js";
import { csvOf } from "../csv.js";
import type { OutputFiles } from "../files.js";
import { heatMap, regionChart } from "./heat-map.js";
import { lineChart } from "./line-chart.js";
import { headlineMeasures, objectiveMeasures } from "./measures.js";
import { type NamedChart, pageFiles } from "./pages.js";
import { settingsSheet } from "./sweep-text.js";

type Figure = number | boolean | null | undefined;

function chartsOf(summary: SweepSummary, settings: Setting[], objectives: Objective[]): NamedChart[] {
  const draw = summary.axes.length === 1 ? lineChart : heatMap;
  const [success, latency, ...goal] = headlineMeasures(summary);
  return [
    ...(objectives.length > 0 ? [{ name: "objectives", svg: regionChart(summary, settings) }] : []),
    ...[...goal, success, latency, ...objectiveMeasures(objectives)].map((measure) => ({
      name: measure.bound === undefined ? measure.name : `objective ${measure.name}`,
      svg: draw(summary, settings, measure),
    })),
  ];
}

/** Each result's variant, case and values, followed by each of its rows of figures. Only the former need quoting. */
function resultsCsv(
  { axes, results }: SweepSummary,
  names: string[],
  rowsOf: (result: SweepResult) => Figure[][],
): string {
  const lines = results.flatMap((result) => {
    const values = axes.map(({ path }) => result.values[path]);
    const texts = values.map((value) => (typeof value === "number" ? value : valueText(value)));
    const labels = csvOf([[result.variant, result.case, ...texts]]).slice(0, -1);
    return rowsOf(result).map((figures) => `${labels},${figures.join(",")}\n`);
  });
  return csvOf([["variant", "case", ...axes.map(({ path }) => path), ...names]]) + lines.join("");
}

/** The page, the charts and the tables of `sweep`. */
export async function sweepFiles(
  summary: SweepSummary,
  objectives: Objective[],
  command: string,
): Promise<OutputFiles> {
  const { results, runs, seed, goal } = summary;
  const settings = settingsOf(results, summary.cases.length);
  const files = await pageFiles({
    kind: "Sweep",
    summary,
    holds: objectives.length === 0 ? undefined : goal ? summary.best !== null : settings.some(({ holds }) => holds),
    charts: chartsOf(summary, settings, objectives),
    tables: [
      {
        title: "Settings",
        lead: `Means over the runs${summary.cases.length > 1 ? ", each in the case where it is worst" : ""}.`,
        sheet: (rowsMax) => settingsSheet(summary, settings, rowsMax),
      },
    ],
    method: `Every setting meets the same requests. An objective holds only if it holds in every run; ${proofOf(runs)}.`,
    command,
  });
  const known = new Set<string>();
  for (const { metrics } of results) for (const name in metrics) known.add(name);
  const names = [...known];
  const headline = ["success_rate", "p99_ms"] as const;
  const cells = resultsCsv(
    summary,
    ["holds", ...headline.flatMap((name) => [name, `${name}_low`, `${name}_high`]), ...names],
    (result) => {
      const intervals = headline.map((name) => result[name]).flatMap(({ mean, low, high }) => [mean, low, high]);
      return [[result.holds, ...intervals, ...names.map((name) => result.metrics[name]?.mean)]];
    },
  );
  const eachRun = resultsCsv(summary, ["run", "seed", ...names], ({ metrics }) =>
    Array.from({ length: runs }, (_, run) => [
      run,
      seedOfRun(seed, run),
      ...names.map((name) => metrics[name]?.values[run]),
    ]),
  );
  return files.set("sweep.csv", cells).set("runs.csv", eachRun);
}
