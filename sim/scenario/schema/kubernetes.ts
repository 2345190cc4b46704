import * as z from "zod";
import { choice, number, period, positiveTime, section, share, time, utilisation, whole } from "./fields.js";

const scalingRules = section({
  stabilization_window_seconds: whole(0, 3600).optional().describe("By default 0 up and 300 down"),
  stabilization_window: time.optional().describe("The same, with a unit"),
  select_policy: choice("max", "min", "disabled").prefault("max").describe("Which of the policies applies"),
  policies: z
    .array(
      section({
        type: choice("pods", "percent").describe("What `value` counts"),
        value: whole(1).describe("Most change in one period"),
        period_seconds: whole(1, 1800).optional().describe("By default 15"),
        period: period.optional().describe("The same, with a unit"),
      }),
    )
    .min(1)
    .optional()
    .describe("By default 4 pods or 100% up, and 100% down, every 15s"),
  tolerance: share.optional().describe("For this direction alone"),
});
export type ScalingRules = z.output<typeof scalingRules>;

export const autoscale = section({
  min: whole(1).prefault(1).describe("Fewest instances"),
  max: whole(1).describe("Most instances"),
  cpu: utilisation.optional().describe("Target use of `cpu_request`; 80% if no target is named"),
  memory: utilisation.optional().describe("Target use of `memory.request`"),
  busy: utilisation.optional().describe("Target share of workers in use"),
  backlog: number(0.001, 1e9)
    .optional()
    .describe("Target messages waiting, per instance, in the queues that it consumes"),
  behavior: section({
    scale_up: scalingRules.prefault({}).describe("Limits on growing"),
    scale_down: scalingRules.prefault({}).describe("Limits on shrinking"),
  })
    .optional()
    .describe("As the HPA's; without it the HPA at most doubles in one sync"),
  sync_period: period.prefault("15s").describe("Time between decisions"),
  metric_resolution: period.prefault("15s").describe("Time between metric scrapes"),
  tolerance: share.prefault("10%").describe("No change while the metric is this close to its target"),
});
export type AutoscaleConfig = z.output<typeof autoscale>;

const probe = section({
  period: period.prefault("10s").describe("Time between probes"),
  timeout: positiveTime.prefault("1s").describe("A later answer is a failure"),
  fails: whole(1).prefault(3).describe("Failures in a row that count"),
  passes: whole(1).prefault(1).describe("Successes in a row that count"),
  initial_delay: time
    .optional()
    .describe(
      "Probing begins this long after the container starts. Without it, it begins when `startup` is over, as behind a start-up probe",
    ),
});
export type ProbeConfig = z.output<typeof probe>;

export const kubernetes = section({
  readiness: probe.optional().describe("A pod that fails it gets no traffic"),
  liveness: probe.optional().describe("A pod that fails it is restarted"),
  node_grace: time.prefault("50s").describe("How long a vanished pod keeps getting traffic"),
  evict_after: time.prefault("300s").describe("Further wait until it is replaced"),
  termination_grace: time.prefault("30s").describe("How long a deleted pod may finish its requests"),
});
export type KubernetesConfig = z.output<typeof kubernetes>;
