export interface Range {
  low: number;
  high: number;
}

/** How far apart a real figure and the model's may lie, given the real one. */
export const TOLERANCES = {
  successRate: (): number => 0.01,
  share: (): number => 0.02,
  meanMs: (realMs: number): number => 0.05 * realMs + 3,
};

/** How far `value` lies outside the range; 0 inside it. */
export function distance(value: number, { low, high }: Range): number {
  return Math.max(low - value, value - high, 0);
}

export function rangeOf(values: number[]): Range {
  return { low: Math.min(...values), high: Math.max(...values) };
}
