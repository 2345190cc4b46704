import { Block, type Keys, noted, percentText } from "../draft.js";
import type { App } from "../parts.js";
import { relaxed } from "./files.js";
import { entriesOf, Instance } from "./resilience4j-instance.js";
import { retryOf } from "./resilience4j-retry.js";
import { DURATION, type Kind, NUMBER, type Settings, WHOLE } from "./settings.js";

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
