import { sum } from "d3-array";
import { Block, guessed, type Keys, type Leaf, NEVER_MS, noted, timeText } from "../draft.js";
import type { Field } from "./field.js";

export interface Pod {
  /** The container that serves requests. */
  main: Field;
  /** All that run beside it, and itself. */
  containers: Field[];
}

const SIDECAR = /proxy|envoy|sidecar|agent|exporter|fluent|filebeat|otel|collector|logger|vault/;

export function podOf(template: Field, name: string): Pod | undefined {
  const listed = template.get("spec.containers").items();
  const chosen = template.get("metadata.annotations").child("kubectl.kubernetes.io/default-container").text() ?? name;
  const nameOf = (container: Field): string => container.get("name").text() ?? "";
  const own = listed.filter((container) => !SIDECAR.test(nameOf(container)));
  const main =
    listed.find((it) => nameOf(it) === chosen) ?? own.find((it) => it.get("ports").isSet) ?? own[0] ?? listed[0];
  if (!main) return undefined;
  const starters = template.get("spec.initContainers").items();
  const containers = [...listed, ...starters.filter((it) => it.get("restartPolicy").text() === "Always")];
  for (const other of new Set([...containers, ...starters])) {
    if (other === main) continue;
    other.leaveOut(
      containers.includes(other)
        ? `Only the container on line ${main.at.line} does work. Of this one, only its requests count, for the autoscaler.`
        : "An init container is not run. Add its time to `startup`.",
    );
  }
  return { main, containers };
}

export function limitOf(container: Field, resource: string): Field {
  return container.get(`resources.limits.${resource}`);
}

/** Kubernetes takes the limit for a request that is not given. */
function requestOf(container: Field, resource: string): Field {
  const request = container.get(`resources.requests.${resource}`);
  return request.isSet ? request : limitOf(container, resource);
}

/** The requests of some containers together, which is what an autoscaler divides by. */
export function requestsOf(
  containers: Field[],
  resource: string,
): { amount: number; field: Field; remark?: string } | undefined {
  const fields = containers.map((container) => requestOf(container, resource)).filter((field) => field.quantity());
  if (fields.length === 0) return undefined;
  const amount = Number(sum(fields, (field) => field.quantity()).toPrecision(12));
  return { amount, field: fields[0], remark: fields.length > 1 ? `the sum of ${fields.length} containers` : undefined };
}

export function lacksRequest(containers: Field[], resource: string): Field | undefined {
  return containers.find((container) => !requestOf(container, resource).isSet);
}

/** Kubernetes reads 0 as "not given" in all of a probe's numbers. */
function probeOf(probe: Field, isGated: boolean): Block | undefined {
  if (!probe.isSet) return undefined;
  const given = (key: string): Field | undefined => (probe.get(key).whole() ? probe.get(key) : undefined);
  const count = (key: string): Leaf | undefined => given(key)?.noting(probe.get(key).whole());
  if (isGated)
    given("initialDelaySeconds")?.leaveOut("Behind a start-up probe, probing begins as soon as `startup` is over.");
  probe.get("tcpSocket").leaveOut("A TCP probe passes while the process hangs. The simulated one fails then.");
  const keys = {
    initial_delay: isGated ? undefined : (probe.get("initialDelaySeconds").seconds() ?? noted("0s", probe.at)),
    period: given("periodSeconds")?.seconds(),
    timeout: given("timeoutSeconds")?.seconds(),
    fails: count("failureThreshold"),
    passes: count("successThreshold"),
  };
  return new Block(keys, { from: probe.at });
}

const STARTUP_GUESS_MS = 10_000;

/** A guess that stays clear of the probe that would kill a slower start. */
export function startupOf({ main }: Pod): Leaf {
  const startup = main.get("startupProbe");
  const probe = startup.isSet ? startup : main.get("livenessProbe");
  const [delay, period, fails] = ["initialDelaySeconds", "periodSeconds", "failureThreshold"].map((key) =>
    probe.get(key).whole(),
  );
  const allowedMs = probe.isSet ? 1000 * ((delay ?? 0) + (period || 10) * ((fails || 3) - 1)) : Infinity;
  startup.leaveOut(`A pod is not killed when \`startup\` outlasts this probe's ${timeText(allowedMs)}.`);
  return guessed(timeText(Math.min(STARTUP_GUESS_MS, allowedMs / 2)), "from a container's start until it serves");
}

export function kubernetesOf({ main }: Pod, spec: Field, statefulKind?: Field): Keys {
  const isGated = main.get("startupProbe").isSet;
  const tolerance = spec
    .get("tolerations")
    .items()
    .filter((it) => (it.get("effect").text() || "NoExecute") === "NoExecute")
    .find((it) => (it.get("key").text() || "node.kubernetes.io/unreachable") === "node.kubernetes.io/unreachable");
  const never = (field: Field | undefined, why: string): Leaf | undefined =>
    field?.noting(timeText(NEVER_MS), `never: ${why}`);
  main.get("lifecycle").leaveOut("Hooks are not run: a deleted pod leaves the balancer at once.");
  return {
    readiness: probeOf(main.get("readinessProbe"), isGated),
    liveness: probeOf(main.get("livenessProbe"), isGated),
    termination_grace: spec.get("terminationGracePeriodSeconds").seconds(),
    evict_after:
      never(statefulKind, "a StatefulSet does not replace a pod whose node is lost") ??
      tolerance?.get("tolerationSeconds").seconds() ??
      never(tolerance, "it tolerates a lost node for ever"),
  };
}

const SPRING_VARIABLE =
  /^(?:SERVER_TOMCAT_|SPRING_DATASOURCE_HIKARI_|RESILIENCE4J_|SPRING_PROFILES_ACTIVE$|SPRING_APPLICATION_JSON$|SPRING_THREADS_)/;

/** The constraint that spreads the pods over zones, if there is one. Lists what else bears on where and how they run. */
export function spreadOf({ main }: Pod, template: Field): Field | undefined {
  for (const variable of main.get("env").items()) {
    if (!SPRING_VARIABLE.test(variable.get("name").text() ?? "")) continue;
    variable.leaveOut("This variable overrides Spring's files, but no value of an environment is read.");
  }
  for (const place of [template.get("metadata.annotations"), template.get("metadata.labels")]) {
    const key = place.keys().find((name) => /(?:istio|linkerd)\.io\/inject$/.test(name));
    if (key)
      place.child(key).leaveOut("A mesh's sidecar is not supported: its retries, timeouts and requests are missing.");
  }
  const spec = template.get("spec");
  const repelling = spec.get("affinity.podAntiAffinity");
  const rules = [
    ...spec.get("topologySpreadConstraints").items(),
    ...repelling.get("requiredDuringSchedulingIgnoredDuringExecution").items(),
    ...repelling
      .get("preferredDuringSchedulingIgnoredDuringExecution")
      .items()
      .map((it) => it.get("podAffinityTerm")),
  ];
  spec.get("resources").leaveOut("Resources of the pod as a whole are not read, only those of its containers.");
  const selector = spec.get("nodeSelector");
  const zoneKey = selector.keys().find((name) => name.endsWith("/zone"));
  if (zoneKey)
    selector
      .child(zoneKey)
      .leaveOut("These pods keep to one zone, but here they are dealt over all. Give the service a `zone`.");
  spec.get("affinity").leaveOut("There are no nodes: every new pod finds room, in the zone that has fewest.");
  return rules.find((rule) => rule.get("topologyKey").text()?.endsWith("/zone"));
}
