import { seedOfRun } from "../../sim/kernel/random.js";
import type { RunResult } from "../../sim/metrics/run-result.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { Job, Session } from "./runner.js";

/** A scenario's runs. Run i has the same seed in every scenario, which is what pairs them. */
export function* jobsOf(
  scenario: Scenario,
  wanted: Omit<Job, "scenario" | "seed">,
  firstRun: number = 0,
): Generator<Job> {
  for (let run = firstRun; run < firstRun + scenario.runs; run++) {
    yield { scenario, seed: seedOfRun(scenario.seed, run), ...wanted };
  }
}

/**
 * The jobs' results in the jobs' order, whichever ends first, so that sums and errors are the same wherever the runs are
 * done. At most the runner's width are held at once. Leaving the loop early drops the rest.
 */
export function inOrder(jobs: Iterable<Job>, session: Session): AsyncGenerator<RunResult> {
  return mapInOrder(jobs, session, (job, unwanted) => session.runner.run(job, unwanted));
}

/** `inOrder`, for a caller that has more to do than hand each job to the runner. */
export async function* mapInOrder<In, Out>(
  jobs: Iterable<In>,
  { runner, signal }: Session,
  start: (job: In, unwanted: AbortSignal) => Promise<Out>,
): AsyncGenerator<Out> {
  const waiting = jobs[Symbol.iterator]();
  const underWay: Promise<Out>[] = [];
  const unwanted = new AbortController();
  try {
    for (;;) {
      signal?.throwIfAborted();
      while (underWay.length < runner.width) {
        const next = waiting.next();
        if (next.done) break;
        const result = start(next.value, unwanted.signal);
        // A failure is thrown when its turn comes, or never if the loop was left before.
        result.catch(() => {});
        underWay.push(result);
      }
      const first = underWay.shift();
      if (!first) return;
      yield await first;
    }
  } finally {
    unwanted.abort();
  }
}
