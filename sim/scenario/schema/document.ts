import * as z from "zod";
import { client } from "./client.js";
import { randomTime } from "./distributions.js";
import { event } from "./event.js";
import { choice, name, named, number, period, positiveTime, section, time, values, whole } from "./fields.js";
import { DEFAULT_ZONE, target } from "./references.js";
import { alertRule, objective } from "./rule.js";
import { service } from "./service.js";

const queue = section({
  consumer: target.describe("The service or endpoint that pulls from it when it has a free worker"),
  ttl: positiveTime.optional().describe("An older message is dropped undelivered"),
  limit: whole(1).optional().describe("Most messages waiting; past it a publish fails"),
  order: choice("fifo", "lifo", "priority").prefault("fifo").describe("Which message is delivered next"),
  ack_timeout: positiveTime.optional().describe("A delivery not done by then has failed, though its work goes on"),
  max_deliveries: whole(1).optional().describe("After this many failed deliveries a message is dead-lettered"),
  backoff: randomTime.prefault(0).describe("Wait before a failed message comes again"),
});
export type QueueConfig = z.output<typeof queue>;

const HUGE = Number.MAX_SAFE_INTEGER;

const limits = section({
  instances: whole(1).prefault(20_000).describe("Instances in all, at the most that scaling can reach"),
  proxy_peers: whole(1).prefault(2_000_000).describe("Proxies times the instances that each one tracks"),
  requests: whole(1, HUGE)
    .prefault(1_000_000_000)
    .describe("Calls, steps and probes expected in one run, and also its retries"),
  records: whole(1).prefault(5_000_000).describe("Calls, tasks and users alive at once"),
  entries: whole(1)
    .prefault(15_000_000)
    .describe("Messages held by one queue, or keys by all caches and per-key limits"),
  events_per_instant: whole(1).prefault(20_000_000).describe("Events while the clock stands still"),
  figures: whole(1).prefault(30_000_000).describe("Metrics and points of series in the result of `run` or `compare`"),
});

export const document = section({
  name: name.prefault("scenario").describe("By default the file's name"),
  description: z.string().optional().describe("Shown in lists and reports"),
  duration: period.describe("Simulated time in which requests are counted"),
  warmup: time.prefault(0).describe("The first part of `duration`, which is not counted"),
  drain: time
    .optional()
    .describe("Longest wait for open requests after `duration`; by default as long, and at least 10m"),
  seed: whole(0, 1e15).prefault(1).describe("The same seed gives the same result"),
  runs: whole(1, 100_000).prefault(10).describe("Runs with different random numbers"),
  load: number(0, 1e9).prefault(1).describe("Multiplies every client's rate or users"),
  interval: positiveTime
    .optional()
    .describe("Width of a series bucket; by default the fewest whole seconds that give at most 600"),
  zones: z.array(name).min(1).max(100).prefault([DEFAULT_ZONE]).describe("Names of the zones"),
  network: section({
    same_zone: randomTime.prefault(0).describe("One way, inside a zone"),
    cross_zone: randomTime.prefault(0).describe("One way, between zones, or to and from what is outside them"),
  })
    .prefault({})
    .describe("Delays between a caller and an instance"),
  clients: named(client).describe("Sources of load"),
  services: named(service).describe("What does the work"),
  queues: named(queue).prefault({}).describe("Message queues. Calling one publishes and returns at once"),
  events: z.array(event).prefault([]).describe("Faults and operators' actions"),
  variants: named(values).prefault({}).describe("What you might ship"),
  cases: named(values).prefault({}).describe("What might happen; crossed with the variants"),
  slo: z.array(objective).prefault([]).describe("`METRIC OP VALUE`, optionally `during FROM..TO` or `during EVENT`"),
  alerts: named(alertRule).prefault({}).describe("`METRIC OP VALUE`, optionally `for TIME` and `over TIME`"),
  placeholders: values
    .prefault({})
    .describe("Guessed values. Every result warns of one until the value at its path differs"),
  limits: limits.prefault({}).describe("Guards against a scenario that would exhaust the machine"),
});
export type DocumentConfig = z.output<typeof document>;
