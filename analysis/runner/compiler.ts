// Settings for V8's compiler. They hold for the whole process, and change no result.
import { setFlagsFromString } from "node:v8";
import { expectedStepsOf } from "../../sim/scenario/load.js";
import type { Scenario } from "../../sim/scenario/scenario.js";

/** Waiting longer before it compiles spares V8 the small functions that it is about to inline. */
const PATIENCE = "--interrupt-budget=500000";
/** A request passes through dozens of small functions. Inlining more of them saves up to a quarter of a long job. */
const INLINING = "--max-inlined-bytecode-size-cumulative=6000 --max-inlined-bytecode-size-absolute=20000";
/** Below this, the longer compiling costs more than it saves. */
const LONG_JOB_STEPS = 8_000_000;

let flagsSet = "";

export function tuneCompilerFor(scenario: Scenario): void {
  if (flagsSet === INLINING) return;
  if (flagsSet === "") setFlags(PATIENCE);
  const steps = [...expectedStepsOf(scenario).values()].reduce((sum, count) => sum + count, 0);
  if (steps * scenario.runs >= LONG_JOB_STEPS) setFlags(INLINING);
}

function setFlags(flags: string): void {
  setFlagsFromString(flags);
  flagsSet = flags;
}
