import { describe, expect, test } from "vitest";
import { Behavior } from "../../sim/policies/autoscale/behavior.js";
import { combineProposals, proposeByAverage, proposeByUtilisation } from "../../sim/policies/autoscale/proposal.js";
import { scenarioOf } from "../support/scenarios.js";

// The expected counts are worked from `replica_calculator.go` and `horizontal.go` in Kubernetes.

const TOLERANCE = { up: 0.1, down: 0.1 };
const pods = (count, usage, state = "counted") => Array(count).fill({ state, usage, request: 1000 });

describe("proposals, with requests of 1000m and a target of 60%", () => {
  test.each([
    ["12 at 900m", [pods(12, 900)], 18],
    ["12 at 669m, which floors to 66%", [pods(12, 669)], 12],
    ["12 at 670m", [pods(12, 670)], 14],
    ["12 at 540m", [pods(12, 540)], 12],
    ["12 at 539m", [pods(12, 539)], 11],
    ["12 at 1000m and 12 pending, which flips the direction", [pods(12, 1000), pods(12, 0, "unready")], 24],
    // 7200m over 11 pods is 65%, within the tolerance. Without the pending one it would be 12.
    ["10 at 720m and 1 pending, which counts as idle", [pods(10, 720), pods(1, 0, "unready")], 11],
    ["8 at 1000m and 4 missing", [pods(8, 1000), pods(4, 0, "missing")], 12],
    ["8 at 1500m and 4 missing", [pods(8, 1500), pods(4, 0, "missing")], 20],
    ["8 at 300m and 2 missing, which count as fully used", [pods(8, 300), pods(2, 0, "missing")], 8],
    ["8 at 300m and 2 unready, which stay out", [pods(8, 300), pods(2, 900, "unready")], 4],
    ["2 at 300m and 8 missing, which flips the direction", [pods(2, 300), pods(8, 0, "missing")], 10],
    ["none with a sample", [pods(3, 0, "missing")], null],
  ])("%s", (_, groups, proposal) => {
    expect(proposeByUtilisation(groups.flat().length, groups.flat(), 60, TOLERANCE)).toBe(proposal);
  });

  test("doubles round as in Go: 25 pods at 56% with a target of 50% give 29", () => {
    expect(proposeByUtilisation(25, pods(25, 560), 50, TOLERANCE)).toBe(29);
  });

  test("an average value asks for the total over the target, outside the tolerance", () => {
    expect([89, 90, 110, 111].map((value) => proposeByAverage(10, value, 10, TOLERANCE))).toEqual([9, 10, 10, 12]);
  });

  test("the largest metric wins, and one that cannot be read blocks only a scale-down", () => {
    expect([[4, 7], [null, 7], [null, 4], [null]].map((all) => combineProposals(5, all))).toEqual([7, 7, null, null]);
  });
});

describe("stabilising and limiting", () => {
  /** The count after each sync, `everyS` apart. */
  function synced(behavior, start, proposals, everyS = 15) {
    const written = {
      duration: "1s",
      clients: { web: { call: "api", users: 1 } },
      services: { api: { autoscale: { max: 100, behavior } } },
    };
    const hpa = new Behavior(scenarioOf(written).services.api.autoscale, 0, start);
    let current = start;
    return proposals.map((proposal, sync) => {
      current = hpa.decide(1000 * everyS * (sync + 1), current, proposal);
      return current;
    });
  }
  const policy = (type, value, period_seconds) => ({ type, value, period_seconds });

  test("from 1 to 20 it doubles or reaches 4 without `behavior`, and doubles or adds 4 with it", () => {
    expect(synced(undefined, 1, Array(4).fill(20))).toEqual([4, 8, 16, 20]);
    expect(synced({}, 1, Array(3).fill(20))).toEqual([5, 10, 20]);
  });

  test("from 80 to 10, by the greater of 4 pods and 10% a minute", () => {
    const scale_down = {
      stabilization_window_seconds: 0,
      policies: [policy("pods", 4, 60), policy("percent", 10, 60)],
    };
    const eachMinute = [72, 64, 57, 51, 45, 40, 36, 32, 28, 24, 20, 16, 12, 10];
    expect(synced({ scale_down }, 80, Array(4 * 14).fill(10))).toEqual(
      eachMinute.flatMap((count) => Array(4).fill(count)),
    );
  });

  test("`min` takes the policy that allows least, and 50 pods and 10% give 56", () => {
    const policies = [policy("pods", 20), policy("percent", 10)];
    expect(
      ["max", "min"].map((select_policy) => synced({ scale_up: { policies, select_policy } }, 50, [99])[0]),
    ).toEqual([70, 56]);
  });

  test("the first count holds for the down window, whose edge is included only without `behavior`", () => {
    expect(synced(undefined, 10, Array(4).fill(2), 100)).toEqual([10, 10, 10, 2]);
    expect(synced({}, 10, Array(4).fill(2), 100)).toEqual([10, 10, 2, 2]);
  });

  test("an up window takes the lowest recent proposal", () => {
    expect(synced({ scale_up: { stabilization_window_seconds: 40 } }, 4, [8, 6, 8, 8, 8])).toEqual([4, 4, 6, 6, 8]);
  });
});
