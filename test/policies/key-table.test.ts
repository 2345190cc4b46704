import seedrandom from "seedrandom";
import { expect, test } from "vitest";
import { ABSENT, KeyTable } from "../../sim/policies/key-table.js";

test.each([
  ["are neighbours", 1],
  ["share their low bits", 64],
  ["are too large for 32 bits", 1_000_000_007],
])("keys that %s are kept as a Map keeps them, in order of use", (_, gap) => {
  const random = seedrandom(String(gap));
  const table = new KeyTable(2, () => {});
  const model = new Map();
  for (let step = 0; step < 20_000; step++) {
    const key = gap * Math.floor(300 * random());
    const found = table.find(key);
    expect(found === ABSENT ? undefined : table.get(found, 1)).toBe(model.get(key));
    model.delete(key);
    if (found !== ABSENT && random() < 0.4) table.remove(found);
    else {
      const entry = found === ABSENT ? table.add(key) : found;
      table.set(entry, 0, key);
      table.set(entry, 1, step);
      table.touch(entry);
      model.set(key, step);
    }
    expect(table.size).toBe(model.size);
    if (model.size > 0) expect(table.get(table.oldest(), 0)).toBe(model.keys().next().value);
  }
});
