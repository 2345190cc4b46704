import { describeLimit } from "../../capacity/limits.js";
import {
  formatBytes,
  formatMoment,
  formatMs,
  formatNumber,
  formatSeconds,
  formatShare,
  formatValue,
  NO_VALUE,
  plural,
} from "../../report/format.js";
import type { Column } from "../../report/html.js";
import type { Headroom, Plan, QueuePlan, ServicePlan } from "../summary.js";

/** One part of a plan in plain words, which the terminal, the page and the Markdown each lay out in their own way. */
export interface PlanSection {
  id: string;
  title: string;
  lead?: string;
  table?: { columns: Column[]; rows: string[][] };
  notes: string[];
}

export const HEADROOM_PARTS = [
  "baseline",
  "traffic",
  "retry",
  "failure",
  "operational",
] as const satisfies (keyof Headroom)[];

const perS = (rate: number | null): string => formatValue(rate, "per_s");
const numeric = (...labels: string[]): Column[] => labels.map((label) => ({ label, numeric: true }));

export function sectionsOf(plan: Plan): PlanSection[] {
  const sections = [
    plan.unreachable.length > 0 && {
      id: "unreachable",
      title: "Unreachable objectives",
      notes: plan.unreachable.map(({ message }) => message),
    },
    instancesSection(plan),
    ...Object.entries(plan.services).map(([name, service], index) => worksheetSection(plan, name, service, index)),
    headroomSection(plan),
    connectionsSection(plan),
    queuesSection(plan),
    { id: "method", title: "What was simulated", notes: plan.method },
  ];
  return sections.filter((section) => section !== false);
}

/** Beside an unreachable objective a count is only a floor. */
export function answerLabelOf({ unreachable }: Plan): string {
  return unreachable.length > 0 ? "At least" : "Plan for";
}

function instancesSection(plan: Plan): PlanSection {
  const { services } = plan;
  const all = Object.values(services);
  const figures: [string, (service: ServicePlan) => number | null, isOptional?: boolean][] = [
    ["As written", (service) => service.instances_as_written],
    ["Autoscaler max", (service) => service.autoscale_max, true],
    ["Formula", (service) => service.instances_by_formula],
    ["Simulation", (service) => service.instances_by_simulation],
    ["After failover", (service) => service.instances_after_failover, true],
    [answerLabelOf(plan), (service) => service.instances],
    ["Cost/hour", (service) => service.cost_per_hour, true],
  ];
  const shown = figures.filter(
    ([, figureOf, isOptional]) => !isOptional || all.some((service) => figureOf(service) !== null),
  );
  const notes = Object.entries(services).flatMap(([name, { instances, autoscale_min: least, autoscale_max: most }]) => {
    if (instances === null || least === null || most === null || least >= instances) return [];
    const raise = most < instances ? ` Its \`max\` of ${formatNumber(most)} is too low for that.` : "";
    return [
      `"${name}" needs its ${formatNumber(instances)} running before the peak: an autoscaler adds instances only after the load is there, so raise its \`min\` beforehand unless \`brownout run\` shows that it keeps up.${raise}`,
    ];
  });
  const rows = Object.entries(services).map(([name, service]) => [
    name,
    ...shown.map(([, figureOf]) => formatNumber(figureOf(service), 4)),
  ]);
  return {
    id: "instances",
    title: "Instances",
    table: { columns: [{ label: "Service" }, ...numeric(...shown.map(([label]) => label))], rows },
    notes,
  };
}

function limitWorking({ kind, supply, per_request: each }: ServicePlan["limits"][number]): string {
  const time = formatMs(each * 1000);
  if (kind === "cores") return `${plural(supply, "core")} ÷ ${time} of CPU`;
  if (kind === "workers") return `${plural(supply, "worker")} ÷ ${time} held`;
  if (kind === "pool" || kind === "max_conns") return `${plural(supply, "connection")} ÷ ${time} held`;
  if (kind === "memory") return `${formatBytes(supply)} free ÷ ${formatBytes(each)}·s held`;
  if (kind === "contention") return "the top of its scalability curve";
  return each < 1 ? `${perS(supply)} ÷ ${formatShare(each)} of requests` : perS(supply);
}

function spreadRows({ lose_zones: lost }: Plan, service: ServicePlan): string[][] {
  const {
    planned_per_s: planned,
    per_zone_per_s: perZone,
    total_per_s: total,
    zones,
    surviving_share: share,
  } = service;
  if (zones === 0) return [["In all", "outside the zones, so none of it is lost", perS(total)]];
  if (total === null) return [["In all", `it runs in ${plural(zones, "zone")}, so none of it survives`, NO_VALUE]];
  if (!isEven(service)) {
    return [
      ["In all", `${perS(planned)} ÷ the ${formatShare(share)} of instances that survive`, perS(total)],
      ["Fullest zone", `${formatShare((perZone as number) / total)} of ${perS(total)}`, perS(perZone)],
    ];
  }
  return [
    ["Per zone", `${perS(planned)} ÷ ${plural(zones - lost, lost > 0 ? "surviving zone" : "zone")}`, perS(perZone)],
    ["In all", `${perS(perZone)} × ${plural(zones, "zone")}`, perS(total)],
  ];
}

function isEven({ per_zone_per_s: perZone, total_per_s: total, zones }: ServicePlan): boolean {
  return perZone !== null && total !== null && Math.abs(perZone * zones - total) <= 1e-6 * total;
}

function formulaWorking({ lose_zones: lost }: Plan, service: ServicePlan): string {
  const { capacity_per_s: capacity, zones } = service;
  const byZone = lost > 0 && zones > 1;
  if (service.instances_by_formula === null) return "no count is enough";
  if (capacity === null) return byZone ? "one in each zone" : "one is enough";
  if (byZone && isEven(service))
    return `${perS(service.per_zone_per_s)} ÷ ${perS(capacity)}, rounded up, × ${plural(zones, "zone")}`;
  return `${perS(service.total_per_s)} ÷ ${perS(capacity)}, rounded up${byZone ? " in each zone" : ""}`;
}

function worksheetSection(plan: Plan, name: string, service: ServicePlan, index: number): PlanSection {
  const { limits, capacity_per_s: capacity, instances_after_failover: afterFailover } = service;
  const [tightest] = limits;
  const measured = plan.lose_zones > 0 ? "measured under the fault" : "measured at the peak";
  const carried = tightest && `limited by ${describeLimit(tightest)}: ${limitWorking(tightest)}`;
  const rows = [
    ["Peak", `first attempts that reach it, at ${formatMoment(service.peak_at_s)}`, perS(service.peak_per_s)],
    [
      "With retries",
      `${perS(service.peak_per_s)} × ${formatNumber(service.retry_factor, 4)}, ${service.retry_factor_source === "given" ? "as given" : measured}`,
      perS(service.planned_per_s),
    ],
    ...spreadRows(plan, service),
    [
      "One instance",
      tightest?.per_s === capacity ? carried : capacity === null ? "nothing limits it" : "the mean of its groups",
      perS(capacity),
    ],
    ["By formula", formulaWorking(plan, service), formatNumber(service.instances_by_formula)],
    afterFailover === null
      ? ["By simulation", "the fewest that meet the objectives", formatNumber(service.instances_by_simulation)]
      : [
          "After failover",
          "the fewest that meet the objectives once lost zones get no traffic",
          formatNumber(afterFailover),
        ],
  ];
  const others = limits.slice(1).map((limit) => `${describeLimit(limit)} at ${perS(limit.per_s)}`);
  return {
    id: `worksheet-${index + 1}`,
    title: `Worksheet: ${name}`,
    table: { columns: [{ label: "Step" }, { label: "Working" }, ...numeric("Result")], rows },
    notes: [
      service.difference,
      ...(others.length > 0 ? [`The next limits of an instance: ${others.join(", ")}.`] : []),
    ],
  };
}

function headroomSection(plan: Plan): PlanSection | false {
  const rows = Object.entries(plan.services).flatMap(([name, { headroom, instances }]) =>
    headroom ? [[name, ...HEADROOM_PARTS.map((part) => headroom[part].toFixed(1)), formatNumber(instances)]] : [],
  );
  if (rows.length === 0) return false;
  return {
    id: "headroom",
    title: "Headroom",
    lead: "In instances. Baseline is the quietest steady load, traffic the rise to the peak, and failure what the lost zones take. Operational is the rest: short queues, other events and rounding.",
    table: {
      columns: [
        { label: "Service" },
        ...numeric("Baseline", "Traffic", "Retry", "Failure", "Operational", answerLabelOf(plan)),
      ],
      rows,
    },
    notes: [],
  };
}

function connectionsSection({ connections }: Plan): PlanSection | false {
  const entries = Object.entries(connections);
  if (entries.length === 0) return false;
  const rows = entries.map(([name, { demand, demand_at_max, demand_at_plan, limit, pools }]) => [
    name,
    pools
      .map(({ service, instances, size }) => `${formatNumber(instances)} ${service} × ${formatNumber(size)}`)
      .join(" + "),
    ...[demand, demand_at_max, demand_at_plan].map(
      (wanted) => `${formatNumber(wanted)}${wanted > (limit ?? Infinity) ? " (over)" : ""}`,
    ),
    limit === null ? "none" : formatNumber(limit),
  ]);
  return {
    id: "connections",
    title: "Connections",
    lead: "What full pools want. As written counts scale events, and the maximum is the autoscaler's.",
    table: {
      columns: [
        { label: "To" },
        { label: "Instances × pool" },
        ...numeric("As written", "At maximum", "As planned", "Limit"),
      ],
      rows,
    },
    notes: [],
  };
}

function queueNote(name: string, queue: QueuePlan): string {
  if (queue.backlog === 0) return `The consumers of "${name}" keep up, so by formula nothing waits.`;
  const sum = `(${perS(queue.in_per_s)} in − ${perS(queue.out_per_s)} out) × ${formatNumber(queue.build_s)} s = ${formatNumber(queue.backlog)} messages`;
  const drain =
    queue.drain_s === null
      ? "They never drain"
      : `At a net ${perS(queue.backlog / queue.drain_s)} they drain in ${formatSeconds(queue.drain_s)}`;
  if (queue.ttl_s === null) return `"${name}": ${sum}. ${drain}.`;
  const fate =
    (queue.wait_s ?? Infinity) > queue.ttl_s
      ? "beyond its TTL, so messages expire and the real backlog is smaller"
      : "within its TTL";
  return `"${name}": ${sum}. ${drain}. The longest wait is ${fate}.`;
}

function queuesSection({ queues }: Plan): PlanSection | false {
  const entries = Object.entries(queues);
  if (entries.length === 0) return false;
  const rows = entries.flatMap(([name, queue]) =>
    [queue, queue.simulated].map(({ backlog, drain_s, wait_s, expired }, at) => [
      name,
      at === 0 ? "formula" : "simulation",
      formatNumber(backlog),
      drain_s === null ? (at === 0 ? "never" : "not in the run") : formatSeconds(drain_s),
      formatSeconds(wait_s),
      queue.ttl_s === null ? "none" : formatSeconds(queue.ttl_s),
      formatNumber(expired),
    ]),
  );
  return {
    id: "queues",
    title: "Queues",
    lead: "For the scenario as written, with its own instances and events. The simulation is its first run.",
    table: {
      columns: [
        { label: "Queue" },
        { label: "By" },
        ...numeric("Backlog", "Drain time", "Longest wait", "TTL", "Expired"),
      ],
      rows,
    },
    notes: entries.map(([name, queue]) => queueNote(name, queue)),
  };
}
