/**
 * The first and last index of the times that belong together. A wrong clock or a typing mistake leaves a few that are
 * further from all the others than those are long, and than `gapMinMs`. `atMs` rises.
 */
export function rangeWithoutStrays(atMs: number[], weights: number[], gapMinMs: number): [number, number] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const spare = total < 3 ? 0 : Math.max(1, total / 100);
  let first = 0;
  let last = atMs.length - 1;
  for (let passed = weights[first]; passed <= spare; passed += weights[first]) first++;
  for (let passed = weights[last]; passed <= spare; passed += weights[last]) last--;
  const reachMs = Math.max(gapMinMs, 2 * (atMs[last] - atMs[first]));
  while (first > 0 && atMs[first] - atMs[first - 1] <= reachMs) first--;
  while (last + 1 < atMs.length && atMs[last + 1] - atMs[last] <= reachMs) last++;
  return [first, last];
}
