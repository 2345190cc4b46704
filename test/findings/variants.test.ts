import { describe, expect, test } from "vitest";
import { figureIn, messagesOf, resultsOf } from "./support.js";

const VARIANTS = `
duration: 20s
clients:
  users: { call: api, rate: 100/s }
services:
  api: { time: 100ms, error_rate: 10% }
variants:
  buggy: { services.api.error_rate: 20% }
  barely: { services.api.error_rate: 10.02% }
  slower: { services.api.time: 200ms }
  retrying: { clients.users.retry: { attempts: 3 } }
`;

async function findingsOfVariant(written, variant, runs) {
  return messagesOf((await resultsOf(written, ["base", variant], "base", { runs }))[variant]);
}

describe("worse-than-base", () => {
  test("twice the errors is worse, by ten points", async () => {
    const { "worse-than-base": message } = await findingsOfVariant(VARIANTS, "buggy", 5);
    expect(Math.abs(figureIn(message, /change of (-[\d.]+) pt/) + 10)).toBeLessThan(1);
  });

  test("twice the latency with no more successes is worse", async () => {
    const { "worse-than-base": message } = await findingsOfVariant(VARIANTS, "slower", 3);
    expect(message).toContain("200 ms against 100 ms");
  });

  test("a loss too small to matter is not, nor a slower p99 that comes of saving requests", async () => {
    expect(await findingsOfVariant(VARIANTS, "barely", 5)).toEqual({});
    expect(await findingsOfVariant(VARIANTS, "retrying", 5)).toEqual({});
  });
});

describe("too-few-runs", () => {
  // With 25 requests a run, a gap of 2 points is half a request: most runs show none, and some show 4 points or more.
  const SPARSE = VARIANTS.replace("100/s", "1.25/s").replace("error_rate: 20%", "error_rate: 12%");

  test("a gap that few runs cannot tell from noise is not called worse, until there are enough", async () => {
    const few = await findingsOfVariant(SPARSE, "buggy", 4);
    expect(Object.keys(few)).toEqual(["too-few-runs"]);
    expect(few["too-few-runs"]).toContain('4 runs are too few to tell "buggy" from "base"');
    expect(Object.keys(await findingsOfVariant(SPARSE, "buggy", 60))).toEqual(["worse-than-base"]);
  });

  test("one run has no interval, so even a large gap is left open", async () => {
    const findings = await findingsOfVariant(VARIANTS, "buggy", 1);
    expect(Object.keys(findings)).toEqual(["too-few-runs"]);
    expect(findings["too-few-runs"]).toContain("One run cannot tell");
  });
});
