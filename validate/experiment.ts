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
  workers?: number | null;
  faults?: Fault[];
  /** Its group's other keys in the scenario, such as `weight`. */
  group?: Record<string, unknown>;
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
export const DEFAULT_CLIENT_TIMEOUT_MS = 10_000;

export function secondsOf({ load }: Experiment): number {
  return load.reduce((sum, stage) => sum + stage.seconds, 0);
}

/** The experiment as a scenario: the client `users` calls `pool`, whose instances are the backends. */
export function documentOf(experiment: Experiment, proxy: Record<string, unknown>): Document {
  const instances = experiment.backends.map(({ name, serviceMs, workers, group }) => ({
    name,
    ...group,
    values: { time: `${serviceMs}ms`, ...(workers ? { workers } : {}) },
  }));
  return {
    name: "experiment",
    duration: `${secondsOf(experiment)}s`,
    clients: { [CLIENT]: clientOf(experiment) },
    services: { [SERVICE]: { instances, time: "1ms", proxy } },
    events: eventsOf(experiment),
  };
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
