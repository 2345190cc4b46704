import { sum } from "d3-array";
import { test } from "vitest";
import { estimatesOf } from "../support/scenarios.js";
import { expectAgreement, oneService, RUNS } from "./agreement.js";
import { cheHitRate, zipfShares } from "./formulas.js";

function hitRateOf(place, keys, cache) {
  const client = { rate: "400/s", keys, ...(place === "call" && { cache }) };
  const api = { time: "0.001ms", ...(place === "proxy" && { proxy: { cache } }) };
  return estimatesOf(oneService(20, client, api), RUNS)(`${place === "call" ? "web" : "api"}.cache_hit_rate`);
}

test.each([
  ["call", 0.8],
  ["proxy", 1.1],
  ["proxy", 0],
])("a full cache on the %s, with skew %f, hits as Che's approximation says", (place, zipf) => {
  const hitRate = hitRateOf(place, { count: 2000, zipf }, { valid: "1h", max_entries: 200 });
  expectAgreement(`LRU, 200 of 2,000 keys, skew ${zipf}`, hitRate, cheHitRate(zipfShares(2000, zipf), 200));
});

test("an entry that is fresh for T after a miss serves lambda * T hits for that miss", () => {
  const hitRate = hitRateOf("call", { count: 500, zipf: 0.7 }, { valid: "500ms" });
  const expected = sum(zipfShares(500, 0.7), (share) => (share * 200 * share) / (1 + 200 * share));
  expectAgreement("cache with a lifetime", hitRate, expected);
});

test("an entry that goes after T without use is hit if the key's last request was within T", () => {
  const hitRate = hitRateOf("call", { count: 500, zipf: 0.7 }, { valid: "1h", inactive: "500ms" });
  const expected = sum(zipfShares(500, 0.7), (share) => share * (1 - Math.exp(-200 * share)));
  expectAgreement("cache with an inactive time", hitRate, expected);
});
