import type { Queue } from "bullmq";
import type { Redis } from "ioredis";
import * as z from "zod";
import { digestOf } from "../../family.js";
import { KEEP_MS, PREFIX } from "./protocol.js";

const ROSTER_KEY = `${PREFIX}:workers`;
/** A worker that has been silent for this long is taken to be gone. */
const SILENT_MAX_MS = 6000;

const member = z.object({
  /** Its host and process. */
  name: z.string().max(300),
  build: z.string().max(100),
  /** The digest of the policies module that it was started with. */
  policies: z.string().nullable().default(null),
  threads: z.int().min(1).max(1024).default(1),
  arithmetic: z.string().default(""),
  /** By the server's clock, since machines' clocks differ. */
  seenMs: z.number(),
});
export type Member = z.infer<typeof member>;

/** JavaScript leaves the last digit of these functions to the engine, and a run can turn on a last digit. */
export function arithmeticDigest(): string {
  const inputs = Array.from({ length: 2000 }, (_, index) => (index + 0.5) / 97);
  return digestOf(
    inputs.map((x) => [Math.exp(-x), Math.log(x), Math.log1p(x), Math.expm1(x), x ** 1.7, 0.3 ** x]).join(),
  );
}

async function serverTimeMs(redis: Redis): Promise<number> {
  const [seconds, microseconds] = await redis.time();
  return Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
}

export async function announce(redis: Redis, id: string, self: Omit<Member, "seenMs">): Promise<void> {
  await redis.hset(ROSTER_KEY, id, JSON.stringify({ ...self, seenMs: await serverTimeMs(redis) }));
  await redis.pexpire(ROSTER_KEY, KEEP_MS);
}

export async function withdraw(redis: Redis, id: string): Promise<void> {
  await redis.hdel(ROSTER_KEY, id);
}

function memberOf(json: string): Member | null {
  try {
    return member.parse(JSON.parse(json));
  } catch {
    return null;
  }
}

/** The workers of every version that are alive. The entries of those that were killed are removed on the way. */
export async function readRoster(redis: Redis): Promise<Member[]> {
  const [entries, nowMs] = await Promise.all([redis.hgetall(ROSTER_KEY), serverTimeMs(redis)]);
  const alive: Member[] = [];
  for (const [id, json] of Object.entries(entries)) {
    const found = memberOf(json);
    if (found && nowMs - found.seenMs <= SILENT_MAX_MS) alive.push(found);
    else await withdraw(redis, id);
  }
  return alive;
}

/** BullMQ keeps these for ever. With an expiry that each user of the queue renews, they go when the last one has. */
export async function renewQueue(redis: Redis, queue: Pick<Queue, "toKey">): Promise<void> {
  await Promise.all(bookkeepingOf(queue).map((key) => redis.pexpire(key, KEEP_MS)));
}

/** Takes the bookkeeping away at once, if no worker and no job needs it. BullMQ makes it anew when one does. */
export async function releaseQueue(redis: Redis, queue: Pick<Queue, "toKey">): Promise<void> {
  const isInUse =
    (await readRoster(redis)).length > 0 || (await redis.exists(queue.toKey("wait"), queue.toKey("active"))) > 0;
  await (isInUse ? renewQueue(redis, queue) : redis.del(...bookkeepingOf(queue), queue.toKey("stalled-check")));
}

/** Not `stalled-check`: BullMQ looks for the jobs of dead workers only once that has expired. */
function bookkeepingOf(queue: Pick<Queue, "toKey">): string[] {
  return ["meta", "id", "events", "marker", "stalled"].map((name) => queue.toKey(name));
}
