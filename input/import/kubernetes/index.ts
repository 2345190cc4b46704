import { group, least } from "d3-array";
import { distance } from "fastest-levenshtein";
import { isMap, valueAt } from "../../../sim/scenario/paths.js";
import { type Log, placeText } from "../log.js";
import type { Workload } from "../parts.js";
import type { YamlDocument } from "../yaml.js";
import { autoscalerOf } from "./autoscaler.js";
import { Field } from "./field.js";
import { scaledOnly, workloadOf } from "./workload.js";

const WORKLOADS = ["Deployment", "StatefulSet"];
const READ = [...WORKLOADS, "HorizontalPodAutoscaler", "Service"];
const MADE = ["Pod", "ReplicaSet", "ControllerRevision", "EndpointSlice"];
/** Kinds that have no bearing on requests. */
const HARMLESS =
  /^(?:Secret|SealedSecret|ExternalSecret|ConfigMap|Namespace|ServiceAccount|(?:Cluster)?Role(?:Binding)?|PersistentVolume(?:Claim)?|StorageClass|CustomResourceDefinition|NetworkPolicy|(?:Service|Pod)Monitor|PrometheusRule|Certificate|(?:Cluster)?Issuer)$/;

export function isManifest({ value }: YamlDocument): boolean {
  return [value]
    .flat()
    .some(
      (it) => isMap(it) && typeof it.kind === "string" && ("apiVersion" in it || "metadata" in it || "items" in it),
    );
}

function objectsIn(field: Field): Field[] {
  if (Array.isArray(field.value)) return field.items().flatMap(objectsIn);
  return /List$/.test(field.get("kind").text() ?? "") ? field.get("items").items().flatMap(objectsIn) : [field];
}

const kindOf = (object: Field): string => object.get("kind").text() ?? "";
const nameOf = (object: Field): string =>
  object.get("metadata.name").text() ?? object.get("metadata.name").wrong("given") ?? "";
const namespaceOf = (object: Field): string | undefined => object.get("metadata.namespace").text();

/** Of objects with the right name or labels, those in the namespace of `other`. One without any takes kubectl's. */
function beside(candidates: Field[] | undefined, other: Field): Field[] {
  const same = candidates?.filter((it) => namespaceOf(it) === namespaceOf(other)) ?? [];
  return same.length > 0 ? same : (candidates?.filter((it) => !namespaceOf(it) || !namespaceOf(other)) ?? []);
}

export function readKubernetes(documents: YamlDocument[], log: Log): Workload[] {
  const objects = documents.flatMap((document) => objectsIn(new Field(document, [], log)));
  const read = objects.filter((object) => isRead(object));
  const owners = read.filter((object) => WORKLOADS.includes(kindOf(object)));
  const ownersByName = group(owners, nameOf);
  checkDuplicates(read, log);

  const scalers = new Map<Field, Field>();
  const orphans: Workload[] = [];
  for (const scaler of read.filter((object) => kindOf(object) === "HorizontalPodAutoscaler")) {
    const target = scaler.get("spec.scaleTargetRef");
    const name = target.get("name").text() ?? target.get("name").wrong("given") ?? "";
    const [owner] = beside(
      ownersByName.get(name)?.filter((it) => kindOf(it) === (kindOf(target) || kindOf(it))),
      scaler,
    );
    if (!owner)
      orphans.push({
        name,
        namespace: namespaceOf(scaler),
        at: scaler.at,
        fronts: [],
        ...scaledOnly(autoscalerOf(scaler)),
      });
    else if (scalers.has(owner)) scaler.leaveOut("A second autoscaler for one workload is not imported.");
    else scalers.set(owner, scaler);
  }
  const fronts = frontsOf(
    read.filter((object) => kindOf(object) === "Service"),
    owners,
  );
  const workloads = owners.flatMap((owner): Workload[] => {
    const [name, scaler] = [nameOf(owner), scalers.get(owner)];
    const described = workloadOf(owner, name, scaler && autoscalerOf(scaler));
    return described
      ? [{ name, namespace: namespaceOf(owner), at: owner.at, fronts: fronts.get(owner) ?? [], ...described }]
      : [];
  });
  return [...workloads, ...orphans];
}

/** Lists an object that is not read and might matter. */
function isRead(object: Field): boolean {
  const kind = kindOf(object);
  const api = object.get("apiVersion").text() ?? "";
  if (READ.includes(kind) && !/\.(?:dev|io|com)\//.test(api)) return true;
  // `kubectl get all` prints what a workload has made beside the workload.
  if (MADE.includes(kind) && object.get("metadata.ownerReferences").isSet) return false;
  const meant = READ.find(
    (name) => name !== kind && distance(name.toLowerCase(), kind.slice(0, 80).normalize("NFKC").toLowerCase()) <= 1,
  );
  if (meant) object.log.error(object.get("kind").at, `Unknown kind. Did you mean \`${meant}\`?`);
  const shown = /^[A-Z][A-Za-z0-9]{1,40}$/.test(kind) ? kind : "This kind of object";
  if (api.includes("istio.io"))
    object.leaveOut(
      `Istio is not supported, so ${shown} is not read. A proxy's \`outlier\` takes Envoy's field names.`,
    );
  else if (!HARMLESS.test(kind)) object.leaveOut(`${shown} is not supported.`);
  else if (
    kind === "ConfigMap" &&
    object
      .get("data")
      .keys()
      .some((key) => /\.conf$|^application.*\.(?:ya?ml|properties)$/.test(key))
  ) {
    object.leaveOut("Files inside a ConfigMap are not read. Save them, and import them too.");
  }
  return false;
}

function checkDuplicates(objects: Field[], log: Log): void {
  const same = group(objects, (object) => [kindOf(object), namespaceOf(object), nameOf(object)].join("/"));
  for (const [first, second] of same.values()) {
    if (!second) continue;
    log.error(
      second.at,
      `This object is also at ${placeText(first.at)}. If one patches the other, import what \`kubectl kustomize\` prints.`,
    );
  }
}

function frontsOf(services: Field[], owners: Field[]): Map<Field, Workload["fronts"]> {
  const pairsOf = (labels: Field): string[] => labels.keys().map((key) => `${key}=${valueAt(labels.value, [key])}`);
  const labels = new Map(owners.map((owner) => [owner, pairsOf(owner.get("spec.template.metadata.labels"))]));
  const holders = group(
    owners.flatMap((owner) => labels.get(owner)?.map((pair) => ({ pair, owner })) ?? []),
    ({ pair }) => pair,
  );
  const fronts = new Map<Field, Workload["fronts"]>();
  for (const service of services) {
    const spec = service.get("spec");
    const selector = pairsOf(spec.get("selector"));
    const labelled = (
      least(
        selector.map((pair) => holders.get(pair) ?? []),
        ({ length }) => length,
      ) ?? []
    )
      .map(({ owner }) => owner)
      .filter((owner) => selector.every((pair) => labels.get(owner)?.includes(pair)));
    const selected = beside(labelled, service);
    if (selected.length > 1)
      service.leaveOut("This Service spreads requests over several workloads. Here each has traffic of its own.");
    if (spec.get("sessionAffinity").text() === "ClientIP")
      spec.get("sessionAffinity").leaveOut("Requests belong to no session.");
    for (const key of ["trafficDistribution", "externalTrafficPolicy", "internalTrafficPolicy"]) {
      if (spec.get(key).text() !== "Cluster")
        spec.get(key).leaveOut(`\`${key}\`: any pod may be picked. See the proxy's \`prefer_zone\`.`);
    }
    const front = { name: nameOf(service), at: service.at, isHeadless: spec.get("clusterIP").text() === "None" };
    for (const owner of selected) fronts.getOrInsert(owner, []).push(front);
  }
  return fronts;
}
