// What a worker thread runs. It imports the model alone, so that a thread starts quickly and stays small.
import { deserialize } from "node:v8";
import { Tinypool } from "tinypool";
import { UserError } from "../../sim/kernel/errors.js";
import type { RunResult } from "../../sim/metrics/run-result.js";
import { type Policies, simulate } from "../../sim/model/simulate.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { BATCH_MS, type Batch, type BatchDone, failureOf, type Outcome, outOfMemory, packResult } from "./messages.js";
import { importPolicies } from "./policies.js";

const policiesUrl: string | undefined = Tinypool.workerData?.policiesUrl;
let policies: Policies | undefined;
let latest: { id: number; scenario: Scenario } | undefined;

/** Tells what the user can mend from a bug of ours. */
function explained(error: unknown): unknown {
  if (!(error instanceof Error) || error instanceof UserError) return error;
  if (error instanceof RangeError && error.message.includes("allocation failed")) return outOfMemory();
  const frame = policiesUrl && error.stack?.split("\n").find((line) => line.includes(policiesUrl));
  return frame ? new UserError(`A custom policy failed ${frame.trim()}: ${error.message}`) : error;
}

function withoutInstances(
  metrics: RunResult["metrics"],
  { services }: Scenario,
  wanted: string[],
): RunResult["metrics"] {
  const kept: RunResult["metrics"] = {};
  for (const name in metrics) {
    const bracket = name.lastIndexOf("[");
    const isOfInstance = bracket > 0 && Object.hasOwn(services, name.slice(0, bracket));
    if (!isOfInstance || wanted.includes(name)) kept[name] = metrics[name];
  }
  return kept;
}

async function outcomeOf(run: Batch["runs"][number], batch: Batch): Promise<Outcome> {
  const { scenario: id, seed, series, instanceMetrics, objectivesOnly } = run;
  try {
    if (policiesUrl) policies ??= await importPolicies(policiesUrl);
    if (latest?.id !== id) latest = { id, scenario: deserialize(batch.scenarios.get(id) as Uint8Array) };
    const result = simulate(latest.scenario, seed, { series, policies, objectivesOnly });
    if (instanceMetrics) result.metrics = withoutInstances(result.metrics, latest.scenario, instanceMetrics);
    return { result: packResult(result) };
  } catch (error) {
    return { failure: failureOf(explained(error)) };
  }
}

export default async function runBatch(batch: Batch): Promise<BatchDone> {
  const startMs = performance.now();
  const done: BatchDone = { outcomes: [], tookMs: 0 };
  for (const run of batch.runs) {
    done.outcomes.push(await outcomeOf(run, batch));
    done.tookMs = performance.now() - startMs;
    // A grid can go from tiny runs to long ones, and those must be shared with the other threads.
    if (done.tookMs > 4 * BATCH_MS) break;
  }
  // Copied, not transferred: once a thread has given a buffer away, V8 checks every use of every typed array in it.
  return done;
}
