import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { CRC_START, checksum, withKey } from "../../sim/policies/balancers/parts/crc32.js";

test("a key of any length has zlib's checksum of its text", () => {
  const round = Array.from({ length: 10 }, (_, digits) => 10 ** digits);
  for (const key of [...round, ...round.map((key) => key - 1), 10_000_001, 120_034_005, 987_654_321])
    expect(checksum(withKey(CRC_START, key)), `k${key}`).toBe(crc32(`k${key}`));
});
