import * as z from "zod";
import { parseShare } from "../units.js";
import { randomFactor, randomTime } from "./distributions.js";
import {
  field,
  name,
  oneOrList,
  positiveTime,
  readWhole,
  section,
  share,
  status,
  time,
  values,
  whole,
} from "./fields.js";
import { alertName, serviceName, zoneName } from "./references.js";

const start = {
  name: name.optional().describe("For paths, objectives and charts"),
  at: time.optional().describe("When it begins"),
  when: alertName.optional().describe("In place of `at`: a runbook step that follows this alert"),
  after: time.optional().describe("How long after the alert"),
};
const span = { ...start, for: positiveTime.optional().describe("How long; without it, it lasts") };
const service = serviceName.optional().describe("Only this service");

const fault = {
  ...span,
  zone: oneOrList(zoneName).optional().describe("Only these zones, instances started there meanwhile included"),
  service,
  group: name.optional().describe("Only this group"),
  instance: oneOrList(whole(0)).optional().describe("Only these instances, by number"),
  share: share
    .optional()
    .describe("Only this share of each service's matching instances, the lowest-numbered, rounded up"),
};

/** A number of instances, or a share of them written with `%`. */
const instancesOrShare = field(
  (value): { count: number } | { share: number } =>
    String(value).includes("%") ? { share: parseShare(value) } : { count: readWhole(0)(value) },
  { type: ["integer", "string"], title: "integer or percent" },
);

export const event = z.discriminatedUnion("do", [
  section({ do: z.literal("crash"), ...fault }).describe(
    "Work is reset and connections are refused; the instance starts when it ends",
  ),
  section({ do: z.literal("blackhole"), ...fault }).describe(
    "The host vanishes: nothing is answered or refused; it starts when it ends",
  ),
  section({ do: z.literal("hang"), ...fault }).describe(
    "New requests and probes are accepted and never answered; a restart cures it",
  ),
  section({ do: z.literal("pause"), ...fault }).describe("All work freezes, arrivals queue, and everything resumes"),
  section({
    do: z.literal("slow"),
    ...fault,
    factor: randomFactor.describe("Work takes this many times as long; drawn for each instance"),
  }).describe("Slows work, also that under way"),
  section({
    do: z.literal("latency"),
    ...fault,
    delay: randomTime.describe("Added once to each request's round trip"),
  }).describe("Slows the network to the instance"),
  section({
    do: z.literal("errors"),
    ...fault,
    error_rate: share.prefault(1).describe("Share of requests answered with an error after their work"),
    status: status.optional().describe("By default the service's"),
  }).describe("Requests fail while probes pass"),
  section({ do: z.literal("unhealthy"), ...fault }).describe("Probes fail while requests succeed"),
  section({ do: z.literal("partition"), ...span, between: z.array(zoneName).length(2).describe("Two zones") }).describe(
    "What crosses between two zones is lost",
  ),
  section({ do: z.literal("scale"), ...span, service, to: whole(0).describe("The number of instances") }).describe(
    "Adds or removes instances; with `for`, goes back afterwards",
  ),
  section({ do: z.literal("flush"), ...start, service }).describe(
    "Empties the caches in front of a service, on calls to it and on its steps",
  ),
  section({
    do: z.literal("deploy"),
    ...start,
    service,
    max_surge: instancesOrShare.prefault("25%").describe("Extra instances allowed"),
    max_unavailable: instancesOrShare.prefault("25%").describe("Missing instances allowed"),
    min_ready: time.prefault(0).describe("How long a new instance must be ready to count"),
    values: values.prefault({}).describe("How the new version differs from the service as written"),
  }).describe("A rolling update"),
  section({ do: z.literal("set"), ...span, values: values.describe("Paths from the top of the scenario") }).describe(
    "An operator changes settings; with `for`, changes them back",
  ),
]);
export type EventConfig = z.output<typeof event>;
