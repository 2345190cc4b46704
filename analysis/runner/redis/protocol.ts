import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { deflate, inflate } from "node:zlib";
import * as z from "zod";
import { UserError } from "../../../sim/kernel/errors.js";
import { checkScenario } from "../../../sim/scenario/checks/index.js";
import { valueAt } from "../../../sim/scenario/paths.js";
import type { Scenario } from "../../../sim/scenario/scenario.js";
import { digestOf } from "../../family.js";
import { buildId } from "../../installation.js";
import type { Outcome } from "../messages.js";

/** Every key of ours begins with this, so a server can be shared with other work. */
export const PREFIX = "brownout";

/** How often each side shows that it is alive, and looks at the other. */
export const BEAT_MS = 1000;
/** A command's keys, and a queue's bookkeeping, vanish this long after the last sign of life. */
export const KEEP_MS = 30_000;

export const commandKey = (command: string): string => `${PREFIX}:command:${command}`;
export const repliesKey = (command: string): string => `${PREFIX}:replies:${command}`;

/** Each build, and each policies module, has a queue of its own, so no worker ever takes a run that it would do differently. */
export function queueNameOf(policies: string | null): string {
  return `runs-${buildId()}${policies === null ? "" : `-${policies}`}`;
}

/** The module itself never travels. Both sides have their own copy, and compare digests. */
export function policiesDigestOf(url: string | undefined): string | null {
  try {
    return url === undefined ? null : digestOf(readFileSync(new URL(url), "utf8").replaceAll("\r\n", "\n"));
  } catch (error) {
    throw new UserError(`The policies in ${url} could not be loaded: ${(error as Error).message}`);
  }
}

export const jobData = z.strictObject({
  /** Who is waiting for it. */
  command: z.uuid(),
  ticket: z.int().nonnegative(),
  seed: z.int().nonnegative(),
  series: z.boolean(),
  instanceMetrics: z.array(z.string()).optional(),
  objectivesOnly: z.boolean().optional(),
  /** JSON. */
  scenario: z.string(),
});
export type JobData = z.infer<typeof jobData>;

/** A job's scenario, put through the checks that a file's goes through. Throws `UserError`. */
export function readScenario(json: string): Scenario {
  try {
    const scenario: Scenario = JSON.parse(json, (key, value) => {
      if (key === "__proto__" || value === "__proto__") throw new Error("it uses the name __proto__");
      return value;
    });
    // A `set` event writes at these paths, so they must stay inside the scenario.
    for (const { path } of scenario.events.flatMap(({ changes }) => changes)) {
      const isPath = path.every((key) => typeof key === "string" || typeof key === "number");
      if (!isPath || valueAt(scenario, path.slice(0, -1)) === undefined) throw new Error("it sets what is not there");
    }
    const amounts = [scenario.duration, scenario.drain, scenario.interval, scenario.limits.records];
    if (!amounts.every(Number.isFinite)) throw new Error("it is incomplete");
    const [problem] = checkScenario(scenario);
    if (problem) throw new Error(problem.message);
    return scenario;
  } catch (error) {
    throw new UserError(`The job does not hold a valid scenario: ${(error as Error).message}`);
  }
}

export interface Reply {
  ticket: number;
  worker: string;
  outcome: Outcome;
}

const figure = z.number().nullable();
const replyHead = z.object({
  ticket: z.int(),
  worker: z.string(),
  outcome: z.union([
    z.object({ failure: z.object({ name: z.string(), message: z.string() }) }),
    z.object({
      result: z.object({
        seed: z.number(),
        metrics: z.record(z.string(), figure),
        objectives: z.array(z.object({ value: figure, holds: z.boolean() })),
        events: z.array(z.object({ name: z.string(), from_s: z.number(), to_s: figure })),
        timeline: z
          .object({ time_s: z.array(z.number()), names: z.array(z.string()), rows: z.array(z.int().min(0)) })
          .nullable(),
      }),
    }),
  ]),
});

/** A line of JSON and then the series as they lie in memory, deflated together. No digit is lost either way. */
export function encodeReply(reply: Reply): Promise<Buffer> {
  const result = "result" in reply.outcome ? reply.outcome.result : null;
  const head = JSON.stringify(result ? { ...reply, outcome: { result: { ...result, values: null } } } : reply);
  const values = new Uint8Array(result?.values?.buffer ?? new ArrayBuffer(0));
  return promisify(deflate)(Buffer.concat([Buffer.from(`${head}\n`), values]), { level: 1 });
}

export async function decodeReply(bytes: Buffer): Promise<Reply> {
  const whole = await promisify(inflate)(bytes);
  const headEnd = whole.indexOf("\n");
  // The schema only checks. What it gives back has its keys in another order, and output must not.
  const reply: Reply = JSON.parse(whole.toString("utf8", 0, headEnd));
  replyHead.parse(reply);
  if ("result" in reply.outcome && reply.outcome.result.timeline) {
    const { names, rows, time_s } = reply.outcome.result.timeline;
    reply.outcome.result.values = new Float64Array(new Uint8Array(whole.subarray(headEnd + 1)).buffer);
    const rowCount = 1 + rows.reduce((last, row) => Math.max(last, row), 0);
    if (rows.length !== names.length || reply.outcome.result.values.length !== rowCount * time_s.length)
      throw new Error("its series are cut short");
  }
  return reply;
}
