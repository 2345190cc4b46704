// Settings for V8's compiler. They hold for the whole process, and change no result.
import { setFlagsFromString } from "node:v8";
import { expectedStepsOf } from "../../sim/scenario/load.js";
import type { Scenario } from "../../sim/scenario/scenario.js";

/** Flags, each with the last major version of V8 that is known to have it. V8 prints an error for one that it lacks. */
type Flags = Record<string, number>;

const FOR_ANY_JOB: Flags = {
  // Waiting longer before it compiles spares V8 the small functions that it is about to inline.
  "--interrupt-budget=500000": 11,
};
const FOR_LONG_JOBS: Flags = {
  // A request passes through dozens of small functions. Inlining more of them saves up to a quarter of the time.
  "--max-inlined-bytecode-size-cumulative=8000": 14,
  "--max-inlined-bytecode-size-absolute=20000": 14,
  // That makes large functions, which would otherwise get the quicker and poorer of two register allocators.
  "--no-turbo-use-mid-tier-regalloc-for-huge-functions": 11,
  // A run that waits for the compiler spends no time in slow code, and asks for less that it will not need.
  "--no-concurrent-recompilation": 14,
};
/** Below this, the longer compiling costs more than it saves. */
const LONG_JOB_STEPS = 8_000_000;

let isTunedForLongJobs = false;

/** For a thread that has started. Once a flag has changed, a new thread must compile Node's own modules afresh. */
export function tuneCompiler(): void {
  setFlags(FOR_ANY_JOB);
}

/** Comes before the threads start, since each reads the last of these flags only then. */
export function tuneCompilerIfLong(scenario: Scenario): void {
  if (isTunedForLongJobs) return;
  const steps = [...expectedStepsOf(scenario).values()].reduce((sum, count) => sum + count, 0);
  isTunedForLongJobs = steps * scenario.runs >= LONG_JOB_STEPS;
  if (isTunedForLongJobs) setFlags(FOR_LONG_JOBS);
}

function setFlags(flags: Flags): void {
  const version = Number.parseInt(process.versions.v8, 10);
  for (const [flag, lastVersion] of Object.entries(flags)) if (version <= lastVersion) setFlagsFromString(flag);
}
