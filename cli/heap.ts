import { setV8Flags } from "../analysis/runner/v8-flags.js";

/**
 * V8 doubles its young generation whenever much of it survives, and never gives that back. Gathering results and drawing a
 * report set that off and gain nothing from it. Each thread that starts undoes the setting.
 */
export function holdYoungHeap(): void {
  setV8Flags(["--semi-space-growth-factor=1"]);
}
