const TAIL = 0.02425;

/** The standard normal's quantile, by Peter Acklam's rational approximation (relative error under 1.2e-9). */
export function normalQuantile(share: number): number {
  if (share < TAIL) return lowerTail(share);
  if (share > 1 - TAIL) return -lowerTail(1 - share);
  const q = share - 0.5;
  const r = q * q;
  const top = ((-39.69683028665376 * r + 220.9460984245205) * r - 275.9285104469687) * r + 138.357751867269;
  const bottom = ((-54.47609879822406 * r + 161.5858368580409) * r - 155.6989798598866) * r + 66.80131188771972;
  return (((top * r - 30.66479806614716) * r + 2.506628277459239) * q) / ((bottom * r - 13.28068155288572) * r + 1);
}

function lowerTail(share: number): number {
  const q = Math.sqrt(-2 * Math.log(share));
  const top = ((-0.007784894002430293 * q - 0.3223964580411365) * q - 2.400758277161838) * q - 2.549732539343734;
  const bottom = ((0.007784695709041462 * q + 0.3224671290700398) * q + 2.445134137142996) * q + 3.754408661907416;
  return ((top * q + 4.374664141464968) * q + 2.938163982698783) / (bottom * q + 1);
}
