// Settings for V8's compiler. They hold for the whole process, and change no result.
import { setFlagsFromString } from "node:v8";
import { expectedStepsOf } from "../../sim/scenario/load.js";
import type { Scenario } from "../../sim/scenario/scenario.js";

/** Waiting longer before it compiles spares V8 the small functions that it is about to inline. */
const FOR_ANY_JOB = "--interrupt-budget=500000";
const FOR_LONG_JOBS = [
  // A request passes through dozens of small functions. Inlining more of them saves up to a quarter of the time.
  "--max-inlined-bytecode-size-cumulative=8000",
  "--max-inlined-bytecode-size-absolute=20000",
  // That makes large functions, which would otherwise get the quicker and poorer of two register allocators.
  "--no-turbo-use-mid-tier-regalloc-for-huge-functions",
  // A run that waits for the compiler spends no time in slow code, and asks for less that it will not need.
  "--no-concurrent-recompilation",
].join(" ");
/** Below this, the longer compiling costs more than it saves. */
const LONG_JOB_STEPS = 8_000_000;

let isTunedForLongJobs = false;

/** For a thread that has started. With other flags than its own, Node must compile all its modules for a new one. */
export function tuneCompiler(): void {
  setFlagsFromString(FOR_ANY_JOB);
}

/** Comes before the threads start, since each reads the last of these flags only then. */
export function tuneCompilerIfLong(scenario: Scenario): void {
  if (isTunedForLongJobs) return;
  const steps = [...expectedStepsOf(scenario).values()].reduce((sum, count) => sum + count, 0);
  isTunedForLongJobs = steps * scenario.runs >= LONG_JOB_STEPS;
  if (isTunedForLongJobs) setFlagsFromString(FOR_LONG_JOBS);
}
