import { sum } from "d3-array";
import type { Buckets } from "./buckets.js";

/** `absent` is an instance that has not been added yet, or has been removed. */
export const STATES = ["absent", "up", "impaired", "starting", "down", "killed"] as const;
export type State = (typeof STATES)[number];

export const STATE_LABELS: Record<State, string> = {
  absent: "absent",
  up: "up",
  impaired: "impaired",
  starting: "starting",
  down: "down",
  killed: "out of memory",
};

/** The state that an instance spent most of each step in, as a place in `STATES`. A kill shows however brief it was. */
export function statesOf(buckets: Buckets, instance: string): Float64Array {
  const [up, impaired, starting, down] = ["up", "impaired", "starting", "down"].map((state) =>
    buckets.read(`${instance}.${state}`, "mean").map((share) => share || 0),
  );
  const kills = buckets.read(`${instance}.ooms`, "max");
  const stateAt = (step: number): State => {
    if (kills[step] > 0) return "killed";
    const most = Math.max(up[step], starting[step], down[step]);
    if (most === 0) return "absent";
    if (most === down[step]) return "down";
    if (most === starting[step]) return "starting";
    return impaired[step] >= up[step] / 2 ? "impaired" : "up";
  };
  return up.map((_, step) => STATES.indexOf(stateAt(step)));
}

const GAUGES = [
  { metric: "memory_max", label: "memory", merge: "max" },
  { metric: "busy", label: "workers busy", merge: "mean" },
  { metric: "cpu", label: "CPU", merge: "mean" },
] as const;
export type Gauge = (typeof GAUGES)[number];

/** The share that best shows how full a service's instances are: memory where it has a limit, or else the fuller. */
export function gaugeOf(runs: Buckets[], service: string): Gauge {
  const [memory, workers, cpu] = GAUGES;
  if (runs.some((buckets) => buckets.has(`${service}.${memory.metric}`))) return memory;
  const use = ({ metric }: Gauge): number => sum(runs, (buckets) => sum(buckets.read(`${service}.${metric}`, "mean")));
  return use(workers) > use(cpu) ? workers : cpu;
}
