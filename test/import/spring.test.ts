import { expect, test } from "vitest";
import { imported, refusal, shopText } from "./support.js";

const properties = (text) => ({ "application.properties": text.replace(/^ +/gm, "") });
const appOf = async (text, options) => (await imported(properties(text), options)).services.app;
const callOf = async (text) => (await appOf(text.replace(/^ *(?=\w)/gm, "resilience4j."))).steps.at(-1);

test("YAML gives Tomcat's threads and queue, the pool, and a call with its policies", async () => {
  const { orders, database, payments } = (await imported({ "application.yml": shopText("application.yml") })).services;
  expect(orders).toMatchObject({
    workers: 50,
    queue: { limit: 500 - 50 + 25 },
    pools: { db: { to: "database", size: 20, timeout: "3s" } },
  });
  expect(orders.steps[1]).toMatchObject({ call: "database", pool: "db" });
  expect(orders.steps[2]).toMatchObject({
    call: "payments",
    timeout: "1.5s",
    retry: { attempts: 2, backoff: "200ms", multiplier: 1 },
    breaker: { type: "rate", window: 20, threshold: "40%", open_for: "15s" },
  });
  expect([database, payments]).not.toContain(undefined);
});

test.each([
  "spring.datasource.hikari.maximumPoolSize=7",
  "spring.datasource.hikari.maximum_pool_size : 7  ",
  "spring.datasource.hikari.maximum-pool-size 7",
  "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE=7",
  "! size\nspring.datasource.hikari.\\\n   maximum-pool-size=\\u0037",
  `size=7\nspring.datasource.hikari.maximum-pool-size=$\{size:3}`,
])("%j sets the pool's size", async (text) => {
  expect((await appOf(text)).pools.db.size).toBe(7);
});

test("what the environment can set is a placeholder", async () => {
  const { placeholders } = await imported(
    properties(`server.tomcat.threads.max=$\{THREADS:80}\nspring.datasource.hikari.maximum-pool-size=$\{POOL}`),
  );
  expect(placeholders).toMatchObject({ "services.app.workers": 80, "services.app.pools.db.size": 10 });
});

test("keys that refer to each other do not hang", async () => {
  expect((await appOf(`a=$\{b}$\{b}\nb=$\{a}$\{a}\nserver.tomcat.threads.max=$\{a}`)).workers).toBe(200);
});

test.each([
  ["server.port=80", 200, 8192 - 200 + 100],
  ["server.tomcat.max-threads=10\nserver.tomcat.max-connections=-1", 10, undefined],
  ["server.tomcat.max-connections=40\nserver.tomcat.accept-count=5", 40, 5],
  ["server.tomcat.threads.max=10\nspring.threads.virtual.enabled=true", 8192, 100],
  ["server.tomcat.threads.max-queue-capacity=30", 200, 30],
])("%j gives %i workers", async (text, workers, limit) => {
  const app = await appOf(text);
  expect([app.workers, app.queue?.limit]).toEqual([workers, limit]);
});

test("only active profiles count, and a profile's file beats the plain one", async () => {
  const threads = (count, profile) =>
    `server.tomcat.threads.max: ${count}\n${profile ? `spring.config.activate.on-profile: "${profile}"\n` : ""}`;
  const plain = {
    "application.yml": [
      `${threads(1)}spring.profiles.active: dev\nversion: @project.version@\n`,
      threads(2, "dev"),
      threads(3, "prod & !(eu | us)"),
    ].join("---\n"),
  };
  const workers = async (files, profiles) => (await imported(files, { profiles })).services.app.workers;
  expect([await workers(plain), await workers(plain, ["prod"]), await workers(plain, ["prod", "eu"])]).toEqual([
    2, 3, 1,
  ]);
  expect(await workers({ "application-big.yml": threads(4), ...plain })).toBe(4);
  expect(await workers({ "application-big.yml": threads(4), "application-small.yml": threads(5), ...plain })).toBe(2);
  expect((await imported(plain)).notes).toMatch(/application.yml:9: The profile .* is not active/);
});

test("an instance builds on `default`; a named config does so for a retry, and not for a breaker", async () => {
  const breakers =
    "circuitbreaker.configs.default.minimumNumberOfCalls=5\ncircuitbreaker.configs.b.slidingWindowType=time-based";
  expect((await callOf(`${breakers}\ncircuitbreaker.instances.x.slidingWindowSize=8`)).breaker).toEqual({
    type: "rate",
    window: 8,
    min_calls: 5,
  });
  expect((await callOf(`${breakers}\ncircuitbreaker.instances.x.baseConfig=b`)).breaker).toEqual({
    type: "rate",
    window: "100s",
  });
  const { retry } = await callOf(
    "retry.configs.default.maxAttempts=5\nretry.configs.b.waitDuration=PT2S\nretry.instances.x.baseConfig=b",
  );
  expect(retry).toEqual({ attempts: 5, backoff: "2s", multiplier: 1 });
});

test("a wait grows only when told to, and a random one keeps its mean", async () => {
  const retryOf = async (...lines) =>
    (await callOf(["waitDuration=300", ...lines].map((line) => `retry.instances.x.${line}`).join("\n"))).retry;
  expect(await retryOf("exponentialBackoffMultiplier=2")).toMatchObject({ multiplier: 1 });
  expect(await retryOf("enableExponentialBackoff=true")).toMatchObject({ multiplier: 1.5 });
  expect(
    await retryOf("enableExponentialBackoff=true", "exponentialBackoffMultiplier=2", "exponentialMaxWaitDuration=5s"),
  ).toMatchObject({ multiplier: 2, max_backoff: "5s" });
  // Equal jitter under 400ms is uniform from 200ms to 400ms.
  expect(await retryOf("enableRandomizedWait=true")).toMatchObject({ backoff: "400ms", jitter: "equal" });
});

test("an open breaker is retried too, unless the exceptions rule it out", async () => {
  const onOf = async (lines) =>
    (await callOf(`circuitbreaker.instances.x.slidingWindowSize=5\nretry.instances.x.maxAttempts=2\n${lines}`)).retry
      .on;
  expect(await onOf("")).toContain("breaker_open");
  expect(
    await onOf("retry.instances.x.ignoreExceptions=io.github.resilience4j.circuitbreaker.CallNotPermittedException"),
  ).toBeUndefined();
  expect(
    await onOf(
      "retry.instances.x.retryExceptions[0]=java.io.IOException\nretry.instances.x.retryExceptions[1]=java.util.concurrent.TimeoutException",
    ),
  ).toEqual(["timeout", "refused", "reset"]);
});

test("what is not modelled is listed with its line", async () => {
  const { notes } = await imported(
    properties(`resilience4j.bulkhead.instances.x.maxConcurrentCalls=5
      resilience4j.circuitbreaker.instances.x.maxWaitDurationInHalfOpenState=1s
      spring.kafka.bootstrap-servers=k:9092
      spring.datasource.maximum-pool-size=5`),
  );
  expect(notes).toMatch(
    /:1: The bulkhead.*\n.*:2: `maxWaitDurationInHalfOpenState`.*\n.*:3: `spring.kafka`.*\n.*:4: Spring Boot ignores/,
  );
});

test.each([
  ["resilience4j.retry.instances.x.baseConfig=none", /:1:1: No entry of `configs`/],
  ["resilience4j.retry.instances.x.baseConfig=a\nresilience4j.retry.configs.a.baseConfig=a", /:2:1: .*loop/],
  ["spring.datasource.hikari.connection-timeout=30", /at least 250/],
  ["server.tomcat.threads.max=50 # busy", /a comment needs a line of its own/],
])("%j is refused", async (text, message) => {
  expect(await refusal(properties(text))).toMatch(message);
});
