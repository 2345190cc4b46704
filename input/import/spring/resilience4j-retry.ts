import { SEEN_CAUSES } from "../../../sim/scenario/schema/call-policy.js";
import { Block, type Keys, Leaf, noted, timeText } from "../draft.js";
import type { Instance } from "./resilience4j-instance.js";
import { DURATION, FLAG, NUMBER, type Setting, TEXT, WHOLE } from "./settings.js";

export function retryOf(instance: Instance, hasBreaker: boolean): Keys {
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
