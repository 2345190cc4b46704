import { parse, resolve } from "node:path";
import { UserError } from "../../sim/kernel/errors.js";
import { valueAt } from "../../sim/scenario/paths.js";
import { suggest } from "../../sim/scenario/problems.js";
import { parseRatePerS, parseTimeMs } from "../../sim/scenario/units.js";
import type { Traffic, TrafficOptions } from "../traffic/index.js";
import { Block, defined, guessed, type Keys, type Leaf, namer, noted, plain, timeText } from "./draft.js";
import { type Log, startOf } from "./log.js";
import { isNamed, reachedFrom, type Service } from "./merge.js";
import { serviceBlock } from "./service.js";

/** A traffic file that has been read. */
export interface Replay {
  file: string;
  options: TrafficOptions;
  traffic: Traffic;
  /** The service that the user chose for it. */
  to?: string;
}

const DURATION_MS = 600_000;
const RATE_GUESS_PER_S = 10;
/** Requests in a run that still takes seconds. */
const REPLAYED_MAX = 10_000_000;

/** Everything but `placeholders`, which the writer derives. */
export function scenarioBlock(described: Service[], replays: Replay[], log: Log): Block {
  const services: Service[] =
    described.length > 0 ? described : [{ name: "app", at: startOf(replays[0].file), targets: new Map() }];
  const called = new Set(services.flatMap(({ targets }) => [...targets.values()]));
  const entries = services.filter((service) => !called.has(service) || service.upstream?.isSpare === false);
  const replayed = replays.map((replay, index) => ({
    ...replay,
    service: serviceFor(replay, entries[index] ?? entries[0], services, entries.length, log),
  }));
  const spreadAt = services.find(({ workload }) => workload?.spreadAt)?.workload?.spreadAt;
  const blocks = new Map(
    services.map((service) => {
      const measured = replayed.find((replay) => replay.service === service && replay.traffic.latency);
      const latency = measured?.traffic.latency;
      return [
        service,
        serviceBlock(
          service,
          measured && latency ? { latency, file: measured.file } : undefined,
          spreadAt !== undefined,
          log,
        ),
      ];
    }),
  );

  const uniqueName = namer();
  for (const { name } of services) uniqueName(name);
  const clients: Keys = {};
  const addClient = (service: Service, rate: Leaf): void => {
    const isKeyed = [...reachedFrom(service)].some(usesKeys);
    const keys = isKeyed
      ? guessed({ count: 1000 }, "how many different pages or callers; `zipf` skews them")
      : undefined;
    clients[uniqueName(`${service.name}-traffic`)] = new Block({ call: noted(service.name, service.at), rate, keys });
  };
  for (const { service, file, options } of replayed) {
    // The scenario goes to standard output, and only an absolute path holds wherever that is saved.
    addClient(service, noted(defined({ file: resolve(file), ...options }), startOf(file)));
  }
  for (const service of entries)
    if (!replayed.some((replay) => replay.service === service)) addClient(service, rateGuessOf(service));

  const duration = durationOf(replays);
  return new Block({
    name: noted(entries.length === 1 ? entries[0].name : "imported"),
    duration,
    zones: spreadAt && guessed(["a", "b", "c"], "the zones that the pods are spread over", spreadAt),
    clients: new Block(clients),
    services: new Block(Object.fromEntries([...blocks].map(([{ name }, block]) => [name, block]))),
    cases: casesOf(services, parseTimeMs(duration.value)),
  });
}

function serviceFor({ file, to }: Replay, next: Service, services: Service[], entries: number, log: Log): Service {
  const named = services.find((service) => isNamed(service, to ?? parse(file).name));
  if (to !== undefined && !named)
    throw new UserError(
      `--to: there is no service "${to}".${suggest(
        to,
        services.map(({ name }) => name),
      )}`,
    );
  if (!named && entries > 1)
    log.leaveOut(startOf(file), `This traffic does not say whose it is, and goes to "${next.name}". \`--to\` chooses.`);
  return named ?? next;
}

function usesKeys({ upstream }: Service): boolean {
  const { cache, balance, rate_limit } = upstream?.proxy ?? {};
  return cache !== undefined || plain(balance) === "hash" || valueAt(plain(rate_limit), ["per"]) === "key";
}

/** Well below a limit on the total, so that the guess is not what trips it. */
function rateGuessOf({ upstream }: Service): Leaf {
  const limit = plain(upstream?.proxy.rate_limit) as { rate: string; per: string } | undefined;
  const perS = Math.min(RATE_GUESS_PER_S, limit?.per === "all" ? parseRatePerS(limit.rate) / 2 : Infinity);
  return guessed(`${Number(perS.toPrecision(2))}/s`, "your peak traffic");
}

function durationOf(replays: Replay[]): Leaf {
  const longest = replays.toSorted((a, b) => b.traffic.spanMs - a.traffic.spanMs)[0];
  if (!longest?.traffic.spanMs) return noted(timeText(DURATION_MS));
  const { spanMs } = longest.traffic;
  const cutMs = Math.min(...replays.map(({ traffic }) => timeToSendMs(traffic, REPLAYED_MAX / replays.length)));
  const remark =
    cutMs < spanMs
      ? `its first ${REPLAYED_MAX / 1e6} million requests; all of it lasts ${timeText(spanMs)}`
      : undefined;
  return noted(timeText(Math.ceil(Math.min(spanMs, cutMs) / 1000) * 1000), startOf(longest.file), remark);
}

function timeToSendMs({ stages }: Traffic, requests: number): number {
  let [atMs, left] = [0, requests];
  for (const stage of stages) {
    const [perMs, forMs] = [parseRatePerS(stage.rate) / 1000, stage.for ? parseTimeMs(stage.for) : Infinity];
    if (left / perMs <= forMs) return atMs + left / perMs;
    [atMs, left] = [atMs + forMs, left - perMs * forMs];
  }
  return Infinity;
}

/** A rolling update's settings have a place only on an event. */
function casesOf(services: Service[], durationMs: number): Block | undefined {
  const at = noted(timeText(Math.min(60_000, durationMs / 5)));
  const events = services.flatMap(({ name, workload }) =>
    workload?.rollout
      ? new Block({ do: noted("deploy"), service: noted(name, workload.at), at, ...workload.rollout })
      : [],
  );
  if (events.length === 0) return undefined;
  return new Block({
    deploy: new Block({ events }, { remark: "a new version is rolled out; `brownout compare` runs this too" }),
  });
}
