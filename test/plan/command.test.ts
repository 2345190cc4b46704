import { expect, test } from "vitest";
import { brownout, filesIn, folderWith } from "../support/command.js";

const SHOP = `
name: shop
duration: 1m
runs: 2
zones: [a, b, c]
clients:
  users: { call: api, rate: [{ rate: 10/s, for: 20s }, { rate: 30/s }], timeout: 2s }
services:
  api:
    instances: 3
    pools: { main: { to: db, size: 20 } }
    steps: [{ cpu: 50ms }, { call: db, pool: main }]
    proxy: { health_check: { interval: 1s } }
  db: { zone: none, time: 5ms, max_connections: 500 }
slo: [users.success_rate >= 95%]
`;

test("plan prints its JSON, and leaves a folder from which the same plan comes again on other threads", () => {
  const cwd = folderWith({ "shop.yaml": SHOP });
  const { status, stdout } = brownout(cwd, ["plan", "shop.yaml", "--retry-factor", "1.4", "--json", "--out", "out"]);
  expect(status).toBe(0);
  const { services, connections } = JSON.parse(stdout);
  expect(services.api).toMatchObject({
    peak_per_s: 30,
    planned_per_s: 42,
    per_zone_per_s: 21,
    total_per_s: 63,
    instances_by_formula: 6,
    instances_by_simulation: 3,
  });
  expect(connections.db).toMatchObject({ demand: 60, limit: 500 });

  const files = filesIn(`${cwd}/out`);
  expect(JSON.parse(files["summary.json"])).toEqual(JSON.parse(stdout));
  expect(files["report.html"]).toContain("Plan for 6 of");
  expect(files["worksheet.csv"]).toContain("\napi,30,1.4,42,21,63,20,");
  // The load's outline has three heights: nothing, 10/s and 30/s.
  const [, area] = /<path[^>]* d="(M[^"]*Z)"/.exec(files["charts/load.svg"]);
  expect(new Set(area.match(/,[\d.]+/g)).size).toBe(3);

  const again = ["plan", "out/scenario.yaml", "--retry-factor", "1.4", "--json", "--no-out", "--jobs", "1"];
  expect(brownout(cwd, again).stdout).toBe(stdout);
});

test.each([
  [["--lose-zones", "3"], "one must survive, so it must be from 0 to 2"],
  [["--retry-factor", "0.4"], "For 40% more, write 1.4"],
])("plan %j is refused", (flags, message) => {
  const { status, stderr } = brownout(folderWith({ "shop.yaml": SHOP }), ["plan", "shop.yaml", ...flags]);
  expect([status, stderr]).toEqual([104, expect.stringContaining(message)]);
});
