import { listed } from "../../lists.js";
import { formatDifference, formatMs, formatShare } from "../../report/format.js";
import type { Result } from "../../summary.js";
import type { Evidence, Observation } from "../evidence.js";

const SUCCESS_LOSS_LEAST = 0.001;
const SLOWER_LEAST = 0.25;
const SLOWER_LEAST_MS = 10;

/** A variant that serves a client worse than the scenario as written, by more than noise and by enough to matter. */
export function worseThanBase(evidence: Evidence): Observation[] {
  const { result, rivals, scenario } = evidence;
  const base = rivals.find(({ versus_base }) => Object.keys(versus_base).length === 0);
  if (!base) return [];
  const clients = Object.keys(scenario.clients);
  const gainers = clients.filter(
    (client) => (result.versus_base[`${client}.success_rate`]?.low ?? 0) >= SUCCESS_LOSS_LEAST,
  );
  const next =
    gainers.length > 0
      ? `In exchange more ${listed(gainers.map((client) => `"${client}"`))} requests succeed: ship it only if you mean that trade.`
      : "Try it with other settings or more headroom, and ship it only if other cases make up for this.";
  const losses = clients.flatMap((client) => lessSuccess(result, base, client) ?? slower(result, base, client) ?? []);
  return losses
    .sort((a, b) => b.weight - a.weight)
    .slice(0, 1)
    .map(({ weight, message }) => ({
      weight,
      message: `"${result.variant}" is worse than "${base.variant}": ${message}. ${next}`,
    }));
}

function lessSuccess(result: Result, base: Result, client: string): Observation | undefined {
  const name = `${client}.success_rate`;
  const change = result.versus_base[name];
  if (!((change?.high ?? 0) < 0 && (change.mean ?? 0) <= -SUCCESS_LOSS_LEAST)) return undefined;
  const [is, was] = [result, base].map(({ metrics }) => formatShare(metrics[name].mean));
  return {
    weight: -(change.mean ?? 0),
    message: `${is} of "${client}" requests succeed against ${was}, a change of ${formatDifference(change, "share")}`,
  };
}

function slower(result: Result, base: Result, client: string): Observation | undefined {
  // Percentiles cover successes alone, so a variant that saves slow requests from failing looks slower and is not.
  if ((result.versus_base[`${client}.success_rate`]?.mean ?? 1) > 0) return undefined;
  const name = `${client}.p99_ms`;
  const change = result.versus_base[name];
  const wasMs = base.metrics[name]?.mean ?? Infinity;
  if (!((change?.low ?? 0) > 0 && (change.mean ?? 0) >= Math.max(SLOWER_LEAST * wasMs, SLOWER_LEAST_MS)))
    return undefined;
  const isMs = result.metrics[name].mean;
  return {
    weight: 0,
    message: `the p99 of "${client}" is ${formatMs(isMs)} against ${formatMs(wasMs)}, a change of ${formatDifference(change, "ms")}, and no more requests succeed`,
  };
}
