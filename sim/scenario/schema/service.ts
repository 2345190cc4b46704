import * as z from "zod";
import { randomSize, randomTime } from "./distributions.js";
import {
  choice,
  flag,
  name,
  named,
  number,
  positiveTime,
  section,
  share,
  size,
  status,
  utilisation,
  values,
  whole,
} from "./fields.js";
import { autoscale, kubernetes } from "./kubernetes.js";
import { peerKeys, proxy, rateLimit } from "./proxy.js";
import { serviceName, zoneOrNone } from "./references.js";
import { steps } from "./step.js";

const group = section({
  name: name.optional().describe("For paths and events"),
  count: whole(0).prefault(1).describe("Instances in the group"),
  zone: zoneOrNone.optional().describe("Puts them all in one zone"),
  weight: whole(1, 10_000).prefault(1).describe("Each one's weight at the balancer"),
  backup: flag.prefault(false).describe("Used only when no other can be; its answers count as degraded"),
  ...peerKeys,
  values: values.optional().describe("Overrides the service's keys for this group"),
});
export type GroupConfig = z.output<typeof group>;

/** Keys that a service and each of its endpoints have. */
const work = {
  steps: steps.optional().describe("What a request does, in order. A failed step fails it"),
  time: randomTime.optional().describe("Short for one `wait` step"),
  workers: whole(1).optional().describe("Requests in progress at once on an instance; on an endpoint, a bulkhead"),
  rate_limit: rateLimit.optional().describe("As the proxy's, but one for each instance"),
  shed: z
    .array(
      section({
        priority_below: whole(-1000, 1001).describe("Refuses requests of a lower priority than this"),
        when_busy_above: z
          .union([share, utilisation])
          .describe("When more than this share of workers is taken; waiting requests count, so it may pass 100%"),
      }),
    )
    .optional()
    .describe("Refuses lesser traffic first; needs `workers`"),
};

const endpoint = section(work);
export type Endpoint = z.output<typeof endpoint>;

const workerQueue = section({
  limit: whole(0).optional().describe("Most requests waiting; 0 refuses at once"),
  timeout: positiveTime.optional().describe("Longest wait"),
  order: choice("fifo", "lifo", "priority", "codel").prefault("fifo").describe("Who is served next"),
  target: positiveTime.optional().describe("`codel`: longest wait once the queue is standing (5ms)"),
  interval: positiveTime
    .optional()
    .describe("`codel`: longest wait otherwise, and how long it takes to count as standing (100ms)"),
});
export type WorkerQueueConfig = z.output<typeof workerQueue>;

const slowdown = number(1, 1e6);

const memory = section({
  limit: size.optional().describe("Past this the process is killed"),
  request: size.optional().describe("What the autoscaler divides by; by default `limit`"),
  base: size.prefault(0).describe("Held by an idle process"),
  per_request: randomSize.prefault(0).describe("Held while a request has a worker"),
  leak: randomSize.prefault(0).describe("Kept for each request until a restart"),
  pressure: section({
    above: share.describe("Share of `limit`"),
    slowdown: slowdown.describe("Work takes this many times as long"),
  })
    .optional()
    .describe("Slows the process when memory is short"),
});
export type MemoryConfig = z.output<typeof memory>;

const pool = section({
  to: serviceName.describe("The service that it connects to"),
  size: whole(1, 100_000).prefault(10).describe("Most connections"),
  min_idle: whole(0, 100_000).optional().describe("Idle connections that it keeps open; by default `size`"),
  timeout: positiveTime.prefault("30s").describe("Longest wait for a connection"),
});
export type PoolConfig = z.output<typeof pool>;

const written = section({
  instances: z
    .union([whole(0), z.array(group)])
    .optional()
    .describe("A number, or groups; numbered from 0 and dealt round the zones. By default `autoscale.min`, or 1"),
  zone: zoneOrNone.optional().describe("Puts all instances in one zone; `none` is outside every zone fault"),
  ...work,
  queue: workerQueue.optional().describe("Where requests wait for a worker"),
  cores: number(0.001, 10_000)
    .prefault(1)
    .describe("Shared equally by requests in a `cpu` step, one core each at most"),
  cpu_request: number(0.001, 10_000).optional().describe("What the autoscaler divides by; by default `cores`"),
  endpoints: named(endpoint).optional().describe("Named alternatives to `steps`"),
  memory: memory.optional().describe("What requests hold, and the limit that kills"),
  startup: z
    .union([
      steps,
      section({ steps: steps.describe("Tried again until they succeed") }).transform((given) => given.steps),
      randomTime,
    ])
    .prefault(0)
    .describe("Time from start to serving, or steps that can fail. At time 0 all instances are up and warm"),
  cold: section({
    for: positiveTime.describe("How long it takes to fade"),
    slowdown: slowdown.describe("Work takes this many times as long at first"),
  })
    .optional()
    .describe("Slowness after a start"),
  health: section({
    memory_above: share.optional().describe("Unhealthy above this share of `memory.limit`"),
    cpu_above: share.optional().describe("Unhealthy above this share of its cores, averaged since the probe before"),
    queue_above: whole(0).optional().describe("Unhealthy with more requests waiting than this"),
    steps: steps
      .optional()
      .describe("The probe waits for a worker and runs these; without them it is answered at once"),
  })
    .optional()
    .describe("What a probe is told"),
  error_rate: share.prefault(0).describe("Share of requests answered with an error after their work"),
  status: status.prefault(500).describe("HTTP status of its errors"),
  on_disconnect: choice("continue", "cancel")
    .prefault("continue")
    .describe("What becomes of work whose caller has left"),
  pools: named(pool).optional().describe("Connection pools on each instance, as HikariCP"),
  max_connections: whole(0).optional().describe("Connections that an instance accepts from all pools together"),
  contention: section({
    alpha: number(0, 1000).prefault(0).describe("Cost of waiting for each other request"),
    beta: number(0, 1000).prefault(0).describe("Cost of each pair"),
  })
    .optional()
    .describe("With n in progress, work takes `1 + alpha(n-1) + beta*n(n-1)` times as long"),
  autoscale: autoscale.optional().describe("The Kubernetes HorizontalPodAutoscaler"),
  kubernetes: kubernetes.optional().describe("Runs the instances as pods"),
  cost: number(0, 1e9).optional().describe("Per instance-hour"),
  proxy: proxy.prefault({}).describe("What stands in front. Without it: round robin over all instances, dead ones too"),
});

export const service = written.transform((config) => ({
  ...config,
  instances: config.instances ?? config.autoscale?.min ?? 1,
}));
export type ServiceConfig = z.output<typeof service>;

/** Keys that describe the service as a whole, which a group or a new version cannot have its own value for. */
export const FLEET_KEYS = ["instances", "zone", "proxy", "autoscale"];
