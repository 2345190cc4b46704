import { amountAt, countOf, type Range } from "../range.js";
import type { Edge, LimitResult, Probe } from "./summary.js";

/** Bisection alone would take any range for monotonic, so this many values across it are tried first. */
const SCANNED = 9;
/** A bracket is narrow enough at this share of its value, and of the range. */
const TOLERANCE = 0.01;
/** An edge at 0 would otherwise be chased for ever. */
const RANGE_SHARE_MIN = 1e-4;

/** The number with the fewest digits within `slack` of `amount`. */
function roundest(amount: number, slack: number): number {
  if (Math.abs(amount) <= slack) return 0;
  for (let digits = 1; digits < 15; digits++) {
    const rounded = Number(amount.toPrecision(digits));
    if (Math.abs(rounded - amount) <= slack) return rounded;
  }
  return amount;
}

function snapped(range: Range, amount: number, slack: number): number {
  const { low, step } = range;
  if (step === null) return roundest(amount, slack);
  return amountAt(range, step, Math.min(Math.round((amount - low) / step), countOf(range, step) - 1));
}

/** Whether a range spans so many times its low end that it is searched, and drawn, by ratios. */
export function isWide({ low, high }: Pick<Range, "low" | "high">): boolean {
  return low > 0 && high / low >= 20;
}

/** The values tried first: both ends, and the rest evenly between them. */
export function scanOf(range: Range): number[] {
  const { low, high } = range;
  const at = (share: number): number => (isWide(range) ? low * (high / low) ** share : low + (high - low) * share);
  const inner = Array.from({ length: SCANNED - 2 }, (_, index) => {
    const [before, amount] = [at(index / (SCANNED - 1)), at((index + 1) / (SCANNED - 1))];
    return snapped(range, amount, (amount - before) / 5);
  });
  return [...new Set([low, ...inner, high])];
}

/** The next value to try between two that differ in outcome. Null once they are close enough. */
export function between(range: Range, lower: number, upper: number): number | null {
  const [gap, width] = [upper - lower, range.high - range.low];
  const enough = TOLERANCE * Math.min(Math.abs(lower), Math.abs(upper), width);
  const finest = isWide(range) ? 0 : RANGE_SHARE_MIN * width;
  if (range.step === null && gap <= Math.max(enough, finest) * (1 + 1e-9)) return null;
  const middle = snapped(range, lower + gap / 2, gap / 6);
  // With a step the top of the range may lie off the grid, a part of a step above the last value on it.
  return middle > lower && middle < upper ? middle : null;
}

/** Scans the range, then narrows every change of outcome to a bracket. */
export async function search(range: Range, probe: (value: number) => Promise<Probe>): Promise<Probe[]> {
  const scanned = await Promise.all(scanOf(range).map(probe));
  const narrowed = await Promise.all(scanned.slice(1).map((upper, index) => narrow(scanned[index], upper)));
  return [...scanned, ...narrowed.flat()].sort((a, b) => a.value - b.value);

  async function narrow(lower: Probe, upper: Probe): Promise<Probe[]> {
    const value = lower.holds === upper.holds ? null : between(range, lower.value, upper.value);
    if (value === null) return [];
    const middle = await probe(value);
    return [middle, ...(await (middle.holds === lower.holds ? narrow(middle, upper) : narrow(lower, middle)))];
  }
}

export function conclude(variant: string, probes: Probe[]): LimitResult {
  const edges = probes.slice(1).flatMap((upper, index): Edge[] => {
    const [held, failed] = upper.holds ? [upper, probes[index]] : [probes[index], upper];
    return held.holds && !failed.holds ? [{ last_holds: held.value, first_fails: failed.value }] : [];
  });
  const throughout = probes[0].holds
    ? { last_holds: probes[probes.length - 1].value, first_fails: null }
    : { last_holds: null, first_fails: probes[0].value };
  // Of several edges, the limit is the first at which going up breaks something.
  const edge = edges.find(({ last_holds, first_fails }) => last_holds < first_fails) ?? edges.at(0) ?? throughout;
  const uniform = probes[0].holds ? "holds_throughout" : "fails_throughout";
  return {
    variant,
    ...edge,
    status: edges.length === 0 ? uniform : edges.length === 1 ? "bracketed" : "not_monotonic",
    worst_case: probes.find(({ value }) => value === edge.first_fails)?.breach?.case ?? null,
    edges,
    probes,
  };
}
