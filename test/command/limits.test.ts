import { describe, expect, test } from "vitest";
import { check } from "../../library/check.js";
import { run } from "../../library/run.js";

const web = { call: "api", rate: "10/s", arrivals: "even" };
const scenarioWith = (keys) => ({
  duration: "10s",
  runs: 1,
  clients: { web },
  services: { api: { time: "1ms" } },
  ...keys,
});
const withApi = (keys) => ({ services: { api: { time: "1ms", ...keys } } });
const numbered = (count, entryOf) => Object.fromEntries(Array.from({ length: count }, (_, at) => entryOf(at)));

describe("before any run, the stated limit is accepted and one more is refused", () => {
  test.each([
    ["instances", 20_000, (instances) => withApi({ instances }), /"api".*`limits.instances`/],
    ["proxies", 2000, (count) => withApi({ instances: 1000, proxy: { count } }), /"api".*`limits.proxy_peers`/],
    ["requests", 1e8, (rate) => ({ clients: { web: { ...web, rate: `${rate}/s` } } }), /"web".*`limits.requests`/],
    ["users", 5e6, (users) => ({ clients: { web: { call: "api", users, think: "1h" } } }), /"web".*`limits.records`/],
    ["buckets", 10_000, (count) => ({ duration: `${count}s`, interval: "1s" }), /10000 series buckets/],
    ["runs", 100_000, (runs) => ({ runs }), /from 1 to 100000/],
    ["days", 366, (days) => ({ duration: `${days}d` }), /at most 366d/],
    ["zones", 100, (count) => ({ zones: Object.keys(numbered(count, (at) => [`z${at}`])) }), /100/],
    ["cells", 1000, (count) => ({ variants: numbered(count - 1, (at) => [`v${at}`, {}]) }), /at most 1000/],
    [
      "services in a chain",
      200,
      (count) => ({
        clients: { web: { ...web, call: "s0" } },
        services: numbered(count, (at) => [
          `s${at}`,
          { steps: [at + 1 < count ? { call: `s${at + 1}` } : { wait: 0 }] },
        ]),
      }),
      /200/,
    ],
  ])("%s", async (_, most, keysFor, message) => {
    await check(scenarioWith(keysFor(most)));
    await expect(check(scenarioWith(keysFor(most + 1)))).rejects.toThrow(message);
  });
});

describe("a run that outgrows a limit names the component, and raising the limit lets it end", () => {
  const slow = withApi({ time: "1h", workers: 1 });
  test.each([
    ["records", slow, "api"],
    ["entries", { ...slow, clients: { web: { ...web, call: "jobs" } }, queues: { jobs: { consumer: "api" } } }, "jobs"],
    ["events_per_instant", { clients: { web: { call: "api", users: 100, think: "0s" } } }, "(web|api)"],
  ])("%s", async (limit, keys, component) => {
    const within = (most) => run(scenarioWith({ ...keys, drain: "1s", limits: { [limit]: most } }), { jobs: 1 });
    await expect(within(50)).rejects.toThrow(new RegExp(`"${component}" took the run past 50 .*limits.${limit}`));
    await within(1000);
  });
});

test("a result past `limits.figures` gets coarser series and the same metrics, unless its interval was chosen", async () => {
  const warnings = [];
  const resultOf = async (keys) =>
    (await run(scenarioWith({ duration: "10m", ...keys }), { onWarning: (text) => warnings.push(text) })).summary
      .results[0];
  const figuresIn = ({ series }) => Object.values(series).flat().length;
  const whole = await resultOf({});
  expect([whole.series.time_s.length, warnings]).toEqual([600, []]);

  const limits = { figures: Math.round(figuresIn(whole) / 2) };
  const coarse = await resultOf({ limits });
  expect(figuresIn(coarse)).toBeLessThanOrEqual(limits.figures);
  expect(coarse.metrics["web.p99_ms"]).toEqual(whole.metrics["web.p99_ms"]);
  expect(warnings).toEqual([expect.stringContaining(`\`interval\` of ${coarse.series.time_s[1]}s`)]);
  await expect(resultOf({ limits, interval: "1s" })).rejects.toThrow(/Widen `interval`.*`limits.figures`/);
  await expect(resultOf({ limits, runs: 1000 })).rejects.toThrow(/fewer runs.*`limits.figures`/);
});
