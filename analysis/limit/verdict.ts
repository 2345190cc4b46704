import { listOf } from "../lists.js";
import { written } from "../range.js";
import { plural } from "../report/format.js";
import { proofOf } from "../verdict.js";
import type { LimitResult, LimitSummary } from "./summary.js";

const CLOSE = 0.05;

/** The stretches over which every value tried holds, each as its lowest and highest. */
function holdingSpansOf({ probes }: LimitResult): [number, number][] {
  return probes.flatMap(({ holds, value }, first): [number, number][] => {
    if (!holds || probes[first - 1]?.holds) return [];
    const end = probes.findIndex((probe, index) => index > first && !probe.holds);
    return [[value, probes[(end < 0 ? probes.length : end) - 1].value]];
  });
}

/** Finishes a sentence about a variant: `holds up to 1.4 and fails at 1.41`. */
export function outcomeOf(summary: LimitSummary, result: LimitResult): string {
  const text = (value: number | null): string => String(written(value ?? 0, summary.unit));
  const range = `from ${text(summary.low)} to ${text(summary.high)}`;
  const { status, last_holds, first_fails, probes } = result;
  if (status === "holds_throughout") return `holds throughout, at all ${probes.length} values tried ${range}`;
  if (status === "fails_throughout") return `fails throughout, at all ${probes.length} values tried ${range}`;
  if (status === "bracketed") {
    const way = (last_holds ?? 0) < (first_fails ?? 0) ? "up" : "down";
    return `holds ${way} to ${text(last_holds)} and fails at ${text(first_fails)}`;
  }
  const spans = holdingSpansOf(result).map(([low, high]) =>
    low === high ? `at ${text(low)}` : `from ${text(low)} to ${text(high)}`,
  );
  return `is not monotonic: it holds ${spans.join(" and ")}, and fails elsewhere`;
}

/** How much of the range a variant is known to hold over. One value alone still beats none. */
function reachOf(result: LimitResult): number {
  const spans = holdingSpansOf(result);
  return spans.length === 0 ? -1 : Math.max(...spans.map(([low, high]) => high - low));
}

/** The variant that holds over the most of the range comes first. */
export function rankedOf({ results }: LimitSummary): LimitResult[] {
  return results.toSorted((a, b) => reachOf(b) - reachOf(a));
}

/** A bracket is exact for these seeds only, so a narrow lead over another variant proves little. */
function closeCallOf(best: LimitResult, others: LimitResult[]): string | false {
  const edge = best.last_holds ?? 0;
  const close = others.filter(
    ({ status, last_holds }) => status === "bracketed" && Math.abs((last_holds ?? 0) - edge) <= CLOSE * Math.abs(edge),
  );
  if (best.status !== "bracketed" || close.length === 0) return false;
  const names = listOf(close.map(({ variant }) => variant));
  return `${names} ${close.length === 1 ? "is" : "are"} within ${CLOSE * 100}% of that, and other seeds could change the order.`;
}

export function limitVerdictOf(summary: LimitSummary): string {
  const { results, path, runs, cases } = summary;
  const ranked = rankedOf(summary);
  const [best] = ranked;
  const outcome = outcomeOf(summary, best);
  const alike = ranked.filter((result) => outcomeOf(summary, result) === outcome).map(({ variant }) => variant);
  const base = results.find(({ variant }) => variant === "base" && !alike.includes(variant));
  const where = cases.length > 1 && best.worst_case !== null ? `, in case "${best.worst_case}"` : "";
  const subject =
    results.length === 1
      ? "the scenario"
      : alike.length === results.length
        ? "every variant"
        : alike.length === 1
          ? `"${best.variant}" goes furthest: it`
          : `${listOf(alike)} go furthest: each`;
  return [
    `As ${path} varies, ${subject} ${outcome}${best.status === "bracketed" ? where : ""}.`,
    closeCallOf(
      best,
      ranked.filter(({ variant }) => !alike.includes(variant)),
    ),
    base && `"base" ${outcomeOf(summary, base)}.`,
    best.status === "holds_throughout" && "Widen the range to find the limit.",
    best.status !== "fails_throughout" &&
      `A value holds if ${cases.length > 1 ? `every run of ${plural(cases.length, "case")}` : "every run"} meets every objective; ${proofOf(runs)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
