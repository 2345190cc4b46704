import type { Scenario } from "../../sim/scenario/scenario.js";
import { greatest } from "../capacity/arithmetic.js";
import { formatNumber } from "../report/format.js";
import { type Caller, patienceMsOf, proxyTriesOf, remembered, resentOn } from "./callers.js";
import type { Subject, Warning } from "./rule.js";

interface Layer {
  caller: Caller;
  isProxy: boolean;
  attempts: number;
}

/** One more try by a proxy, on another instance, under one retry by its caller is common and sound. */
const SOUND_WITH_A_PROXY = 4;

function productOf(layers: Layer[]): number {
  return layers.reduce((product, { attempts }) => product * attempts, 1);
}

/** A budget holds retries to a share of traffic, and a proxy that only moves on from a refusal repeats no work. */
function layersOf(scenario: Scenario, caller: Caller): Layer[] {
  const { retry, hedge } = caller.policy;
  const layers = [{ caller, isProxy: false, attempts: retry?.budget ? 1 : ((retry ?? hedge)?.attempts ?? 1) }];
  if (caller.target) {
    const { proxy } = scenario.services[caller.target.name];
    const { timeout = Infinity } = proxy;
    const onStatus = resentOn(proxy).some((condition) => typeof condition === "number");
    const inTime = resentOn(proxy).includes("timeout") ? Math.ceil(patienceMsOf(caller) / timeout) || 1 : 1;
    const attempts = Math.min(proxyTriesOf(scenario, caller.target.name), onStatus ? Infinity : inTime);
    layers.push({ caller, isProxy: true, attempts });
  }
  return layers.filter(({ attempts }) => attempts > 1);
}

export function* retriesMultiply({ scenario, callers }: Subject): Iterable<Warning> {
  const worstFrom: (caller: Caller) => Layer[] = remembered((caller) => [
    ...layersOf(scenario, caller),
    ...greatest([[], ...caller.beneath.map(worstFrom)], productOf),
  ]);
  const named = new Set<Caller>();
  for (const layers of callers.map(worstFrom).sort((a, b) => b.length - a.length)) {
    if (layers.length < 2 || named.has(layers[0].caller)) continue;
    if (layers.some(({ isProxy }) => isProxy) && productOf(layers) <= SOUND_WITH_A_PROXY) continue;
    for (const { caller } of layers) named.add(caller);
    const [{ caller: top, isProxy }] = layers;
    const factors = layers.map(
      (layer) =>
        `${layer.attempts} by ${layer.isProxy ? `the proxy of "${layer.caller.target?.name}"` : layer.caller.label}`,
    );
    yield {
      path: isProxy
        ? ["services", top.target?.name as string, "proxy", "next_upstream"]
        : [...top.path, top.policy.retry ? "retry" : "hedge"],
      message:
        `Retries multiply across layers: ${factors.join(" × ")}. When the lowest layer fails, one request becomes up ` +
        `to ${formatNumber(productOf(layers))} attempts on it. Retry in one layer only, or give the others a \`budget\`.`,
    };
  }
}
