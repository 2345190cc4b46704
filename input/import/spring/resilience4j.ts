import { SEEN_CAUSES } from "../../../sim/scenario/schema/call-policy.js";
import type { Position } from "../../source.js";
import { Block, type Keys, Leaf, noted, percentText, timeText } from "../draft.js";
import type { App } from "../parts.js";
import { type Property, relaxed } from "./files.js";
import { DURATION, FLAG, type Kind, NUMBER, type Setting, type Settings, TEXT, WHOLE } from "./settings.js";

interface Entry {
  name: string;
  at: Position;
  properties: Map<string, Property>;
}

/** The `instances` or the `configs` of one of Resilience4j's modules. */
function entriesOf(settings: Settings, module: string, ...sections: string[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const property of sections.flatMap((section) => settings.under(`resilience4j.${module}.${section}`))) {
    const [name, ...rest] = property.words.slice(3);
    if (rest.length === 0) continue;
    const entry = entries.get(relaxed(name)) ?? { name, at: property.at, properties: new Map() };
    entries.set(relaxed(name), entry);
    entry.properties.set(relaxed(rest.join("")), property);
  }
  return entries;
}

/** One instance of a module, with what it inherits. Whatever is never asked for is listed as left out. */
class Instance {
  readonly at: Position;
  private readonly properties = new Map<string, Property>();
  private readonly asked = new Set(["baseconfig"]);

  constructor(
    entry: Entry,
    configs: Map<string, Entry>,
    isBreaker: boolean,
    private readonly settings: Settings,
  ) {
    this.at = entry.at;
    const chain = new Set([entry]);
    for (const link of chain) {
      for (const [key, property] of link.properties) if (!this.properties.has(key)) this.properties.set(key, property);
      const written = link.properties.get("baseconfig");
      const name = settings.read(written, TEXT, "default")?.value;
      // A breaker also finds a config of its own name, and its named configs do not build on `default`.
      const implied = !isBreaker ? ["default"] : link === entry ? [relaxed(entry.name), "default"] : [];
      const base = (name ? [relaxed(name)] : implied).map((key) => configs.get(key)).find(Boolean);
      if (written && name && !base)
        settings.log.error(written.at, "No entry of `configs` has the name of this `baseConfig`.");
      if (written && base && chain.has(base)) settings.log.error(written.at, "These `baseConfig`s go round in a loop.");
      if (base) chain.add(base);
    }
  }

  get<T>(key: string, kind: Kind<T>, standard: T): Setting<T> | undefined {
    this.asked.add(relaxed(key));
    return this.settings.read(this.properties.get(relaxed(key)), kind, standard);
  }

  leaveOut(setting: Setting<unknown> | undefined, message: string): void {
    if (setting) this.settings.log.leaveOut(setting.property.at, message);
  }

  listUnasked(): void {
    for (const [key, { words, at }] of this.properties) {
      if (this.asked.has(key) || HARMLESS.test(key)) continue;
      const why = /exception|predicate/.test(key)
        ? "failures have no Java class, so all count alike"
        : "this is not modelled";
      this.settings.log.leaveOut(at, `\`${words.at(-1)?.slice(0, 60)}\`: ${why}.`);
    }
  }
}

/** Monitoring, and what makes no difference while calls keep coming. */
const HARMLESS =
  /^(?:eventconsumerbuffersize|registerhealthindicator|writablestacktraceenabled|automatictransition|failaftermaxattempts|cancelrunningfuture)/;

const PERCENT: Kind<number> = { ...NUMBER, show: percentText };
const WINDOW_TYPE: Kind<boolean> = {
  wanted: "COUNT_BASED or TIME_BASED",
  read: (text) => [false, true][["countbased", "timebased"].indexOf(relaxed(text))],
};

function breakerOf(instance: Instance): Keys {
  const isTimed = instance.get("slidingWindowType", WINDOW_TYPE, false);
  const inSeconds: Kind<number> = { ...WHOLE, show: (size) => (isTimed?.value ? `${size}s` : size) };
  const keys = {
    type: noted("rate", instance.at),
    threshold: instance.get("failureRateThreshold", PERCENT, 50)?.leaf,
    window:
      instance.get("slidingWindowSize", inSeconds, 100)?.leaf ??
      (isTimed?.value ? noted("100s", isTimed.property.at) : undefined),
    min_calls: instance.get("minimumNumberOfCalls", WHOLE, 100)?.leaf,
    open_for: instance.get("waitDurationInOpenState", DURATION, 60_000)?.leaf,
    trials: instance.get("permittedNumberOfCallsInHalfOpenState", WHOLE, 10)?.leaf,
    slow_after: instance.get("slowCallDurationThreshold", DURATION, 60_000)?.leaf,
    slow_threshold: instance.get("slowCallRateThreshold", PERCENT, 100)?.leaf,
  };
  return { breaker: new Block(keys, { from: instance.at }) };
}

function retryOf(instance: Instance, hasBreaker: boolean): Keys {
  const wait = instance.get("waitDuration", DURATION, 500);
  const grows = instance.get("enableExponentialBackoff", FLAG, false);
  const varies = instance.get("enableRandomizedWait", FLAG, false);
  const multiplier = instance.get("exponentialBackoffMultiplier", NUMBER, 1.5);
  const most = instance.get("exponentialMaxWaitDuration", DURATION, Infinity);
  const factor = instance.get("randomizedWaitFactor", NUMBER, 0.5);
  // Resilience4j reads each of these only when the ones before it are set.
  const isGrowing = wait !== undefined && grows?.value === true;
  const hasFactor = factor !== undefined && (!isGrowing || multiplier !== undefined);
  const spread = wait?.value && varies?.value ? (hasFactor ? factor.value : 0.5) : 0;
  const isCapped = isGrowing && multiplier !== undefined && (!varies?.value || hasFactor);
  if (!wait)
    instance.leaveOut(
      [grows, varies].find((it) => it?.value),
      "Resilience4j ignores this without a `waitDuration`.",
    );
  if (isGrowing && !isCapped)
    instance.leaveOut(most, "Resilience4j ignores this unless the multiplier, and any random factor, are set.");

  // Its wait is uniform within `spread` of the mean. Full jitter is a spread of 1, and equal jitter one of 1/3.
  const [jitter, ceiling] = spread > 2 / 3 ? ["full", 2] : spread > 1 / 6 ? ["equal", 4 / 3] : [undefined, 1];
  if (spread > 0)
    instance.leaveOut(varies, "The random wait keeps its mean, but has the nearest spread that `jitter` offers.");
  const scaled = (setting: Setting<number>): Leaf =>
    new Leaf(timeText(Math.round(setting.value * ceiling * 1000) / 1000), setting.leaf.note, setting.leaf.guess);
  const attempts = instance.get("maxAttempts", WHOLE, 3) ?? instance.get("maxRetryAttempts", WHOLE, 3);
  const keys = {
    attempts: attempts?.leaf ?? noted(3, instance.at, "Resilience4j's default"),
    backoff: wait ? scaled(wait) : noted("500ms", instance.at, "Resilience4j's default"),
    multiplier: isGrowing
      ? (multiplier?.leaf ?? noted(1.5, grows.property.at))
      : noted(1, wait?.property.at ?? instance.at, "a fixed wait"),
    max_backoff: isCapped && most ? scaled(most) : undefined,
    jitter: jitter === undefined ? undefined : noted(jitter, varies?.property.at),
    on: retriedBy(instance, hasBreaker),
  };
  return { retry: new Block(keys, { from: instance.at }) };
}

const ANSWERED = SEEN_CAUSES.filter((cause) => !["timeout", "refused", "reset", "breaker_open"].includes(cause));
const CAUSES_OF: [RegExp, readonly string[]][] = [
  [/^(?:Throwable|Exception|RuntimeException)$/, SEEN_CAUSES],
  [/^CallNotPermittedException$/, ["breaker_open"]],
  [/TimeoutException$/, ["timeout"]],
  [/^ConnectException$/, ["refused"]],
  [/^(?:IO|Socket|ResourceAccess|WebClientRequest|Retryable)Exception$/, ["refused", "reset"]],
  [/^(?:HttpServerError|HttpStatusCode|RestClientResponse|WebClientResponse|FeignServer)Exception$/, ANSWERED],
  [/^(?:RestClient|WebClient|Feign)Exception$/, [...ANSWERED, "refused", "reset"]],
];

/** Resilience4j retries every exception unless told otherwise, an open breaker's too. */
function retriedBy(instance: Instance, hasBreaker: boolean): Leaf | undefined {
  const causesOf = (setting: Setting<string> | undefined, ifUnknown: readonly string[]): readonly string[] =>
    (setting?.value.split(",").filter(Boolean) ?? []).flatMap((name) => {
      const known = CAUSES_OF.find(([pattern]) => pattern.test(name.trim().split(/[.$]/).at(-1) ?? ""))?.[1];
      const taken = ifUnknown.length > 0 ? "any failed call" : "no failure that is simulated";
      if (!known) instance.leaveOut(setting, `An exception class that is not known is taken to mean ${taken}.`);
      return known ?? ifUnknown;
    });
  const [only, ignored] = ["retryExceptions", "ignoreExceptions"].map((key) => instance.get(key, TEXT, ""));
  const usual = SEEN_CAUSES.filter((cause) => cause !== "breaker_open");
  const [wanted, unwanted] = [only?.value ? causesOf(only, usual) : SEEN_CAUSES, causesOf(ignored, [])];
  const on = (hasBreaker ? SEEN_CAUSES : usual).filter((cause) => wanted.includes(cause) && !unwanted.includes(cause));
  if (on.join() === usual.join()) return undefined;
  return noted(
    on,
    (only ?? ignored)?.property.at ?? instance.at,
    on.includes("breaker_open") ? "an open breaker is retried too" : undefined,
  );
}

function timeLimitOf(instance: Instance): Keys {
  return {
    timeout:
      instance.get("timeoutDuration", DURATION, 1000)?.leaf ?? noted("1s", instance.at, "Resilience4j's default"),
  };
}

/** One call for each name that a breaker, a retry or a time limiter has. */
export function callsOf(settings: Settings): App["calls"] {
  const modules = ["timelimiter", "retry", "circuitbreaker"].map((module) => ({
    module,
    instances: entriesOf(settings, module, "instances", "backends"),
    configs: entriesOf(settings, module, "configs"),
  }));
  const named = new Map(modules.flatMap(({ instances }) => [...instances]));
  // With `configs.default` alone, the instances are named in the code.
  const standard = modules.map(({ configs }) => configs.get("default")).findLast(Boolean);
  if (named.size === 0 && standard) {
    named.set("", { ...standard, name: "dependency" });
    for (const { instances, configs } of modules) {
      if (configs.has("default"))
        instances.set("", { name: "default", at: configs.get("default")?.at ?? standard.at, properties: new Map() });
    }
  }
  return [...named].map(([key, { name, at }]) => {
    const policies = modules.map(({ module, instances, configs }): Keys => {
      const [entry, fallback] = [instances.get(key), configs.get("default")];
      if (!entry && fallback) {
        settings.log.leaveOut(
          fallback.at,
          `This default applies only where the code asks for it, so the call "${name}" is without it.`,
        );
      }
      if (!entry) return {};
      const instance = new Instance(entry, configs, module === "circuitbreaker", settings);
      const hasBreaker = modules[2].instances.has(key);
      const keys =
        module === "retry"
          ? retryOf(instance, hasBreaker)
          : module === "timelimiter"
            ? timeLimitOf(instance)
            : breakerOf(instance);
      instance.listUnasked();
      return keys;
    });
    return { name, at, keys: Object.assign({}, ...policies) };
  });
}

/** Bulkheads, rate limiters, and a change to the order in which the modules wrap a call. */
export function listOtherModules(settings: Settings): void {
  const instead = {
    bulkhead: "A pool can stand in for it.",
    "thread-pool-bulkhead": "A pool can stand in for it.",
    ratelimiter: "See `rate_limit`.",
  };
  for (const [module, advice] of Object.entries(instead)) {
    const instances = entriesOf(settings, module, "instances", "backends");
    for (const { at, name } of (instances.size > 0 ? instances : entriesOf(settings, module, "configs")).values()) {
      settings.log.leaveOut(at, `The ${module} "${name}" is not imported. ${advice}`);
    }
  }
  for (const { words, at } of settings.under("resilience4j")) {
    if (/aspectorder$/.test(relaxed(words.join(""))))
      settings.log.leaveOut(at, "The order stays retry, breaker, time limit.");
  }
}
