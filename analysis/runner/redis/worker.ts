import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import type { Worker } from "bullmq";
import type { Redis } from "ioredis";
import { UserError } from "../../../sim/kernel/errors.js";
import type { Scenario } from "../../../sim/scenario/scenario.js";
import { buildId } from "../../installation.js";
import { plural } from "../../report/format.js";
import { failureOf, type Outcome, packResult } from "../messages.js";
import { importPolicies } from "../policies.js";
import { ThreadRunner } from "../threads.js";
import {
  BEAT_MS,
  commandKey,
  encodeReply,
  type JobData,
  jobData,
  KEEP_MS,
  PREFIX,
  policiesDigestOf,
  queueNameOf,
  readScenario,
  repliesKey,
} from "./protocol.js";
import { announce, arithmeticDigest, releaseQueue, renewQueue, withdraw } from "./roster.js";
import { importBullMq, Server, within } from "./server.js";

/** Runs are on other threads, so locks are renewed on time and can be short: a dead worker's runs are soon taken over. */
const LOCKING = { lockDuration: 5000, stalledInterval: 2000, maxStalledCount: 1 };
/** A restarted server has forgotten a command until its next beat, so only a longer absence means that it has gone. */
const ABSENT_BEATS_MAX = 4;
const CLEAN_UP_WITHIN_MS = 1000;

export interface WorkerSettings {
  url: string;
  threads: number;
  policiesUrl?: string;
  /** Told of starting, of outages and of jobs that are refused. */
  log(message: string): void;
  signal: AbortSignal;
}

/** A run under way. It has a thread to itself, so that stopping it disturbs no other. */
interface Active {
  command: string;
  runner: ThreadRunner;
  absentBeats: number;
  isStopped: boolean;
}

/** Does other machines' runs until `signal` is aborted. Throws `UserError` if there is no Redis at the start. */
export async function serveRuns(settings: WorkerSettings): Promise<void> {
  const { url, policiesUrl, signal } = settings;
  const server = new Server(url);
  const policies = policiesDigestOf(policiesUrl);
  if (policiesUrl) await importPolicies(policiesUrl);
  const bullMq = await importBullMq();
  const station = new Station(settings, server, await server.connect(signal), policies);
  try {
    station.open(bullMq.Worker);
    if (!signal.aborted) await once(signal, "abort");
  } finally {
    await station.close();
  }
}

class Station {
  private readonly id = randomUUID();
  private readonly name = `${hostname()}:${process.pid}`;
  private readonly arithmetic = arithmeticDigest();
  private readonly workers: Worker[] = [];
  private readonly active = new Set<Active>();
  /** Warm threads, by the policies that they have imported. */
  private readonly idle = new Map<string | undefined, ThreadRunner[]>();
  private readonly timer = setInterval(() => this.beat(), BEAT_MS);
  private latest: { json: string; scenario: Scenario } | undefined;
  private isBeating = false;
  private isClosing = false;
  private complaint = "";

  constructor(
    private readonly settings: WorkerSettings,
    private readonly server: Server,
    private readonly redis: Redis,
    private readonly policies: string | null,
  ) {}

  /** With policies it also serves commands that have none, and does their runs without. */
  open(BullWorker: typeof Worker): void {
    const { threads, policiesUrl, log } = this.settings;
    const options = {
      ...LOCKING,
      connection: this.redis,
      prefix: PREFIX,
      concurrency: threads,
      skipVersionCheck: true,
      runRetryDelay: BEAT_MS,
    };
    for (const policies of new Set([null, this.policies])) {
      const take = ({ data }: { data: unknown }): Promise<void> =>
        this.take(data, policies === null ? undefined : policiesUrl);
      // A lock lost in a restart is no news, and an outage is told once, below.
      this.workers.push(new BullWorker(queueNameOf(policies), take, options).on("error", () => {}));
    }
    this.redis.on("reconnecting", () =>
      this.complain(`Redis at ${this.server.label} is not answering. Trying until it does.`),
    );
    this.beat();
    log(
      `Worker ${this.name} (Brownout ${buildId()}, ${plural(threads, "thread")}) is taking runs from ${this.server.label}.`,
    );
  }

  async close(): Promise<void> {
    this.isClosing = true;
    clearInterval(this.timer);
    // The jobs of these runs end without a reply, so their commands send them to other workers.
    await Promise.all([
      ...[...this.active].map((run) => this.stop(run)),
      ...[...this.idle.values()].flat().map((runner) => runner.close()),
    ]);
    const cleanUp = async (): Promise<void> => {
      await withdraw(this.redis, this.id);
      await Promise.all(this.workers.map((worker) => worker.close()));
      for (const worker of this.workers) await releaseQueue(this.redis, worker);
    };
    if (this.redis.status === "ready") await within(CLEAN_UP_WITHIN_MS, cleanUp()).catch(() => {});
    for (const worker of this.workers) worker.close(true).catch(() => {});
    this.redis.disconnect();
  }

  private async take(data: unknown, policiesUrl: string | undefined): Promise<void> {
    const { data: job } = jobData.safeParse(data);
    if (!job) return this.settings.log("A job was thrown away: it is not a run that Brownout sent.");
    if (!(await this.redis.exists(commandKey(job.command))) || this.isClosing) return;
    const outcome = await this.outcomeOf(job, policiesUrl);
    if (!outcome) return;
    const reply = await encodeReply({ ticket: job.ticket, worker: this.name, outcome });
    const key = repliesKey(job.command);
    await this.redis.multi().rpush(key, reply).pexpire(key, KEEP_MS).exec();
    if (!(await this.redis.exists(commandKey(job.command)))) await this.redis.del(key);
  }

  /** Null if the run was stopped. */
  private async outcomeOf(
    { command, scenario: json, seed, series, instanceMetrics, objectivesOnly }: JobData,
    policiesUrl?: string,
  ): Promise<Outcome | null> {
    const idle = this.idle.getOrInsert(policiesUrl, []);
    const run = { command, runner: idle.pop() ?? new ThreadRunner(1, policiesUrl), absentBeats: 0, isStopped: false };
    this.active.add(run);
    try {
      if (this.latest?.json !== json) this.latest = { json, scenario: readScenario(json) };
      return {
        result: packResult(
          await run.runner.run({ scenario: this.latest.scenario, seed, series, instanceMetrics, objectivesOnly }),
        ),
      };
    } catch (error) {
      if (run.isStopped) return null;
      this.settings.log(`A run failed: ${error instanceof UserError ? error.message : (error as Error).stack}`);
      return { failure: failureOf(error) };
    } finally {
      this.active.delete(run);
      if (!run.isStopped) idle.push(run.runner);
    }
  }

  private stop(run: Active): Promise<void> {
    run.isStopped = true;
    return run.runner.close();
  }

  private beat(): void {
    if (this.isBeating) return;
    this.isBeating = true;
    this.showLife()
      .catch((error) => this.complain(`Redis at ${this.server.label} failed: ${this.server.describe(error)}`))
      .finally(() => {
        this.isBeating = false;
      });
  }

  private async showLife(): Promise<void> {
    const { name, policies, arithmetic } = this;
    await announce(this.redis, this.id, {
      name,
      build: buildId(),
      policies,
      arithmetic,
      threads: this.settings.threads,
    });
    for (const worker of this.workers) await renewQueue(this.redis, worker);
    for (const run of [...this.active]) {
      run.absentBeats = (await this.redis.exists(commandKey(run.command))) ? 0 : run.absentBeats + 1;
      if (run.absentBeats > ABSENT_BEATS_MAX && this.active.has(run)) await this.stop(run);
    }
    if (this.complaint) this.settings.log(`Redis at ${this.server.label} is back.`);
    this.complaint = "";
  }

  private complain(message: string): void {
    if (message !== this.complaint && !this.isClosing) this.settings.log(message);
    this.complaint = message;
  }
}
