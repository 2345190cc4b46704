import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { compare, limit, plan, run, scenarioFromText, sweep } from "../../dist/index.js";
import { filesIn, folderWith, MAIN, ROOT, started } from "../support/command.js";
import { until, withRedis } from "./support.js";

const SHOP = `
name: shop
duration: 30s
runs: 2
zones: [a, b]
clients:
  users: { call: api, rate: 20/s, timeout: 1s, retry: { attempts: 2, backoff: 100ms, jitter: full } }
services:
  api:
    instances: 2
    steps: [{ cpu: { p50: 20ms, p99: 100ms } }]
    proxy: { health_check: { interval: 1s } }
events:
  - { at: 10s, for: 5s, do: set, values: { load: 2 } }
  - { at: 20s, do: slow, factor: 1.5, service: api }
variants:
  capped: { services.api.workers: 2 }
slo: [users.success_rate >= 95%]
`;

withRedis("every command gives the same bytes through two workers as on threads", async ({ url, addWorker }) => {
  await Promise.all([addWorker(), addWorker()]);
  const scenario = await scenarioFromText(SHOP);
  const own = { vary: { load: [1, 2] }, range: "1..5:1" };
  for (const command of [run, compare, sweep, limit, plan]) {
    const [local, remote] = await Promise.all(
      [{ jobs: 1 }, { redis: url }].map((at) => command(scenario, { ...own, ...at })),
    );
    expect(JSON.stringify(remote.summary), command.name).toBe(JSON.stringify(local.summary));
  }
});

withRedis("a sweep gives the same bytes though a worker is killed and then Redis restarts", async (redis) => {
  const [victim] = await Promise.all([redis.addWorker(), redis.addWorker()]);
  const scenario = await scenarioFromText(SHOP);
  const options = { vary: { load: "1..2:0.25" }, set: { duration: "5m" }, runs: 4, jobs: 1 };
  const faults = new Map([
    [4, () => victim.child.kill("SIGKILL")],
    [24, redis.restart],
  ]);
  const onProgress = (done) => {
    faults.get(done)?.();
    faults.delete(done);
  };
  const remote = await sweep(scenario, { ...options, redis: redis.url, onProgress });
  expect([faults.size, (await victim.ended).signal]).toEqual([0, "SIGKILL"]);
  expect(JSON.stringify(remote.summary)).toBe(JSON.stringify((await sweep(scenario, options)).summary));
});

withRedis("a command says that it waits for a worker, shows no password, and leaves no key", async (redis) => {
  const cwd = folderWith({ "shop.yaml": SHOP });
  const args = ["limit", "shop.yaml", "--vary", "load=1..3:1", "--out", "out", `--redis=${redis.url}`];
  const { child, ended } = started(cwd, [MAIN, ...args]);
  let told = "";
  child.stderr.on("data", (text) => (told += text));
  await until(() => expect(told).toMatch(/No worker is connected.*brownout worker --redis redis:\/\/127/s));
  const worker = await redis.addWorker();
  const result = await ended;
  expect(result.status).toBe(0);
  worker.child.kill("SIGTERM");
  expect(JSON.stringify([result, await worker.ended, filesIn(join(cwd, "out"))])).not.toContain("hunter2");
  expect(await redis.client.keys("*")).toEqual([]);
});

withRedis("a worker of another version is refused by name", async ({ url, addWorker }) => {
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const old = folderWith({ "package.json": JSON.stringify({ ...manifest, version: "0.0.9" }) });
  cpSync(join(ROOT, "dist"), join(old, "dist"), { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
  symlinkSync(join(ROOT, "node_modules"), join(old, "node_modules"));
  const { child } = await addWorker(join(old, "dist/cli/main.js"));
  await expect(run(await scenarioFromText(SHOP), { redis: url })).rejects.toThrow(
    new RegExp(`The worker \\S+:${child.pid} is refused: it runs Brownout 0\\.0\\.9\\+`),
  );
});

withRedis("a wrong password is told, and not repeated", async ({ url }) => {
  const error = await run(await scenarioFromText(SHOP), { redis: url.replace("secret", "wrong") }).catch(String);
  expect(error).toContain("WRONGPASS");
  expect(error).not.toContain("hunter2");
});
