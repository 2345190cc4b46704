import { setFlagsFromString } from "node:v8";

/**
 * V8 doubles its young generation whenever much of it survives, up to 48 MB, and never gives that back. Gathering results
 * and drawing a report set that off and gain nothing from it. Each thread that starts undoes the setting.
 */
export function holdYoungHeap(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
}
