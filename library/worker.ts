import { policiesUrlOf, type RunOptions, threadsOf } from "./session.js";

export interface WorkerOptions extends Pick<RunOptions, "jobs" | "policies"> {
  /** A `redis://` or `rediss://` URL. */
  redis: string;
  /** Told of starting, of outages and of jobs that fail. */
  onLog?: (message: string) => void;
  /** Stops the worker. Its unfinished runs go to other workers. */
  signal: AbortSignal;
}

/** Does the runs of commands on other machines, until `signal` is aborted. */
export async function worker(options: WorkerOptions): Promise<void> {
  const { redis, onLog = () => {}, signal } = options;
  const { serveRuns } = await import("../analysis/runner/redis/worker.js");
  await serveRuns({ url: redis, threads: threadsOf(options), policiesUrl: policiesUrlOf(options), log: onLog, signal });
}
