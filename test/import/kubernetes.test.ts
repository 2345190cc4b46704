import { expect, test } from "vitest";
import { stringify } from "yaml";
import { deployment, imported, refusal, shopText } from "./support.js";

const manifests = (...objects) => ({ "k8s.yaml": objects.map((object) => stringify(object)).join("---\n") });
const apiOf = async (...objects) => (await imported(manifests(...objects))).services.api;
const hpa = (spec, apiVersion = "autoscaling/v2") => ({
  apiVersion,
  kind: "HorizontalPodAutoscaler",
  metadata: { name: "scaler" },
  spec: { scaleTargetRef: { kind: "Deployment", name: "api" }, maxReplicas: 9, ...spec },
});
const metric = (name, target) => ({ type: "Resource", resource: { name, target } });
const requesting = { resources: { requests: { cpu: "500m", memory: "1Gi" } } };

test("a Deployment and its autoscaler give replicas, resources, probes, behavior and a deploy", async () => {
  const { services, cases, yaml } = await imported({ "orders.yaml": shopText("orders.yaml") });
  expect(services.orders).toMatchObject({
    instances: 6,
    cores: 2,
    cpu_request: 0.5,
    memory: { limit: "1Gi", request: "768Mi" },
  });
  expect(services.orders.kubernetes).toEqual({
    readiness: { initial_delay: "0s", period: "5s" },
    liveness: { initial_delay: "40s" },
  });
  expect(services.orders.autoscale).toEqual({
    min: 3,
    max: 12,
    cpu: "60%",
    behavior: {
      scale_down: { stabilization_window_seconds: 120, policies: [{ type: "pods", value: 1, period_seconds: 60 }] },
    },
  });
  expect(cases.deploy.events).toEqual([
    { do: "deploy", service: "orders", at: "1m", max_surge: "50%", max_unavailable: 0, min_ready: "5s" },
  ]);
  expect(yaml).toMatch(/max: 12 +# orders.yaml:44\n/);
});

test("one file, several files, a List and JSON all give the same", async () => {
  const objects = [hpa({ minReplicas: 2 }), deployment(requesting)];
  const list = { apiVersion: "v1", kind: "List", items: objects };
  const { document } = await imported(manifests(...objects));
  expect(document.services.api.autoscale.min).toBe(2);
  for (const files of [
    manifests(list),
    { "k.json": JSON.stringify(list, null, "\t") },
    { a: stringify(objects[0]), b: stringify(objects[1]) },
  ]) {
    expect((await imported(files)).document).toEqual(document);
  }
});

test.each([
  ["250m", "128974848", 0.25, "123Mi"],
  [1.5, "129e6", 1.5, "129MB"],
  ["2", "1.5Gi", 2, "1536Mi"],
  ["100000u", "2G", 0.1, "2GB"],
])("limits of %s and %s are also the requests", async (cpu, memory, cores, bytes) => {
  const api = await apiOf(deployment({ resources: { limits: { cpu, memory } } }));
  expect(api).toMatchObject({ cores, cpu_request: cores, memory: { limit: bytes, request: bytes } });
});

test("a sidecar's request counts for the autoscaler, and its limit does not serve requests", async () => {
  const containers = [
    { name: "envoy", ports: [], resources: { limits: { cpu: "100m" } } },
    { name: "server", resources: { requests: { cpu: "200m" }, limits: { cpu: 1 } } },
  ];
  expect(await apiOf(deployment({}, {}, { containers }))).toMatchObject({ cores: 1, cpu_request: 0.3 });
});

test("behind a start-up probe there is no initial delay, and the guessed start fits its budget", async () => {
  const api = await apiOf(
    deployment({
      startupProbe: { periodSeconds: 2, failureThreshold: 3 },
      livenessProbe: { failureThreshold: 5, periodSeconds: 0 },
    }),
  );
  expect(api.kubernetes).toEqual({ liveness: { fails: 5 } });
  expect(api.startup).toBe("2s");
});

test.each([
  [hpa({ targetCPUUtilizationPercentage: 50 }, "autoscaling/v1"), { cpu: "50%" }],
  [hpa({}), { cpu: "80%" }],
  [hpa({ metrics: [metric("memory", { averageUtilization: 70 })] }), { memory: "70%" }],
  [hpa({ metrics: [metric("cpu", { averageValue: "200m" })] }), { cpu: "40%" }],
  [
    hpa({ metrics: [{ resource: { name: "cpu", targetAverageUtilization: 65 } }] }, "autoscaling/v2beta1"),
    { cpu: "65%" },
  ],
])("an autoscaler's target is a share of the request (%#)", async (scaler, target) => {
  expect((await apiOf(deployment(requesting), scaler)).autoscale).toEqual({ min: 1, max: 9, ...target });
});

test("replicas outside the autoscaler's range go to its bound", async () => {
  expect((await apiOf(deployment(requesting), hpa({ minReplicas: 4 }))).instances).toBe(4);
  expect((await apiOf(deployment(requesting, { replicas: 30 }), hpa({}))).instances).toBe(9);
});

test("a metric that is not modelled, and a request that is missing, are listed and guessed", async () => {
  const external = await imported(
    manifests(deployment(requesting), hpa({ metrics: [{ type: "External", external: {} }] })),
  );
  expect(external.placeholders).toHaveProperty(["services.api.autoscale.cpu"]);
  expect(external.notes).toMatch(/Only CPU and memory metrics/);
  const bare = await imported(manifests(deployment(), hpa({})));
  expect(bare.placeholders).toHaveProperty(["services.api.cpu_request"]);
  expect(bare.notes).toMatch(/no cpu request/);
});

test("a StatefulSet replaces one pod at a time and none on a lost node; Recreate stops them all", async () => {
  const stateful = await imported(manifests(deployment({}, { replicas: 3 }, {}, "StatefulSet")));
  expect(stateful.cases.deploy.events[0]).toMatchObject({ max_surge: 0, max_unavailable: 1 });
  expect(stateful.services.api.kubernetes.evict_after).toBe("366d");
  const recreate = await imported(manifests(deployment({}, { strategy: { type: "Recreate" } })));
  expect(recreate.cases.deploy.events[0]).toMatchObject({ max_surge: 0, max_unavailable: "100%" });
});

test("a toleration sets the eviction, and a spread over zones asks for zones", async () => {
  const tolerations = [
    { key: "dedicated", effect: "NoSchedule" },
    { key: "node.kubernetes.io/unreachable", tolerationSeconds: 20 },
  ];
  const topologySpreadConstraints = [{ topologyKey: "topology.kubernetes.io/zone" }];
  const { services, placeholders } = await imported(
    manifests(deployment({}, {}, { tolerations, topologySpreadConstraints })),
  );
  expect(services.api.kubernetes.evict_after).toBe("20s");
  expect(placeholders.zones).toHaveLength(3);
});

test("one name in two namespaces is two services, each with its own autoscaler", async () => {
  const within = (namespace, object) => ({ ...object, metadata: { ...object.metadata, namespace } });
  const { services } = await imported(
    manifests(within("a", deployment(requesting)), within("b", deployment(requesting)), within("b", hpa({}))),
  );
  expect([services["api.a"].autoscale, services["api.b"].autoscale.max]).toEqual([undefined, 9]);
  expect(await refusal(manifests(deployment(), deployment()))).toMatch(/also at k8s.yaml:1/);
});

test.each([
  [deployment({}, { replica: 3 }), /k8s.yaml:\d+:\d+: Unknown key. Did you mean `replicas`/],
  [deployment({}, { replicas: "three" }), /`replicas` must be a whole number/],
  [deployment({ resources: { limits: { memory: "1GB" } } }), /`memory` must be a quantity/],
  [deployment({ livenessProbe: { successThreshold: 2 } }), /k8s.yaml:14:\d+: .*Kubernetes allows only 1/],
  [{ apiVersion: "networking.istio.io/v1", kind: "DestinationRule" }, /Istio is not supported/],
  [{ static_resources: { clusters: [] } }, /Envoy's configuration is not supported/],
])("a manifest that cannot be used is refused at its line (%#)", async (object, message) => {
  expect(await refusal(manifests(object))).toMatch(message);
});

test("a Helm template, an alias bomb and deep nesting are refused", async () => {
  const head = "kind: Secret\napiVersion: v1\n---\nkind: Deployment\napiVersion: apps/v1\n";
  expect(await refusal({ "a.yaml": `${head}spec:\n  replicas: {{ .Values.count }}\n` })).toMatch(
    /^a.yaml:7:1: This is an unrendered template/,
  );
  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join("\n");
  expect(await refusal({ "a.yaml": `${head}a0: &a0 x\n${bomb}` })).toMatch(/Aliases stand for more than/);
  expect(await refusal({ "a.yaml": `${head}spec: ${"[".repeat(500_000)}` })).toMatch(/^a.yaml:6:\d+: This is nested/);
});

test.each(["deployment", "Deploymnt"])("the kind %s is a slip, not a kind that is left out", async (kind) => {
  const text = JSON.stringify(deployment({}, {}, {}, kind));
  expect(await refusal({ "api.json": text })).toMatch(/^api.json:1:\d+: Unknown kind. Did you mean `Deployment`/);
});

test("a pod is listed as left out only if nothing owns it", async () => {
  const pod = (metadata) => ({ apiVersion: "v1", kind: "Pod", metadata });
  const items = [deployment(), pod({ name: "api-1", ownerReferences: [{ kind: "ReplicaSet" }] }), pod({ name: "own" })];
  const { notes } = await imported({ "all.json": `[\n${items.map((it) => JSON.stringify(it)).join(",\n")}]` });
  expect(notes).toBe("all.json:4: Pod is not supported.");
});
