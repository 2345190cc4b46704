import * as z from "zod";
import type { Distribution } from "../../kernel/distribution.js";
import { type CallPolicy, callPolicy } from "./call-policy.js";
import { randomFactor, randomTime } from "./distributions.js";
import { name, section, share } from "./fields.js";
import { target } from "./references.js";

/** Exactly one of `cpu`, `wait`, `call`, `parallel` and `steps` is set. */
export interface Step extends CallPolicy {
  name?: string;
  chance: number;
  repeat: Distribution;
  cpu?: Distribution;
  wait?: Distribution;
  call?: string;
  parallel?: Step[];
  steps?: Step[];
}

export const STEP_KINDS = ["cpu", "wait", "call", "parallel", "steps"] as const;

export const steps: z.ZodType<Step[]> = z.lazy(() => z.array(step));

const step = section({
  name: name.optional().describe("For paths and metrics; a call goes by its target's by default"),
  cpu: randomTime.optional().describe("Work on the instance's shared cores"),
  wait: randomTime.optional().describe("Time that takes no core"),
  call: target.optional().describe("A service, `service/endpoint` or a queue"),
  parallel: steps.optional().describe("Steps that run side by side; fails at the first failure"),
  steps: steps.optional().describe("Steps that run in order, under one policy"),
  chance: share.prefault(1).describe("Share of requests that take this step"),
  repeat: randomFactor
    .prefault(1)
    .describe("Times it runs. The policy of `steps` covers all rounds; a call's covers each"),
  pool: name.optional().describe("The pool to borrow a connection from"),
  ...callPolicy,
}).meta({ id: "step" });
