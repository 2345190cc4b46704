import { allSteps, targetOf } from "../../sim/scenario/graph.js";
import type { Evidence, Harm } from "./evidence.js";
import type { Span } from "./timeline.js";

export interface Saturation {
  service: string;
  metric: "cpu" | "busy";
  span: Span;
  harm: Harm | undefined;
}

export const FULL = 0.95;
const LEAST_S = 10;
/** With no failure to show for it, a resource must be full for longer: a queue near capacity has long busy spells. */
const WITH_BROKEN_OBJECTIVE_S = 30;
const WITHOUT_OBJECTIVES_S = 60;

/** The stretches in which a service's cores or workers were full and it mattered, the earliest first. */
export function saturationsOf(evidence: Evidence, service: string): Saturation[] {
  const { timeline, scenario } = evidence;
  const matters = ({ metric, span, harm }: Saturation): boolean => {
    if (harm) return true;
    if (scenario.slo.length > 0) return evidence.breaksObjective && timeline.lengthS(span) >= WITH_BROKEN_OBJECTIVE_S;
    return timeline.lengthS(span) >= WITHOUT_OBJECTIVES_S && timeline.mean(`${service}.${metric}`, span) >= 0.995;
  };
  return (["cpu", "busy"] as const)
    .flatMap((metric) =>
      timeline
        .stretches((span) => timeline.mean(`${service}.${metric}`, span) >= FULL, LEAST_S)
        .map((span) => ({ service, metric, span, harm: evidence.harm(service, span) })),
    )
    .filter(matters)
    .sort((a, b) => a.span.from - b.span.from);
}

export function resourceOf({ service, metric }: Saturation): string {
  return `the ${metric === "cpu" ? "cores" : "workers"} of "${service}"`;
}

/** The services that a service's own steps wait for. */
export function calleesOf({ scenario }: Evidence, service: string): string[] {
  const targets = allSteps(scenario.services[service]).flatMap(({ step }) =>
    step.call === undefined ? [] : [targetOf(scenario, step.call)],
  );
  return [...new Set(targets.filter(({ kind }) => kind === "service").map(({ name }) => name))];
}
