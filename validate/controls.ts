import type { Case } from "./cases.js";
import type { Measured } from "./on-nginx.js";

const SERVICE_MS = 20;

/**
 * Connecting, parsing and waiting for a core take time that the model knows nothing of, and more on a busy machine.
 * Two controls run beside the cases to measure it: one that nginx answers itself, and one that it passes on.
 */
export function controlsFor(seconds: number): Case[] {
  return ["return 200;", ""].map((location) => ({
    name: "control",
    about: "the cost of the real side itself",
    load: [{ rate: 23, seconds }],
    backends: [{ name: "a", serviceMs: SERVICE_MS }],
    nginx: { upstream: "server <a>;", location },
  }));
}

/** The real side's own part in a case's mean latency: the hop to nginx, and on to a backend unless the cache answers. */
export function overheadMsOf({ hitShare }: Measured, [answered, passedOn]: Measured[]): number {
  return answered.meanMs + (1 - hitShare) * (passedOn.meanMs - SERVICE_MS - answered.meanMs);
}
