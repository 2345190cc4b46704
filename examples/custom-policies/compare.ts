// From the top of the checkout: npm run build && node examples/custom-policies/compare.ts
import { compare } from "brownout-sim";

const { summary } = await compare("examples/custom-policies/scenario.yaml", {
  policies: new URL("policies.ts", import.meta.url),
  jobs: 2,
});

console.table(
  summary.results.map(({ case: inCase, variant, metrics }) => ({
    case: inCase,
    variant,
    "success %": Number((100 * Number(metrics["users.success_rate"].mean)).toFixed(1)),
    "p99 ms": Math.round(Number(metrics["users.p99_ms"].mean)),
  })),
);
