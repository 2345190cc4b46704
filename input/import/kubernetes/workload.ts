import { Block, bytesText, guessed, type Keys, type Leaf, noted } from "../draft.js";
import type { Workload } from "../parts.js";
import { type Autoscaler, autoscaleOf } from "./autoscaler.js";
import type { Field } from "./field.js";
import { kubernetesOf, lacksRequest, limitOf, type Pod, podOf, requestsOf, spreadOf, startupOf } from "./pod.js";

const MIB = 2 ** 20;

type Described = Omit<Workload, "name" | "namespace" | "at" | "fronts">;

/** A Deployment or StatefulSet. */
export function workloadOf(object: Field, name: string, autoscaler: Autoscaler | undefined): Described | undefined {
  const template = object.get("spec.template");
  const pod = podOf(template, name);
  if (!pod) return template.get("spec.containers").wrong("a list of at least one container");
  const statefulKind = object.get("kind").text() === "StatefulSet" ? object.get("kind") : undefined;
  const replicas = replicasOf(object.get("spec.replicas"), autoscaler);
  const { cores, keys, autoscale } = resourcesOf(pod, autoscaler);
  const kubernetes = new Block(kubernetesOf(pod, template.get("spec"), statefulKind), { from: object.at });
  const probes = ["readinessProbe", "livenessProbe"].map((probe) => pod.main.get(probe).get("httpGet"));
  return {
    replicas,
    cores,
    keys: { ...keys, startup: startupOf(pod), kubernetes, autoscale: replicas.value === 0 ? undefined : autoscale },
    rollout: statefulKind ? statefulRolloutOf(object.get("spec")) : rolloutOf(object.get("spec")),
    spreadAt: spreadOf(pod, template)?.at,
    httpProbeAt: probes.find((probe) => probe.isSet)?.at,
  };
}

/** What an autoscaler tells of a workload that is not in the files. */
export function scaledOnly(autoscaler: Autoscaler): Described {
  const { object, min } = autoscaler;
  object.get("spec.scaleTargetRef").leaveOut("The workload that this scales is not in these files.");
  const { cores, keys, autoscale } = resourcesOf(undefined, autoscaler);
  return {
    replicas: noted(min, object.get("spec.minReplicas").at, "the autoscaler's least"),
    cores,
    keys: {
      ...keys,
      startup: guessed("10s", "from a pod's start until it serves"),
      kubernetes: new Block({}, { from: object.at }),
      autoscale,
    },
  };
}

function replicasOf(field: Field, autoscaler: Autoscaler | undefined): Leaf {
  const written = field.whole();
  if (written === 0) field.leaveOut("With 0 replicas every request fails, and no autoscaler acts.");
  const wanted = written ?? 1;
  if (!autoscaler || wanted === 0 || (wanted >= autoscaler.min && wanted <= autoscaler.max)) {
    return noted(wanted, field.at, field.isSet ? undefined : "the default of `replicas`");
  }
  const bound = wanted < autoscaler.min ? "min" : "max";
  return noted(
    autoscaler[bound],
    autoscaler.object.get(`spec.${bound}Replicas`).at,
    "the autoscaler goes straight to this bound",
  );
}

function resourcesOf(
  pod: Pod | undefined,
  autoscaler: Autoscaler | undefined,
): { cores: number; keys: Keys; autoscale?: Block } {
  const cpuLimit = pod && limitOf(pod.main, "cpu");
  const memoryLimit = pod && limitOf(pod.main, "memory");
  const cpu = requestFor("cpu", pod, autoscaler);
  const memory = requestFor("memory", pod, autoscaler);
  const cores = cpuLimit?.quantity() || Math.ceil(cpu?.amount ?? 1);
  const limitBytes = memoryLimit?.quantity() || undefined;
  const roomBytes = Math.min(limitBytes ?? Infinity, memory?.amount ?? Infinity);
  // Small enough that a thousand requests at once fit, so that no guess makes up an OOM kill.
  const memoryKeys = {
    limit: memoryLimit?.noting(limitBytes && bytesText(limitBytes)),
    request: memory?.leaf,
    base: guessed(bytesText(Math.floor(roomBytes / 2 / MIB) * MIB), "what an idle process holds"),
    per_request: guessed(
      bytesText(Math.min(256, Math.floor(roomBytes / 4 / MIB)) * 1024),
      "what a request holds while it is worked on",
    ),
  };
  const keys = {
    cores: cpuLimit?.quantity()
      ? cpuLimit.noting(cores)
      : guessed(cores, "with no CPU limit, what its node can spare", pod?.main.at),
    cpu_request: cpu?.leaf,
    memory: roomBytes < Infinity ? new Block(memoryKeys) : undefined,
  };
  return {
    cores,
    keys,
    autoscale: autoscaler && autoscaleOf(autoscaler, { cpu: cpu?.amount ?? 1, memory: memory?.amount ?? 1 }),
  };
}

function requestFor(
  resource: "cpu" | "memory",
  pod: Pod | undefined,
  autoscaler: Autoscaler | undefined,
): { amount: number; leaf: Leaf } | undefined {
  const written = (amount: number): number | string => (resource === "cpu" ? amount : bytesText(amount));
  const metric = autoscaler?.metrics.find((it) => it.resource === resource);
  const named = pod?.containers.filter(
    (it) => metric?.container !== undefined && it.get("name").text() === metric.container,
  );
  if (metric?.container !== undefined && pod && named?.[0] !== pod.main) {
    metric.field.leaveOut("This metric is of a container that does no work here. It is applied to the one that does.");
  }
  const containers = pod && metric?.container !== undefined ? [pod.main] : (pod?.containers ?? []);
  if (metric?.percent) {
    lacksRequest(containers, resource)?.leaveOut(
      `This container has no ${resource} request. Unless a LimitRange gives it one, the real autoscaler cannot use that metric.`,
    );
  }
  const requests = requestsOf(containers, resource);
  if (requests)
    return { amount: requests.amount, leaf: noted(written(requests.amount), requests.field.at, requests.remark) };
  if (!metric) return undefined;
  if (metric.amount)
    return {
      amount: metric.amount,
      leaf: noted(written(metric.amount), metric.field.at, "the autoscaler's average value"),
    };
  const amount = resource === "cpu" ? 1 : 512 * MIB;
  return { amount, leaf: guessed(written(amount), `the pod's ${resource} request`) };
}

function rolloutOf(spec: Field): Keys {
  const type = spec.get("strategy.type");
  const min_ready = spec.get("minReadySeconds").seconds();
  if (type.choice("RollingUpdate", "Recreate") === "recreate") {
    return {
      max_surge: type.noting(0),
      max_unavailable: type.noting("100%", "Recreate stops every pod first"),
      min_ready,
    };
  }
  const [surge, unavailable] = ["maxSurge", "maxUnavailable"].map((key) => spec.get(`strategy.rollingUpdate.${key}`));
  return {
    max_surge: surge.noting(surge.countOrShare()),
    max_unavailable: unavailable.noting(unavailable.countOrShare()),
    min_ready,
  };
}

function statefulRolloutOf(spec: Field): Keys | undefined {
  const strategy = spec.get("updateStrategy");
  if (strategy.get("type").choice("RollingUpdate", "OnDelete") === "ondelete") return undefined;
  const [partition, unavailable] = ["partition", "maxUnavailable"].map((key) => strategy.get(`rollingUpdate.${key}`));
  if (partition.whole()) partition.leaveOut("`partition`: a deploy replaces every pod.");
  if (spec.get("podManagementPolicy").text() !== "Parallel")
    spec.leaveOut("Pods that are added start together, not one after another.");
  return {
    max_surge: noted(0, strategy.at, "a StatefulSet replaces its pods in place"),
    max_unavailable: noted(unavailable.countOrShare() ?? 1, unavailable.at),
    min_ready: spec.get("minReadySeconds").seconds(),
  };
}
