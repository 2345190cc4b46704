import { setFlagsFromString } from "node:v8";

/** Node 26's. V8 renames and drops flags freely, and prints an error for one that it lacks. */
const TRIED_VERSION = 14;

/** They hold for the whole process, and change no result. A V8 that they were not tried on is left as it is. */
export function setV8Flags(flags: string[]): void {
  if (Number.parseInt(process.versions.v8, 10) !== TRIED_VERSION) return;
  for (const flag of flags) setFlagsFromString(flag);
}
