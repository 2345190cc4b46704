import type { Document } from "../sim/scenario/paths.js";

/** From `from` to `to` seconds a backend refuses connections, never answers, or answers with an error status. */
export interface Fault {
  mode: "refuse" | "hang" | "pause" | "unhealthy" | `${number}`;
  from: number;
  to: number;
}

export interface Backend {
  name: string;
  serviceMs: number;
  faults?: Fault[];
}

/** Load and backends, which a real proxy and the model can both be put between. */
export interface Experiment {
  /** Requests a second, one stage after another. */
  load: { rate: number; seconds: number }[];
  arrivals?: "even" | "poisson";
  /** Each request asks for one of this many URLs. */
  keys?: number;
  post?: boolean;
  clientTimeoutMs?: number;
  clientMaxAttempts?: number;
  backends: Backend[];
}

export const CLIENT = "users";
export const SERVICE = "pool";
/** How far into a wall-clock second both sides begin: lockouts and cache entries end on whole seconds. */
export const PHASE_MS = 300;
export const DEFAULT_CLIENT_TIMEOUT_MS = 10_000;

export function secondsOf({ load }: Experiment): number {
  return load.reduce((sum, stage) => sum + stage.seconds, 0);
}

export function clientOf({ load, arrivals, keys, post, clientTimeoutMs, clientMaxAttempts = 1 }: Experiment): Document {
  return {
    call: SERVICE,
    rate: load.map(({ rate, seconds }) => ({ rate: `${rate}/s`, for: `${seconds}s` })),
    arrivals: arrivals ?? "even",
    idempotent: !post,
    timeout: `${clientTimeoutMs ?? DEFAULT_CLIENT_TIMEOUT_MS}ms`,
    ...(keys ? { keys: { count: keys } } : {}),
    ...(clientMaxAttempts > 1 ? { retry: { attempts: clientMaxAttempts, on: ["timeout"] } } : {}),
  };
}

export function eventsOf({ backends }: Experiment): Document[] {
  return backends.flatMap(({ faults = [] }, instance) =>
    faults.map(({ mode, from, to }) => ({
      at: `${from * 1000}ms`,
      for: `${(to - from) * 1000}ms`,
      service: SERVICE,
      instance,
      ...(Number(mode) ? { do: "errors", status: Number(mode) } : { do: mode === "refuse" ? "crash" : mode }),
    })),
  );
}
