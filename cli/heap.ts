import { setFlagsFromString } from "node:v8";

/** V8's own default. */
const GROWTH_FACTOR = 2;

/**
 * V8 doubles its young generation whenever much of it survives, up to 48 MB, and never gives that back. Loading code and
 * drawing a report set that off and gain nothing from it. Runs do gain, and the setting holds for all threads.
 */
export function holdYoungHeap(isHeld: boolean): void {
  setFlagsFromString(`--semi-space-growth-factor=${isHeld ? 1 : GROWTH_FACTOR}`);
}
