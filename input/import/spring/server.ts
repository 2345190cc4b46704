import type { Position } from "../../source.js";
import { Block, guessed, type Keys, NEVER_MS, noted, timeText } from "../draft.js";
import type { App } from "../parts.js";
import { relaxed } from "./files.js";
import { DURATION, FLAG, type Kind, type Settings, WHOLE } from "./settings.js";

/** Tomcat's threads, and everything that can wait for one. */
export function tomcatOf(settings: Settings, at: Position): Keys {
  const isReactive = /reactive|none/i.test(settings.text("spring.main.web-application-type") ?? "");
  const isOther =
    isReactive || ["jetty", "undertow", "netty"].some((name) => settings.under(`server.${name}`).length > 0);
  if (isOther && settings.under("server.tomcat").length === 0) return {};
  const number = (standard: number, ...keys: string[]) =>
    settings.read(settings.find(...keys.map((key) => `server.tomcat.${key}`)), WHOLE, standard);
  const threads = number(200, "threads.max", "max-threads");
  const connections = number(8192, "max-connections");
  const backlog = number(100, "accept-count");
  const capacity = number(2 ** 31 - 1, "threads.max-queue-capacity");
  const virtual = settings.read(settings.find("spring.threads.virtual.enabled"), FLAG, false);

  // -1 turns the count of connections off.
  const open = (connections?.value ?? 8192) < 0 ? Infinity : (connections?.value ?? 8192);
  const workers = Math.min(virtual?.value ? Infinity : (threads?.value ?? 200), open);
  if (workers === Infinity)
    return { workers: noted(1_000_000, virtual?.property.at, "virtual threads, and no limit on connections") };
  const waiting = open - workers + (backlog?.value ?? 100);
  const isCapped = capacity !== undefined && capacity.value > 0 && capacity.value < open - workers;
  const sources = isCapped ? [capacity] : [backlog, connections, threads].flatMap((it) => it ?? []);
  const remark = isCapped ? undefined : "max-connections less the threads, plus accept-count";
  const [limit, limitAt] = [isCapped ? capacity.value : waiting, sources[0]?.property.at ?? at];
  const leaf = sources.some((it) => it.isGuess)
    ? guessed(limit, "the environment can set this", limitAt)
    : noted(limit, limitAt, remark);
  const byConnections = noted(
    workers,
    (connections ?? virtual)?.property.at ?? at,
    "max-connections, since threads are not the limit",
  );
  const byThreads = threads?.leaf ?? noted(200, at, "Tomcat's default");
  return {
    workers: workers === byThreads.value ? byThreads : byConnections,
    queue: limit < 1e9 ? new Block({ limit: leaf }) : undefined,
  };
}

const DEFAULT_SOURCE = "spring.datasource";
const SIZES = ["maximumpoolsize", "minimumidle"];

/** HikariCP waits for ever at 0, and refuses to start below 250 ms. */
const POOL_TIMEOUT: Kind<number> = {
  wanted: "0, or at least 250 (milliseconds)",
  show: (ms) => timeText(ms || NEVER_MS),
  read: (text) => [DURATION.read(text)].find((ms) => ms === 0 || (ms ?? 0) >= 250),
};

/** Boot's own data source, and any other that has HikariCP's keys. */
export function poolsOf(settings: Settings): App["pools"] {
  const prefixes = new Map<string, { words: string[]; at: Position }>();
  const own = settings.under(`${DEFAULT_SOURCE}.hikari`)[0] ?? settings.find(`${DEFAULT_SOURCE}.url`);
  if (own && /^$|hikari/i.test(settings.text(`${DEFAULT_SOURCE}.type`) ?? "")) {
    prefixes.set(relaxed(`${DEFAULT_SOURCE}.hikari`), { words: [...DEFAULT_SOURCE.split("."), "hikari"], at: own.at });
  }
  for (const { words, at } of settings.properties.values()) {
    if (!SIZES.includes(relaxed(words.at(-1) ?? ""))) continue;
    const key = relaxed(words.slice(0, -1).join("."));
    if (key === relaxed(DEFAULT_SOURCE) && !settings.find(`${DEFAULT_SOURCE}.jdbc-url`)) {
      settings.log.leaveOut(at, `Spring Boot ignores this key here. It belongs under \`${DEFAULT_SOURCE}.hikari\`.`);
    } else if (!prefixes.has(key)) prefixes.set(key, { words: words.slice(0, -1), at });
  }
  return [...prefixes.values()].map(({ words, at }) => {
    const prefix = words.join(".");
    const source = /^(?:hikari|configuration)$/i.test(words.at(-1) ?? "") ? words.slice(0, -1) : words;
    const size = settings.read(settings.find(`${prefix}.maximum-pool-size`), WHOLE, 10);
    const idle = settings.read(settings.find(`${prefix}.minimum-idle`), WHOLE, size?.value ?? 10);
    const url = settings.text(`${source.join(".")}.url`, `${source.join(".")}.jdbc-url`, `${prefix}.jdbc-url`);
    const keys = {
      size: size?.leaf ?? noted(10, at, "HikariCP's default"),
      // HikariCP takes the pool's size for a minimum that is negative or above it.
      min_idle: idle && idle.value >= 0 && idle.value <= (size?.value ?? 10) ? idle.leaf : undefined,
      timeout: settings.read(settings.find(`${prefix}.connection-timeout`), POOL_TIMEOUT, 30_000)?.leaf,
    };
    const name = source.findLast((word) => !/^(?:spring|datasource)$/i.test(word)) ?? "db";
    return {
      name,
      at,
      database: /\/\/(?!localhost\b|127\.)[^/?;]+/
        .exec(url ?? "")?.[0]
        .split("@")
        .at(-1)
        ?.replace("//", ""),
      keys,
    };
  });
}
