import { rateSegmentsOf } from "../../sim/scenario/load.js";
import { formatNumber } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

export function* breakerCannotOpen({ scenario }: Subject): Iterable<Warning> {
  for (const [name, client] of Object.entries(scenario.clients)) {
    const { breaker, retry, hedge, count } = client;
    if (breaker?.type !== "rate" || !("seconds" in breaker.window) || !client.rate) continue;
    const peakPerS = rateSegmentsOf(client, scenario.load).reduce(
      (most, { fromPerS, toPerS }) => Math.max(most, fromPerS, toPerS),
      0,
    );
    const calls = (peakPerS / count) * breaker.window.seconds * ((retry ?? hedge)?.attempts ?? 1);
    if (calls === 0 || calls >= breaker.min_calls) continue;
    yield {
      path: ["clients", name, "breaker", "min_calls"],
      message:
        `The breaker judges only once its ${breaker.window.seconds}s window holds ${formatNumber(breaker.min_calls)} ` +
        `calls. Each process of "${name}" makes about ${formatNumber(calls)} in that time at the peak, retries ` +
        "included, so it stays closed even if all of them fail. Lower `min_calls`, or widen `window`.",
    };
  }
}
