import { isIP } from "node:net";
import { unescape as percentDecoded } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis, RedisOptions } from "ioredis";
import { UserError } from "../../../sim/kernel/errors.js";

const ANSWER_WITHIN_MS = 5000;
const RECONNECT_EVERY_MS = 500;
const URL_HELP =
  "--redis takes a URL such as redis://host:6379, redis://:PASSWORD@host:6379/0 or rediss://host for TLS. " +
  "Percent-encode any of / ? # % in a password.";

/** A Redis server. Nothing but `options` holds its password. */
export class Server {
  /** The URL without its credentials, which is all that any message may show. */
  readonly label: string;
  readonly options: RedisOptions;

  /** A URL that cannot be read is never quoted back: any part of it could be the password. */
  constructor(text: string) {
    const url = URL.canParse(text) ? new URL(text) : null;
    const isPlain = url?.hostname && /^(\/\d*)?$/.test(url.pathname) && !/[?#]|%(?![0-9a-f]{2})/i.test(text);
    if (!url || !isPlain || !["redis:", "rediss:"].includes(url.protocol)) throw new UserError(URL_HELP);
    const host = url.hostname.replace(/^\[|\]$/g, "");
    this.label = `${url.protocol}//${url.host}${url.pathname.replace(/^\/$/, "")}`;
    this.options = {
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: percentDecoded(url.username) || undefined,
      password: percentDecoded(url.password) || process.env.BROWNOUT_REDIS_PASSWORD || undefined,
      tls: url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined,
      // Commands wait out a restart. Whoever sends them decides how long is too long.
      maxRetriesPerRequest: null,
      retryStrategy: () => RECONNECT_EVERY_MS,
    };
  }

  /** What went wrong, fit to print. A server may echo the command that it refuses, password and all. */
  describe(error: unknown): string {
    const { message, code } = Object(error) as NodeJS.ErrnoException;
    const text = message || code || String(error);
    return this.options.password ? text.replaceAll(this.options.password, "***") : text;
  }

  /** A connection that has answered once, and from then on comes back by itself. Throws `UserError`. */
  async connect(signal?: AbortSignal): Promise<Redis> {
    const { Redis } = await importPeer("ioredis", () => import("ioredis"));
    const redis = new Redis({ ...this.options, lazyConnect: true });
    // Every refused attempt is an event, and one with no listener is printed.
    const refused = new Promise<never>((_, reject) => redis.on("error", reject));
    try {
      const answered = await within(
        ANSWER_WITHIN_MS,
        Promise.race([refused, redis.connect().then(() => redis.ping())]),
        signal,
      );
      if (!answered) throw new Error(`no answer in ${ANSWER_WITHIN_MS / 1000} s`);
      return redis;
    } catch (error) {
      redis.disconnect();
      signal?.throwIfAborted();
      throw new UserError(`Cannot use Redis at ${this.label}: ${this.describe(error)}`);
    }
  }
}

/** The outcome of `work`, or undefined if that takes longer than `ms`. */
export async function within<T>(ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  const ended = new AbortController();
  const late = sleep(ms, undefined, { signal: signal ? AbortSignal.any([signal, ended.signal]) : ended.signal });
  try {
    return await Promise.race([work, late]);
  } finally {
    ended.abort();
  }
}

async function importPeer<T>(name: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new UserError(
      `Running through Redis needs the package ${name}, which Brownout does not install by itself. ` +
        "Put both of these beside it (with -g if it is global): npm install bullmq@6 ioredis@6",
    );
  }
}

export function importBullMq(): Promise<typeof import("bullmq")> {
  return importPeer("bullmq", () => import("bullmq"));
}
