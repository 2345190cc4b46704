import { Block, defined, guessed, type Keys, type Leaf, noted, percentText } from "../draft.js";
import type { Field } from "./field.js";

/** A target for CPU or memory: a share of the pods' requests, or an amount for each pod. */
export interface Metric {
  resource: string;
  field: Field;
  percent?: number;
  amount?: number;
  /** Set if only one container counts. */
  container?: string;
}

export interface Autoscaler {
  object: Field;
  min: number;
  max: number;
  metrics: Metric[];
  /** It has metrics, and none of them is CPU or memory. */
  isForeign: boolean;
}

export function autoscalerOf(object: Field): Autoscaler {
  const spec = object.get("spec");
  const max = spec.get("maxReplicas");
  if (!max.isSet) max.wrong("given");
  if (spec.get("minReplicas").whole() === 0) spec.get("minReplicas").leaveOut("Scaling to zero: one pod always stays.");
  const annotations = object.get("metadata.annotations");
  for (const key of ["metrics", "behavior"]) {
    const annotation = annotations.child(`autoscaling.alpha.kubernetes.io/${key}`);
    annotation.leaveOut("Settings in annotations are not read. Export the autoscaler as `autoscaling/v2`.");
  }
  const written = spec.get("metrics").items();
  const metrics = written.flatMap((metric) => metricOf(metric) ?? []);
  const v1 = spec.get("targetCPUUtilizationPercentage");
  if (written.length === 0) metrics.push({ resource: "cpu", field: v1, percent: v1.whole() ?? 80 });
  const min = spec.get("minReplicas").whole() || 1;
  return { object, min, max: max.whole() ?? min, metrics, isForeign: metrics.length === 0 };
}

function metricOf(metric: Field): Metric | undefined {
  const source = metric.get(metric.get("containerResource").isSet ? "containerResource" : "resource");
  const resource = source.get("name").text();
  if (resource !== "cpu" && resource !== "memory") {
    metric.leaveOut(
      "Only CPU and memory metrics are imported. `autoscale.busy` or `backlog` may come close to this one.",
    );
    return undefined;
  }
  // v2beta1 has them beside the name.
  const either = (v2: string, beta: string): Field => source.get(source.get("target").isSet ? `target.${v2}` : beta);
  const [percent, amount] = [
    either("averageUtilization", "targetAverageUtilization"),
    either("averageValue", "targetAverageValue"),
  ];
  if (!percent.whole() && !amount.quantity())
    return source.get("target").wrong("an `averageUtilization` or `averageValue` above 0");
  const target = percent.whole()
    ? { field: percent, percent: percent.whole() }
    : { field: amount, amount: amount.quantity() };
  return { resource, ...target, container: source.get("container").text() };
}

/** `requests` are the amounts that the scenario's utilisation is a share of. */
export function autoscaleOf(
  { object, min, max, metrics, isForeign }: Autoscaler,
  requests: Record<string, number>,
): Block {
  const spec = object.get("spec");
  const targetOf = (resource: string): Leaf | undefined => {
    const percents = metrics
      .filter((metric) => metric.resource === resource)
      .map((metric) => ({ ...metric, value: metric.percent ?? (100 * (metric.amount ?? 0)) / requests[resource] }));
    // The largest proposal wins, and the lowest target makes it.
    const [lowest] = percents.sort((a, b) => a.value - b.value);
    const remark = lowest?.amount ? "its average value, as a share of the request" : undefined;
    return lowest && noted(percentText(lowest.value), lowest.field.at, remark);
  };
  const behavior = spec.get("behavior");
  const rules = { scale_up: rulesOf(behavior.get("scaleUp")), scale_down: rulesOf(behavior.get("scaleDown")) };
  const keys = {
    min: noted(min, spec.get("minReplicas").at),
    max: noted(max, spec.get("maxReplicas").at),
    cpu: isForeign
      ? guessed("80%", "stands in for a metric that is not modelled", spec.get("metrics").at)
      : targetOf("cpu"),
    memory: targetOf("memory"),
    behavior: behavior.isSet ? new Block(rules, { from: behavior.at }) : undefined,
  };
  return new Block(keys, { from: object.at });
}

function rulesOf(rules: Field): Block | undefined {
  if (!rules.isSet) return undefined;
  const [window, select, tolerance] = ["stabilizationWindowSeconds", "selectPolicy", "tolerance"].map((key) =>
    rules.get(key),
  );
  const policies = rules
    .get("policies")
    .items()
    .map((policy) => {
      const [value, period_seconds] = [policy.get("value").whole(), policy.get("periodSeconds").whole()];
      return noted(defined({ type: policy.get("type").choice("Pods", "Percent"), value, period_seconds }), policy.at);
    });
  const keys: Keys = {
    stabilization_window_seconds: window.noting(window.whole()),
    select_policy: select.noting(select.choice("Max", "Min", "Disabled")),
    policies: policies.length > 0 ? policies : undefined,
    tolerance: tolerance.noting(tolerance.quantity()),
  };
  return new Block(keys, { from: rules.at });
}
