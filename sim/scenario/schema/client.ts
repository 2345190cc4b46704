import * as z from "zod";
import { callPolicy } from "./call-policy.js";
import { randomFactor, randomTime } from "./distributions.js";
import { choice, flag, number, positiveTime, rate, section, time, whole } from "./fields.js";
import { target, zoneName } from "./references.js";

const stage = section({
  rate: rate.optional().describe("A steady rate"),
  ramp_to: rate.optional().describe("A straight climb or fall from the rate before"),
  for: positiveTime.optional().describe("The last stage's rate holds to the end"),
});
export type RateStage = z.output<typeof stage>;

/** The simulator reads no files: whoever loads the scenario puts the file's stages in its place. */
const trafficFile = section({
  file: z.string().describe("A CSV of times and rates, Prometheus JSON, an access log or a JMeter CSV"),
  column: z.union([z.string(), z.number()]).optional().describe("The column or series that holds the rate"),
  dates: choice("day_first", "month_first").optional().describe("How to read a date such as 01/02/2026"),
  decimal: choice("point", "comma").optional().describe("How to read a number such as 1,234"),
  counter: flag.optional().describe("Whether the values are running totals"),
}).transform((_, context): RateStage[] => {
  context.issues.push({ code: "custom", message: "A traffic file can only be read by `loadScenario`.", input: _ });
  return z.NEVER;
});

export const client = section({
  call: target.describe("A service, `service/endpoint` or a queue"),
  rate: z
    .union([rate.transform((perS): RateStage[] => [{ rate: perS }]), z.array(stage).min(1), trafficFile])
    .optional()
    .describe("Open load: one rate, stages or a traffic file"),
  arrivals: choice("poisson", "even").optional().describe("How open load is spaced; `poisson` by default"),
  users: whole(0).optional().describe("Closed load: each user thinks, sends, waits for the outcome, and repeats"),
  think: randomTime.optional().describe("A user's pause before each request"),
  at: time.prefault(0).describe("When the load, and its first stage, begins"),
  for: positiveTime.optional().describe("How long the load lasts"),
  count: whole(1, 100_000).prefault(1).describe("Processes that share the load, each with its own policy state"),
  size: randomFactor.prefault(1).describe("Drawn once per request; multiplies `cpu` steps and `per_request` memory"),
  keys: section({
    count: whole(1, 1_000_000_000).describe("How many different keys"),
    zipf: number(0, 10).prefault(0).describe("Skew of their popularity; 0 is uniform"),
  })
    .optional()
    .describe("What caches, `hash` and per-key limits tell requests apart by"),
  priority: whole(-1000, 1000).prefault(0).describe("Higher matters more"),
  idempotent: flag.prefault(true).describe("False bypasses caches and stops the proxy from resending"),
  zone: zoneName.optional().describe("Where it calls from; by default outside the zones"),
  ...callPolicy,
});
export type Client = z.output<typeof client>;
