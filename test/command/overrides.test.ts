import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cellsOf, chosenCell, load } from "../../library/load.js";
import { resolveCell } from "../../sim/scenario/cells.js";

const SHOP = {
  duration: "1m",
  zones: ["a", "b"],
  clients: { web: { call: "api", rate: "10/s", retry: { attempts: 2 } } },
  services: { api: { instances: 2, time: "20ms" } },
  events: [
    { name: "outage", at: "10s", do: "crash", zone: "b" },
    { name: "later", at: "20s", do: "hang", zone: "b" },
  ],
};

async function valuesOf(layers, set, pick) {
  const cells = cellsOf(await load({ ...SHOP, ...layers }, { set }));
  return Object.fromEntries(cells.map((cell) => [`${cell.variant}/${cell.case}`, pick(cell.scenario)]));
}

test("an override wins over a case and a variant, at, above and below their paths", async () => {
  const layers = {
    variants: {
      at: { "clients.web.retry.attempts": 3 },
      above: { "clients.web.retry": { attempts: 4, backoff: "1s" } },
    },
  };
  const retry = ({ clients }) => [clients.web.retry.attempts, clients.web.retry.backoff];
  expect(await valuesOf(layers, { "clients.web.retry.attempts": 9 }, retry)).toEqual({
    "base/base": [9, 0],
    "at/base": [9, 0],
    "above/base": [9, 1000],
  });
  expect(Object.values(await valuesOf(layers, { "clients.web.retry": { attempts: 7 } }, retry))).toEqual([
    [7, 0],
    [7, 0],
    [7, 0],
  ]);
});

test("a path that a case or a variant removes is skipped there", async () => {
  const layers = { cases: { calm: { events: [] } }, variants: { bare: { "clients.web.retry": null } } };
  const set = { "events.outage.zone": "a", "clients.web.retry.attempts": 5 };
  expect(
    await valuesOf(layers, set, ({ events, clients }) => [events[0]?.zone[0], clients.web.retry?.attempts]),
  ).toEqual({
    "base/base": ["a", 5],
    "bare/base": ["a", undefined],
    "base/calm": [undefined, 5],
    "bare/calm": [undefined, undefined],
  });
});

test("a path that only a case has is set there, and one that exists nowhere is an error", async () => {
  const layers = { cases: { other: { events: [{ name: "slip", at: "1s", do: "pause" }] } } };
  expect(await valuesOf(layers, { "events.slip.at": "5s" }, ({ events }) => events[0].at)).toEqual({
    "base/base": 10_000,
    "base/other": 5000,
  });
  await expect(valuesOf(layers, { "events.outgae.at": "5s" }, String)).rejects.toThrow(
    /^--set events\.outgae\.at: .*"outage"/,
  );
  await expect(valuesOf(layers, { "services.api.workres": 1 }, String)).rejects.toThrow(
    /^--set services\.api\.workres: .*"workers"/,
  );
  await expect(valuesOf(layers, { duration: 5 }, String)).rejects.toThrow(/^--set duration: 5 needs a unit/);
});

test("an override that would move a list entry from under a variant is refused", async () => {
  const layers = { variants: { first: { "events.0.at": "1s", "events.1.at": "2s" } } };
  await expect(valuesOf(layers, { "events.outage": null }, String)).rejects.toThrow(
    /clashes with what variant "first"/,
  );
});

test("switching on a section that only some variants had is pointed out", async () => {
  const variants = { probed: { "services.api.proxy.health_check": { interval: "3s" } } };
  const { warnings } = await load({ ...SHOP, variants }, { set: { "services.api.proxy.health_check.interval": "1s" } });
  expect(warnings.map(({ message }) => message)).toEqual([
    "This also switches `health_check` on in variants that had none: base.",
  ]);
  expect((await load({ ...SHOP, variants }, { set: { "services.api.proxy.timeout": "1s" } })).warnings).toEqual([]);
});

test("an override can go through one variant, and leaves the rest of it alone", async () => {
  const layers = { network: { cross_zone: "2ms" }, variants: { near: { load: 2 } } };
  const values = await valuesOf(layers, { "variants.near.network.same_zone": "1ms" }, ({ load, network }) => [
    load,
    network,
  ]);
  const expected = resolveCell({ ...SHOP, network: { same_zone: "1ms", cross_zone: "2ms" } }).scenario.network;
  expect(values["near/base"]).toEqual([2, expected]);
  expect(values["base/base"][1]).not.toEqual(expected);
});

test("for one cell an override need only suit that cell, but a slip in any variant counts", async () => {
  const variants = { cold: { "services.api.cold": { for: "5s", slowdown: 2 } } };
  const loaded = await load({ ...SHOP, variants }, { set: { "services.api.cold.slowdown": 3 } });
  expect(chosenCell(loaded, "cold").scenario.services.api.cold).toEqual({ for: 5000, slowdown: 3 });
  expect(() => chosenCell(loaded)).toThrow(/"for" is required/);
  const slip = await load({ ...SHOP, variants: { other: { laod: 2 } } });
  expect(() => chosenCell(slip)).toThrow(/Did you mean "load"/);
});

test("the folded document gives each cell what applying the override last would", async () => {
  const entry = fc.constantFrom(
    ["load", 2],
    ["load", 3],
    ["clients.web.retry", { attempts: 3, backoff: "1s" }],
    ["clients.web.retry.attempts", 4],
    ["clients.web.retry.attempts", 5],
    ["clients.web", { call: "api", rate: "5/s", retry: { attempts: 6 } }],
    ["clients.web.timeout", "1s"],
    ["clients.web.timeout", null],
    ["services.api.proxy", { timeout: "2s" }],
    ["services.api.proxy.timeout", "3s"],
    ["services.api.proxy.health_check.fails", 2],
    ["events.outage.zone", "a"],
    ["events.0.zone", ["a", "b"]],
    ["events.outage", { name: "outage", at: "1s", do: "pause" }],
    ["events", SHOP.events.slice(0, 1)],
  );
  const layer = fc.array(entry, { maxLength: 3 }).map(Object.fromEntries);
  await fc.assert(
    fc.property(layer, layer, layer, async (variant, inCase, set) => {
      const written = { name: "shop", ...SHOP, variants: { v: variant }, cases: { c: inCase } };
      for (const cell of cellsOf(await load(written, { set }))) {
        expect(cell.scenario).toEqual(resolveCell(written, cell.variant, cell.case, set).scenario);
      }
    }),
    { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300) },
  );
});
