import { sum } from "d3-array";
import { expectedStepsOf } from "../../sim/scenario/load.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { setV8Flags } from "./v8-flags.js";

const FOR_LONG_JOBS = [
  // A request passes through dozens of small functions. Inlining more of them saves up to a fifth of the time.
  "--max-inlined-bytecode-size-cumulative=8000",
  "--max-inlined-bytecode-size-absolute=20000",
  // A run that waits for the compiler spends no time in slow code, and asks for less that it will not need.
  "--no-concurrent-recompilation",
];
/** Below this, the longer compiling costs more than it saves. */
const LONG_JOB_STEPS = 8_000_000;

let isTunedForLongJobs = false;

/** Comes before the threads start, since each reads the last of these flags only then. */
export function tuneCompilerIfLong(scenario: Scenario): void {
  if (isTunedForLongJobs) return;
  const steps = sum(expectedStepsOf(scenario).values());
  isTunedForLongJobs = steps * scenario.runs >= LONG_JOB_STEPS;
  if (isTunedForLongJobs) setV8Flags(FOR_LONG_JOBS);
}
