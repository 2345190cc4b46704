import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "../../sim/kernel/heap.js";

test("after any adds, pops, removals and moves, entries leave as a sort by key and order has them", async () => {
  // Few keys, so that ties are common.
  const key = fc.oneof(fc.nat(6), fc.double({ min: 0, max: 6, noNaN: true }), fc.constant(Infinity));
  const step = fc.tuple(fc.constantFrom("add", "add", "add", "pop", "remove", "move", "peek"), key, fc.nat());
  const property = fc.property(fc.array(step, { maxLength: 200, size: "max" }), (steps) => {
    const heap = new Heap();
    const entries = [];
    const sorted = () => entries.sort((a, b) => (a.key === b.key ? a.order - b.order : a.key - b.key));
    for (const [order, [kind, key, pick]] of steps.entries()) {
      const index = pick % entries.length;
      if (kind === "add" || entries.length === 0) {
        const entry = { key, order };
        entries.push(Object.assign(entry, { handle: heap.add(key, order, entry) }));
      } else if (kind === "pop") expect(heap.pop()).toBe(sorted().shift());
      else if (kind === "remove") heap.remove(entries.splice(index, 1)[0].handle);
      else if (kind === "move") heap.update(Object.assign(entries[index], { key, order }).handle, key, order);
      else expect(heap.topKey()).toBe(sorted()[0].key);
    }
    expect(heap.size).toBe(entries.length);
    expect(entries.map(() => heap.pop().order)).toEqual(sorted().map(({ order }) => order));
    expect(heap.topKey()).toBe(Infinity);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
