import { expect, test } from "vitest";
import { RetryBudget } from "../../sim/policies/retry-budget.js";

function retriesAfter(budget, calls) {
  for (let call = 0; call < calls; call++) budget.onNewCall();
  let retries = 0;
  while (budget.admitRetry()) retries++;
  return retries;
}

test("a budget starts full, earns a retry on exactly the tenth call at 10%, and saves no more than its burst", () => {
  const budget = new RetryBudget({ ratio: 0.1, burst: 3 });
  expect([0, 9, 1, 1000].map((calls) => retriesAfter(budget, calls))).toEqual([3, 0, 1, 3]);
});
