import { setFlagsFromString } from "node:v8";
import { expectedStepsOf } from "../../sim/scenario/load.js";
import type { Scenario } from "../../sim/scenario/scenario.js";

/** Below this, the longer compiling costs more than it saves. */
const LONG_JOB_STEPS = 8_000_000;
const FLAGS = [
  "--max-inlined-bytecode-size-cumulative=6000",
  "--max-inlined-bytecode-size-absolute=20000",
  // Waiting longer before it compiles spares V8 the small functions that it is about to inline.
  "--interrupt-budget=600000",
];

let isRaised = false;

/**
 * A request passes through dozens of small functions. Letting V8 inline several times as much of them saves up to a
 * quarter of a long job. The setting holds for the whole process, and changes no result.
 */
export function inlineMoreFor(scenario: Scenario): void {
  if (isRaised) return;
  const steps = [...expectedStepsOf(scenario).values()].reduce((sum, count) => sum + count, 0);
  isRaised = steps * scenario.runs >= LONG_JOB_STEPS;
  if (isRaised) setFlagsFromString(FLAGS.join(" "));
}
