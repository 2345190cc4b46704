/** For 256 points from 1/2 to 1: each one's reciprocal, scaled to take 32 bits, and its logarithm. */
const POINTS = Float64Array.from({ length: 512 }, (_, index) => {
  const point = (256.5 + (index >> 1)) / 512;
  return index % 2 === 0 ? 2 ** -32 / point : Math.log(point);
});

/**
 * An exponential value with mean 1: `-log(unit(bits))` but for the last bit, within 1e-11. `Math.log` would be a tenth
 * of a plain request's work, so this takes the nearest point of a table and three terms of the series about it.
 */
export function exponential(bits: number): number {
  const whole = (bits ^ (1 << 31)) | 1;
  const halvings = Math.clz32(whole);
  const leading = whole << halvings;
  const at = (leading >> 22) & 510;
  const off = (leading >>> 0) * POINTS[at] - 1;
  return halvings * Math.LN2 - POINTS[at + 1] - off * (1 - off * (0.5 - off * (1 / 3)));
}
