import { areaY, barX, dot, line, type PlotOptions, ruleX, ruleY, text } from "@observablehq/plot";
import type { ServiceDemand } from "../../capacity/demand.js";
import {
  type Chart,
  COLORS,
  eventMarks,
  PLOT_WIDTH,
  shorten,
  timeScale,
  valueScale,
} from "../../report/charts/index.js";
import { sourceOf } from "../../report/charts/selection.js";
import { formatNumber } from "../../report/format.js";
import { survivorsOf } from "../difference.js";
import type { Planned } from "../index.js";
import type { Headroom, Plan, ServicePlan } from "../summary.js";
import { answerLabelOf, HEADROOM_PARTS } from "./sections.js";

const SERVICES_MAX = 8;
const PART_COLORS: Record<keyof Headroom, string> = {
  baseline: COLORS.grey,
  traffic: COLORS.sky,
  retry: COLORS.pink,
  failure: COLORS.orange,
  operational: COLORS.green,
};

type Shown = ServicePlan & { name: string; headroom: Headroom; instances: number; capacity_per_s: number };

/** The largest services that something limits, and a sentence about the rest. */
function shownOf({ services }: Plan): { shown: Shown[]; omission: string } {
  const limited = Object.entries(services).flatMap(([name, service]) =>
    service.headroom ? [{ name, ...service } as Shown] : [],
  );
  const shown = limited.sort((a, b) => b.instances - a.instances).slice(0, SERVICES_MAX);
  return {
    shown,
    omission: limited.length > shown.length ? ` The ${shown.length} largest of ${limited.length} services.` : "",
  };
}

function nameMark(name: string, dy: number): ReturnType<typeof text> {
  return text([shorten(name, 400, 12)], { frameAnchor: "top-left", dy, fontWeight: "bold", fontSize: 12 });
}

export function headroomChart({ summary }: Planned): Chart | null {
  const { shown, omission } = shownOf(summary);
  if (shown.length === 0) return null;
  const plots = shown.map(({ name, headroom, instances, instances_as_written: written }): PlotOptions => {
    const most = Math.max(instances, written);
    let end = 0;
    const parts = HEADROOM_PARTS.map((part) => {
      end += headroom[part];
      return { from: end - headroom[part], to: end, size: headroom[part], color: PART_COLORS[part] };
    });
    const roomy = parts.filter(({ size }) => size / most > 0.04);
    return {
      height: 92,
      marginTop: 30,
      marginBottom: 26,
      marginLeft: 10,
      marginRight: 110,
      x: {
        domain: [0, most],
        label: null,
        tickSize: 3,
        ticks: Math.min(10, most),
        tickFormat: (count: number) => formatNumber(count),
      },
      color: { type: "identity" },
      marks: [
        nameMark(name, -22),
        barX(parts, { x1: "from", x2: "to", fill: "color" }),
        text(roomy, { x: ({ from, to }) => (from + to) / 2, text: ({ size }) => size.toFixed(1), fill: "#111" }),
        ruleX([written], { strokeDasharray: "4 2", strokeWidth: 2, insetTop: -6 }),
        dot([written], { x: (count) => count, frameAnchor: "top", dy: -6, r: 2.5, fill: "currentColor" }),
        text([`${answerLabelOf(summary).toLowerCase()} ${formatNumber(instances)}`], {
          frameAnchor: "right",
          textAnchor: "start",
          dx: 10,
          fontWeight: "bold",
        }),
      ],
    };
  });
  return {
    title: "What the instances are for",
    subtitle: `Each service's planned instances, split by the load that they carry or stand by for.${omission}${sourceOf({ summary })}`,
    legend: [
      ...HEADROOM_PARTS.map((part) => ({ label: part, color: PART_COLORS[part] })),
      { label: "instances as written", color: "currentColor", shape: "dashed" },
    ],
    plots,
  };
}

export function loadChart({ summary, cell: { scenario }, demand }: Planned): Chart | null {
  const { shown, omission } = shownOf(summary);
  if (shown.length === 0) return null;
  const durationS = scenario.duration / 1000;
  const [first] = summary.faults;
  const spans = first ? [{ ...first, name: "zone loss", fault: true }] : [];
  const plots = shown.map(
    ({ name, capacity_per_s: eachPerS, instances, instances_as_written: written }): PlotOptions => {
      const load = (demand.services.get(name) as ServiceDemand).stretches.flatMap((stretch) => [
        [stretch.fromMs / 1000, stretch.first.perS],
        [stretch.toMs / 1000, stretch.last.perS],
      ]);
      const capacityOf = (count: number): number[][] => {
        const allPerS = count * eachPerS;
        const leftPerS = first && count > 0 ? survivorsOf(scenario, name, count, summary.faults) * eachPerS : allPerS;
        const [fromS, toS] = [first?.from_s ?? durationS, Math.min(first?.to_s ?? durationS, durationS)];
        const back =
          toS < durationS
            ? [
                [toS, allPerS],
                [durationS, allPerS],
              ]
            : [];
        return [[0, allPerS], [fromS, allPerS], [fromS, leftPerS], [toS, leftPerS], ...back];
      };
      return {
        height: 200,
        marginTop: 40,
        marginLeft: 70,
        x: timeScale(durationS, PLOT_WIDTH),
        y: valueScale("per_s", { zero: true, nice: true, ticks: 4 }),
        marks: [
          nameMark(name, -32),
          eventMarks(spans, durationS, PLOT_WIDTH),
          areaY(load, { x: "0", y1: 0, y2: "1", fill: COLORS.sky, fillOpacity: 0.55 }),
          line(capacityOf(written), { stroke: COLORS.red, strokeWidth: 2, strokeDasharray: "4 2" }),
          line(capacityOf(instances), { stroke: COLORS.blue, strokeWidth: 2 }),
          ruleY([0], { strokeOpacity: 0.4 }),
        ],
      };
    },
  );
  return {
    title: "Load against capacity",
    subtitle: `Requests a second before retries, and what the instances can carry when 100% busy, with no scaling; by formula.${omission}${sourceOf({ summary })}`,
    legend: [
      { label: "load", color: COLORS.sky, opacity: 0.55 },
      { label: "capacity as planned", color: COLORS.blue, shape: "line" },
      { label: "capacity as written", color: COLORS.red, shape: "dashed" },
    ],
    plots,
  };
}
