import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../validate/ports.js";
import { folderWith, MAIN, started } from "../support/command.js";

const IS_INSTALLED = spawnSync("redis-server", ["--version"]).status === 0;
export const PASSWORD = "hunter2/is?secret";

export const withRedis = (title, body) =>
  test(title, async (context) =>
    IS_INSTALLED ? body(await startRedis()) : context.skip("redis-server is not installed"),
  );

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** A server of this test's own, on loopback, which keeps nothing across a restart. */
async function startRedis() {
  const [port, cwd] = [await freePort(), folderWith()];
  const flags = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD].map(String);
  let server = spawn("redis-server", flags, { cwd, stdio: "ignore" });
  const client = new Redis({ host: "127.0.0.1", port, password: PASSWORD, maxRetriesPerRequest: null });
  client.on("error", () => {});
  onTestFinished(() => {
    client.disconnect();
    server.kill("SIGKILL");
  });
  await client.ping();
  const url = `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`;
  return {
    url,
    client,
    async restart() {
      server.kill("SIGKILL");
      await once(server, "exit");
      server = spawn("redis-server", flags, { cwd, stdio: "ignore" });
    },
    /** Starts a worker with one thread, and waits until commands can see it. */
    async addWorker(main = MAIN) {
      const worker = started(cwd, [main, "worker", "--redis", url, "--jobs", "1"]);
      await until(async () =>
        expect((await client.hvals("brownout:workers")).join()).toContain(`:${worker.child.pid}"`),
      );
      return worker;
    },
  };
}
