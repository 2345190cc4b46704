import { parse } from "yaml";
import { comparisonReport } from "../../analysis/report/comparison-files.js";
import { compare } from "../../library/run.js";

/** Compares a scenario given as YAML or as data, and makes its report. */
export async function reportOf(written, options = {}) {
  const outcome = await compare(typeof written === "string" ? parse(written) : written, { jobs: 1, ...options });
  const files = await comparisonReport(outcome, outcome.command);
  const resultOf = (variant, inCase = "base") =>
    outcome.summary.results.find((result) => result.variant === variant && result.case === inCase);
  return { ...outcome, files, resultOf };
}

/** Zone b, which holds instances 1 and 4, is down from 20 s to 40 s, and takes 5 s more to start. */
export const OUTAGE = `
name: outage
duration: 80s
runs: 3
zones: [a, b, c]
clients:
  shop: { call: api, rate: 30/s, timeout: 1s }
services:
  api: { instances: 6, workers: 4, time: { exponential: 40ms }, startup: 5s, memory: { limit: 1Gi, base: 256Mi, per_request: 64Mi } }
events:
  - { name: dark, at: 20s, for: 20s, do: crash, zone: b }
variants:
  checked: { services.api.proxy.health_check: { interval: 1s } }
  breaker: { clients.shop.breaker: { type: consecutive, failures: 1, open_for: 10s } }
cases:
  calm: { events: [] }
slo:
  - shop.success_rate >= 98%
`;

export const SCRIPT = "<script>window.ran=1</script>";
export const IMAGE = `"><img src=x onerror='window.ran=1'>&amp;`;
export const FORMULA = "=1+1";

/** Every kind of name is one that would do harm as markup. */
export const AWKWARD_NAMES = {
  name: SCRIPT,
  description: IMAGE,
  duration: "20s",
  runs: 2,
  zones: [IMAGE, "서울"],
  clients: { [FORMULA]: { call: SCRIPT, rate: "20/s" } },
  services: { [SCRIPT]: { instances: 2, workers: 2, time: "20ms" } },
  events: [{ name: IMAGE, at: "2s", for: "15s", do: "crash", zone: IMAGE }],
  variants: { [SCRIPT]: { load: 0.5 }, [FORMULA]: { load: 2 }, "a|b *c* [d](e) @f": { load: 1.5 } },
  slo: [`${FORMULA}.success_rate >= 99%`],
};
