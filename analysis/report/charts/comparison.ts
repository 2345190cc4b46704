import { isTroubled, servicesByStress, type View } from "../view.js";
import { type Chart, chartSvg } from "./frame.js";
import { instancesChart } from "./instances.js";
import { fleetChart, latencyChart, outcomesChart, queuesChart, saturationChart } from "./timelines.js";
import { variantsChart } from "./variants.js";

/** The charts that a comparison has something to show in, made one at a time. */
export function* comparisonCharts(view: View): Generator<{ name: string; svg: string }> {
  const [first, ...others] = servicesByStress(view.entries);
  const troubled = others.filter((service) => view.entries.some((entry) => isTroubled(entry, service))).slice(0, 2);
  const makers: [string, (view: View) => Chart | null][] = [
    ["outcomes", outcomesChart],
    ["latency", latencyChart],
    ["instances", () => instancesChart(view, first)],
    ...troubled.map((service): (typeof makers)[number] => [
      `instances-${service}`,
      () => instancesChart(view, service),
    ]),
    ["saturation", saturationChart],
    ["scaling", fleetChart],
    ["queues", queuesChart],
    ["variants", variantsChart],
  ];
  for (const [name, make] of makers) {
    const chart = make(view);
    if (chart) yield { name, svg: chartSvg(chart) };
  }
}
