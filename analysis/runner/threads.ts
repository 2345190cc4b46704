import { serialize } from "node:v8";
import { Tinypool } from "tinypool";
import { UserError } from "../../sim/kernel/errors.js";
import type { RunResult } from "../../sim/metrics/run-result.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { THREAD_FILE } from "../installation.js";
import { tuneCompilerIfLong } from "./compiler.js";
import { BATCH_MS, type Batch, type BatchDone, errorOf, outOfMemory, unpackResult } from "./messages.js";
import type { Job, Runner, Ticket } from "./runner.js";

const BATCH_RUNS_MAX = 64;
/** Batches queued for each thread, so that one slow run does not leave the others idle behind it. */
const BATCHES_AHEAD = 4;
/** A quarter of what V8 would take for each thread. Runs are no slower for it, though they are with less. */
const YOUNG_HEAP_MB = 12;
const NEVER_MS = 2 ** 31 - 1;

/** Does runs on up to `threads` worker threads, each started only when there is a run for it. */
export class ThreadRunner implements Runner {
  private readonly pool: Tinypool;
  private readonly watched = new WeakSet<object>();
  private readonly serialized = new WeakMap<Scenario, { id: number; bytes: Uint8Array }>();
  private scenarios = 0;
  private waiting: Ticket[] = [];
  private readonly batches = new Set<Ticket[]>();
  private batchRuns = 1;
  private closing: Promise<void> | null = null;

  constructor(
    private readonly threads: number,
    policiesUrl?: string,
  ) {
    this.pool = new Tinypool({
      filename: THREAD_FILE,
      minThreads: 0,
      maxThreads: threads,
      idleTimeout: NEVER_MS,
      workerData: { policiesUrl },
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
      // A thread inherits Node's flags, and refuses to start with this one, which `node -e` scripts need.
      execArgv: process.execArgv.some((flag) => flag.startsWith("--input-type")) ? [] : undefined,
    });
    this.pool.on("error", (error) => this.rejectAll(deathOf(error)));
  }

  get width(): number {
    return this.threads * this.batchRuns * BATCHES_AHEAD;
  }

  run(job: Job, unwanted?: AbortSignal): Promise<RunResult> {
    if (this.closing) return Promise.reject(new Error("The runner is closed."));
    return new Promise((resolve, reject) => {
      // Jobs come in bursts, and only a whole burst can be shared out evenly.
      if (this.waiting.push({ job, unwanted, resolve, reject }) === 1) queueMicrotask(() => this.dispatch());
    });
  }

  close(): Promise<void> {
    this.rejectAll(new Error("The runner is closed."));
    this.closing ??= this.pool.destroy();
    return this.closing;
  }

  private rejectAll(error: unknown): void {
    for (const ticket of [...this.batches, this.waiting].flat()) ticket.reject(error);
    this.waiting = [];
    this.batches.clear();
  }

  private dispatch(): void {
    if (this.batches.size >= this.threads) return;
    for (const { unwanted, reject } of this.waiting) if (unwanted?.aborted) reject(unwanted.reason);
    this.waiting = this.waiting.filter(({ unwanted }) => !unwanted?.aborted);
    while (this.waiting.length > 0 && this.batches.size < this.threads) {
      const fairShare = Math.ceil(this.waiting.length / this.threads);
      void this.send(this.waiting.splice(0, Math.min(this.batchRuns, fairShare)));
    }
  }

  private async send(tickets: Ticket[]): Promise<void> {
    this.batches.add(tickets);
    try {
      const running = this.pool.run(this.batchOf(tickets));
      this.watchThreads();
      const { outcomes, tookMs }: BatchDone = await running;
      this.batchRuns = Math.max(1, Math.min(BATCH_RUNS_MAX, Math.floor((BATCH_MS * outcomes.length) / tookMs)));
      if (!this.batches.delete(tickets)) return;
      this.waiting.unshift(...tickets.slice(outcomes.length));
      // The thread gets its next batch before anyone starts folding this one.
      this.dispatch();
      for (const [index, outcome] of outcomes.entries()) {
        if ("result" in outcome) tickets[index].resolve(unpackResult(outcome.result));
        else tickets[index].reject(errorOf(outcome.failure));
      }
    } catch (error) {
      for (const ticket of tickets) ticket.reject(deathOf(error));
      if (this.batches.delete(tickets)) this.dispatch();
    }
  }

  private batchOf(tickets: Ticket[]): Batch {
    const batch: Batch = { scenarios: new Map(), runs: [] };
    for (const { scenario, ...run } of tickets.map(({ job }) => job)) {
      const known = this.serialized.getOrInsertComputed(scenario, () => {
        tuneCompilerIfLong(scenario);
        return { id: this.scenarios++, bytes: serialize(scenario) };
      });
      batch.scenarios.set(known.id, known.bytes);
      batch.runs.push({ ...run, scenario: known.id });
    }
    return batch;
  }

  /** The pool notices a thread that throws, but would wait for ever on one that simply ends. */
  private watchThreads(): void {
    for (const thread of this.pool.threads.filter((one) => !this.watched.has(one))) {
      this.watched.add(thread);
      thread.once("exit", (code: number) => {
        if (this.pool.threads.includes(thread)) thread.emit("error", new Error(`it exited with code ${code}`));
      });
    }
  }
}

function deathOf(error: unknown): Error {
  const { code, message } = Object(error) as NodeJS.ErrnoException;
  if (code === "ERR_WORKER_OUT_OF_MEMORY") return outOfMemory();
  return new UserError(`A worker thread died in the middle of a run, so there is no result: ${message ?? error}`, {
    cause: error,
  });
}
