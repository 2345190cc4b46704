import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { OnProgress, Runner, Session } from "../analysis/runner/runner.js";
import { UserError } from "../sim/kernel/errors.js";
import type { Values } from "../sim/scenario/paths.js";

/** What every function that does runs accepts. */
export interface RunOptions {
  /** Dotted paths and their values, applied after the case and the variant. */
  set?: Values;
  /** In place of the scenario's. */
  seed?: number;
  /** In place of the scenario's. */
  runs?: number;
  /** The most threads to use; by default one for each core. It never changes a result. */
  jobs?: number;
  /** A `redis://` or `rediss://` URL. The runs are then done by `brownout worker`, and not here. */
  redis?: string;
  /** The path or `file:` URL of a module that exports `balancers` and `breakers`. Each thread imports it. */
  policies?: string | URL;
  onProgress?: OnProgress;
  onWarning?: (message: string) => void;
  /** Stops the work, in the middle of a run too. The promise is rejected with the signal's reason. */
  signal?: AbortSignal;
}

export const JOBS_MAX = 256;

export function threadsOf({ jobs }: Pick<RunOptions, "jobs">): number {
  if (jobs === undefined) return Math.min(availableParallelism(), JOBS_MAX);
  if (Number.isInteger(jobs) && jobs >= 1 && jobs <= JOBS_MAX) return jobs;
  throw new UserError(`--jobs must be a whole number from 1 to ${JOBS_MAX}, not ${jobs}.`);
}

export function policiesUrlOf({ policies }: Pick<RunOptions, "policies">): string | undefined {
  if (policies === undefined) return undefined;
  return String(policies).startsWith("file:") ? String(policies) : pathToFileURL(resolve(String(policies))).href;
}

async function openRunner(options: RunOptions): Promise<Runner> {
  const threads = threadsOf(options);
  const policiesUrl = policiesUrlOf(options);
  if (options.redis !== undefined) {
    const { RedisRunner } = await import("../analysis/runner/redis/runner.js");
    return RedisRunner.open({ url: options.redis, policiesUrl, onWarning: options.onWarning, signal: options.signal });
  }
  const { ThreadRunner } = await import("../analysis/runner/threads.js");
  return new ThreadRunner(threads, policiesUrl);
}

/** Gives `work` somewhere to do its runs, and releases the threads or the connection as soon as it ends. */
export async function withSession<T>(options: RunOptions, work: (session: Session) => Promise<T>): Promise<T> {
  const { signal, onProgress } = options;
  signal?.throwIfAborted();
  const runner = await openRunner(options);
  const stop = (): void => void runner.close();
  signal?.addEventListener("abort", stop);
  try {
    signal?.throwIfAborted();
    return await work({ runner, onProgress, signal });
  } catch (error) {
    // Closing the runner fails its runs, and that is not the cause.
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", stop);
    await runner.close();
  }
}
