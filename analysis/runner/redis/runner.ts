import { randomUUID } from "node:crypto";
import type { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { UserError } from "../../../sim/kernel/errors.js";
import type { RunResult } from "../../../sim/metrics/run-result.js";
import type { Scenario } from "../../../sim/scenario/scenario.js";
import { errorOf, unpackResult } from "../messages.js";
import type { Job, Runner, Ticket } from "../runner.js";
import {
  BEAT_MS,
  commandKey,
  decodeReply,
  type JobData,
  KEEP_MS,
  PREFIX,
  policiesDigestOf,
  queueNameOf,
  repliesKey,
} from "./protocol.js";
import { readRoster, releaseQueue, renewQueue } from "./roster.js";
import { importBullMq, Server, within } from "./server.js";
import { Watch } from "./watch.js";

/** Jobs queued for each thread, so that none waits on the network or behind one slow run. */
const JOBS_AHEAD = 4;
/** A run that is lost this often is taking its workers down with it. */
const SENDS_MAX = 6;
const CLEAN_UP_WITHIN_MS = 1000;

interface Sent extends Ticket {
  sends: number;
  /** Beats in a row at which the server had neither the job nor, it seems, its reply. */
  misses: number;
}

export interface RedisRunnerOptions {
  url: string;
  policiesUrl?: string;
  onWarning?: (message: string) => void;
  signal?: AbortSignal;
}

/**
 * Has runs done by `brownout worker`. BullMQ hands each job to one worker, and to another if that one dies. The command
 * itself stays the record of what is owed: a job that the server has lost is sent again, and a second reply is ignored.
 */
export class RedisRunner implements Runner {
  private readonly id = randomUUID();
  private readonly tickets = new Map<number, Sent>();
  private readonly texts = new WeakMap<Scenario, string>();
  private readonly watchedSignals = new WeakSet<AbortSignal>();
  private readonly timer = setInterval(() => this.beat(), BEAT_MS);
  private unsent: number[] = [];
  private issued = 0;
  private isPolling = false;
  private failure: unknown = null;
  private closing: Promise<void> | null = null;

  private constructor(
    private readonly server: Server,
    private readonly redis: Redis,
    /** A second connection, since waiting for replies blocks one. */
    private readonly inbox: Redis,
    private readonly queue: Queue<JobData>,
    private readonly watch: Watch,
  ) {
    // An outage is noticed by the beat, and told once.
    queue.on("error", () => {});
    this.guard(this.receive());
  }

  /** Throws `UserError` if there is no Redis to be had. */
  static async open({ url, policiesUrl, onWarning = () => {}, signal }: RedisRunnerOptions): Promise<RedisRunner> {
    const server = new Server(url);
    const policies = policiesDigestOf(policiesUrl);
    const { Queue } = await importBullMq();
    const redis = await server.connect(signal);
    const inbox = redis.duplicate({ lazyConnect: false }).on("error", () => {});
    const queue = new Queue<JobData>(queueNameOf(policies), {
      connection: redis,
      prefix: PREFIX,
      // The check would also print advice on eviction, which does no harm here: a lost job is sent again.
      skipVersionCheck: true,
      streams: { events: { maxLen: 10 } },
    });
    const runner = new RedisRunner(
      server,
      redis,
      inbox,
      queue,
      new Watch(server.label, policies, onWarning, performance.now()),
    );
    await within(BEAT_MS, runner.guard(runner.poll()));
    return runner;
  }

  get width(): number {
    return Math.max(1, this.watch.threads) * JOBS_AHEAD;
  }

  run(job: Job, unwanted?: AbortSignal): Promise<RunResult> {
    if (this.failure) return Promise.reject(this.failure);
    if (unwanted && !this.watchedSignals.has(unwanted)) {
      this.watchedSignals.add(unwanted);
      unwanted.addEventListener("abort", () => this.drop(unwanted));
    }
    return new Promise((resolve, reject) => {
      this.tickets.set(this.issued, { job, unwanted, resolve, reject, sends: 0, misses: 0 });
      if (this.unsent.push(this.issued++) === 1) queueMicrotask(() => this.guard(this.send()));
    });
  }

  close(): Promise<void> {
    this.closing ??= this.leave();
    return this.closing;
  }

  private jobIdOf(ticket: number): string {
    return `${this.id}-${ticket}`;
  }

  /** Jobs wait here while there is no worker, so that a command that is killed leaves none behind. */
  private async send(): Promise<void> {
    if (this.watch.threads === 0 || this.failure) return;
    const jobs = this.unsent.splice(0).flatMap((ticket) => {
      const sent = this.tickets.get(ticket);
      if (!sent) return [];
      const { scenario, ...run } = sent.job;
      const text = this.texts.getOrInsertComputed(scenario, () => JSON.stringify(scenario));
      sent.sends++;
      sent.misses = 0;
      const opts = { jobId: this.jobIdOf(ticket), removeOnComplete: true, removeOnFail: true };
      return [{ name: "run", data: { ...run, command: this.id, ticket, scenario: text }, opts }];
    });
    if (jobs.length > 0) await this.queue.addBulk(jobs);
  }

  private async receive(): Promise<void> {
    while (!this.failure) {
      const [, bytes] = (await this.inbox.blpopBuffer(repliesKey(this.id), 5)) ?? [];
      if (!bytes) continue;
      const { ticket, worker, outcome } = await decodeReply(bytes).catch(() => {
        throw new Error("a reply could not be read");
      });
      const sent = this.tickets.get(ticket);
      this.tickets.delete(ticket);
      if ("result" in outcome) sent?.resolve(unpackResult(outcome.result));
      else
        sent?.reject(errorOf({ ...outcome.failure, message: `${outcome.failure.message} (on the worker ${worker})` }));
    }
  }

  private beat(): void {
    try {
      this.watch.check(performance.now());
    } catch (error) {
      this.fail(error);
    }
    if (!this.isPolling && !this.failure) this.guard(this.poll());
  }

  private async poll(): Promise<void> {
    this.isPolling = true;
    await this.redis.set(commandKey(this.id), "1", "PX", KEEP_MS);
    this.watch.saw(await readRoster(this.redis), performance.now());
    await renewQueue(this.redis, this.queue);
    await this.findLostJobs();
    await this.send();
    this.isPolling = false;
  }

  /** A finished job is removed a moment before its reply is read here, so one miss proves nothing. */
  private async findLostJobs(): Promise<void> {
    const unsent = new Set(this.unsent);
    const owed = [...this.tickets].filter(([ticket]) => !unsent.has(ticket));
    const [replies, ...found] = await Promise.all([
      this.redis.llen(repliesKey(this.id)),
      ...owed.map(([ticket]) => this.redis.exists(this.queue.toKey(this.jobIdOf(ticket)))),
    ]);
    for (const [index, [ticket, sent]] of owed.entries()) {
      sent.misses = found[index] > 0 ? 0 : sent.misses + (replies === 0 ? 1 : 0);
      if (sent.misses < 2 || !this.tickets.has(ticket)) continue;
      if (sent.sends >= SENDS_MAX) {
        throw new UserError(
          `The run with seed ${sent.job.seed} was lost ${SENDS_MAX} times. It may be killing its workers: see their logs.`,
        );
      }
      this.unsent.push(ticket);
    }
  }

  private drop(unwanted: AbortSignal): void {
    for (const [ticket, sent] of this.tickets) {
      if (sent.unwanted !== unwanted || this.failure) continue;
      this.tickets.delete(ticket);
      sent.reject(unwanted.reason);
      if (sent.sends > 0) this.guard(this.queue.remove(this.jobIdOf(ticket)));
    }
  }

  private guard(work: Promise<unknown>): Promise<unknown> {
    return work.catch((error) => {
      const isOurs = error instanceof UserError;
      this.fail(isOurs ? error : new UserError(`Redis at ${this.server.label} failed: ${this.server.describe(error)}`));
    });
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    clearInterval(this.timer);
    for (const { reject } of this.tickets.values()) reject(this.failure);
  }

  private async leave(): Promise<void> {
    this.fail(new Error("The runner is closed."));
    this.inbox.disconnect();
    const cleanUp = async (): Promise<void> => {
      await this.redis.del(commandKey(this.id), repliesKey(this.id));
      await Promise.all([...this.tickets.keys()].map((ticket) => this.queue.remove(this.jobIdOf(ticket))));
      await releaseQueue(this.redis, this.queue);
    };
    // What cannot be removed now expires, or is thrown away by the next worker.
    if (this.redis.status === "ready") await within(CLEAN_UP_WITHIN_MS, cleanUp()).catch(() => {});
    this.redis.disconnect();
  }
}
