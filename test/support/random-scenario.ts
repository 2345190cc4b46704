import * as fc from "fast-check";

const ZONES = ["a", "b", "c"];
const DURATION_S = 60;

/** Small valid scenarios that mix every key and fault. Round times make ties, which is where bugs live. */
export const randomScenario = fc
  .gen()
  .map((generate) => new Builder((count) => generate(fc.nat, count - 1)).scenario());

class Builder {
  /** `below(n)` is a whole number under n. 0 always means the plainer choice, so failures shrink well. */
  constructor(private below) {}

  one = (...choices) => choices[this.below(choices.length)];
  maybe = (odds, make) => (this.below(odds) === odds - 1 ? make() : undefined);
  some = (most, make) => Array.from({ length: this.below(most + 1) }, (_, index) => make(index));
  short = () => this.one("100ms", "1ms", "10ms", "50ms", "500ms", "1s", "3s");
  long = () => this.one("5s", "1s", "2s", "10s", "20s");
  share = () => this.one("50%", "10%", "90%", "100%");

  time = () =>
    this.one(
      this.short(),
      0,
      { exponential: this.short() },
      { uniform: ["10ms", "200ms"] },
      { p50: "20ms", p90: "100ms", p99: "1s" },
      { mean: this.short(), cv: 2 },
      {
        mix: [
          { share: "90%", value: "10ms" },
          { share: "10%", value: { exponential: "1s" } },
        ],
      },
    );

  scenario() {
    const { one, maybe, some } = this;
    this.settable = [["load", one(2, 0, 0.5)]];
    this.targets = [];
    this.queues = {};
    this.services = {};
    this.alerts = [];
    // Each service may call only those made before it, which rules out cycles.
    for (let left = 1 + this.below(3); left > 0; left--) this.addService(`s${left}`);
    const clients = Object.fromEntries(["c0", ...some(1, () => "c1")].map((name) => [name, this.client(name)]));
    const alert = maybe(3, () =>
      one("c0.success_rate < 90% for 2s", "c0.p99 > 200ms over 5s", "c0.burn_rate > 2 over 10s", ...this.alerts),
    );
    const written = {
      duration: `${DURATION_S}s`,
      warmup: maybe(4, () => "4500ms"),
      drain: "30s",
      interval: maybe(3, () => one("7s", "500ms")),
      zones: ZONES,
      network: maybe(3, () => ({ same_zone: one(0, "1ms"), cross_zone: one("2ms", { exponential: "20ms" }) })),
      clients,
      services: this.services,
      queues: this.queues,
      alerts: alert && { page: alert },
      events: some(4, () => this.event(alert !== undefined)),
      slo: ["c0.success_rate >= 99%", "c0.p99 < 1s during 10s..30500ms", "s1.cpu < 80% during 20s..40s"],
    };
    return JSON.parse(JSON.stringify(written));
  }

  client(name) {
    const { one, maybe } = this;
    const stages = [
      { rate: "10/s", for: "10s" },
      { ramp_to: "60/s", for: "15s" },
      { rate: 0, for: "5s" },
      { rate: "20/s" },
    ];
    const load = one(
      { rate: one("10/s", "40/s", stages), arrivals: one("poisson", "even") },
      { rate: "25/s" },
      { users: one(3, 10), think: one("300ms", { exponential: "1s" }) },
    );
    this.settable.push(
      load.rate ? [`clients.${name}.rate`, one("50/s", 0, stages)] : [`clients.${name}.users`, one(0, 15)],
    );
    const policy = this.policy(`clients.${name}`, true);
    return {
      call: this.one(...this.targets.toReversed()),
      ...load,
      at: maybe(6, this.long),
      for: maybe(6, () => "25s"),
      count: one(1, 1, 3),
      size: one(1, 2, { p50: 1, p99: 4 }),
      keys: { count: one(5, 1, 200), zipf: one(0, 1, 0.8) },
      priority: one(0, 1, -1),
      idempotent: policy.cache !== undefined || one(true, true, false),
      zone: maybe(2, () => one(...ZONES)),
      ...policy,
    };
  }

  policy(path, hasKeys) {
    const { one, maybe, short, long } = this;
    const backoff = one(undefined, short());
    const retry = {
      attempts: one(2, 3, 1),
      backoff,
      max_backoff: maybe(3, short),
      jitter: backoff && one("none", "full", "equal", "decorrelated"),
      on: maybe(3, () => one(["timeout"], [503, "breaker_open"], ["error", "refused"])),
      budget: maybe(3, () => ({ ratio: 0.2, burst: 2 })),
    };
    const breakers = [
      { type: "consecutive", failures: one(3, 1), open_for: one(long(), 0) },
      { type: "rate", window: one(6, "5s"), min_calls: 3, open_for: long(), trials: 2, slow_after: short() },
      { type: "adaptive", k: 1.5, window: "10s" },
    ];
    const policy = {
      timeout: maybe(2, short),
      deadline: maybe(4, short),
      ...one({}, { retry }, {}, { hedge: { after: one(short(), 0), attempts: one(2, 3) } }),
      breaker: maybe(3, () => one(...breakers)),
      cache: hasKeys ? maybe(5, () => this.cache()) : undefined,
      fallback: maybe(5, () => one("default", ...this.targets.map((call) => ({ call })))),
    };
    if (policy.retry) this.settable.push([`${path}.retry.attempts`, one(1, 4)]);
    if (policy.timeout) this.settable.push([`${path}.timeout`, short()]);
    return policy;
  }

  cache() {
    const { one, maybe, long, short } = this;
    const stale = one([], ["error", "timeout"], ["updating", 500], ["updating", "error"]);
    return {
      valid: long(),
      inactive: maybe(2, long),
      max_entries: maybe(2, () => one(3, 1)),
      use_stale: stale,
      background_update: stale.includes("updating") && one(false, true),
      lock: one(false, true),
      lock_timeout: maybe(2, short),
      lock_age: maybe(2, short),
      warm: one(false, true),
    };
  }

  rateLimit = () => ({
    rate: this.one("10/s", "2/s"),
    burst: this.one(0, 5),
    ...this.one({}, { nodelay: true }, { delay: 2 }),
    per: this.one("all", "key"),
  });

  steps = (path, context, depth = 0) =>
    this.some(depth === 0 ? 3 : 2, (index) => {
      const { one, maybe } = this;
      const at = `${path}.${index}`;
      const often = { chance: maybe(5, this.share), repeat: maybe(6, () => one(2, 0, { uniform: [0, 3] })) };
      const kind = one(
        "wait",
        "cpu",
        ...(this.targets.length > 0 ? ["call", "call"] : []),
        ...(depth < 2 ? ["steps", "parallel"] : []),
      );
      this.settable.push(one([`${at}.chance`, "20%"], [`${at}.repeat`, 2]));
      if (kind === "wait" || kind === "cpu") return { [kind]: this.time(), ...often };
      const body = kind === "call" ? one(...this.targets) : this.steps(`${at}.${kind}`, context, depth + 1);
      const mayBorrow = context.poolTo && (kind !== "call" || body.split("/")[0] === context.poolTo);
      const policy = this.below(2) === 1 ? this.policy(at, context.serves) : {};
      return {
        [kind]: body,
        name: maybe(4, () => one("x", "y")),
        pool: mayBorrow ? one(undefined, "p") : undefined,
        ...often,
        ...policy,
      };
    });

  addService(name) {
    const { one, maybe, some, long, short } = this;
    const path = `services.${name}`;
    const workers = maybe(3, () => 0) ?? one(4, 1, 2, 16);
    const poolTo =
      Object.keys(this.services).length > 0 ? maybe(2, () => one(...Object.keys(this.services))) : undefined;
    const own = { poolTo, serves: false };
    const memory = maybe(3, () => ({
      limit: "100Mi",
      base: "10Mi",
      per_request: one("10Mi", { exponential: "20Mi" }, "200Mi"),
      leak: one(0, "500Ki"),
      pressure: maybe(2, () => ({ above: "40%", slowdown: 3 })),
    }));
    const guards = (limited) => ({
      rate_limit: maybe(6, this.rateLimit),
      shed: limited ? maybe(5, () => [{ priority_below: 1, when_busy_above: one("50%", "150%") }]) : undefined,
    });
    const probe = () => ({
      period: one("2s", "1s"),
      timeout: short(),
      fails: one(1, 3),
      initial_delay: maybe(3, long),
    });
    const group = (index) => ({
      name: `g${index}`,
      count: one(1, 2, 0),
      zone: maybe(3, () => one(...ZONES, "none")),
      weight: one(1, 3),
      backup: index > 0 && one(false, true),
      max_conns: maybe(5, () => 2),
      values: maybe(4, () => ({ error_rate: 0.3, cores: 2 })),
    });
    const service = {
      instances: one(3, 1, 6, [group(0), group(1)], 0),
      workers: workers || undefined,
      queue: workers
        ? maybe(2, () => ({
            limit: maybe(2, () => one(3, 0)),
            timeout: maybe(2, short),
            order: one("fifo", "lifo", "priority", "codel"),
          }))
        : undefined,
      cores: one(1, 2, 0.5),
      steps: this.steps(`${path}.steps`, { poolTo, serves: true }),
      endpoints: maybe(4, () => ({
        e: {
          steps: this.steps(`${path}.endpoints.e.steps`, { poolTo, serves: true }),
          workers: one(1, 3),
          ...guards(true),
        },
      })),
      memory,
      startup: maybe(2, () => one(long(), { exponential: "2s" }, "steps")),
      cold: maybe(4, () => ({ for: long(), slowdown: 3 })),
      health: maybe(3, () => ({
        memory_above: memory && "50%",
        cpu_above: maybe(3, this.share),
        queue_above: workers ? maybe(3, () => 1) : undefined,
        steps: maybe(2, () => this.steps(`${path}.health.steps`, own, 1)),
      })),
      error_rate: maybe(4, this.share),
      status: maybe(3, () => one(503, 404)),
      on_disconnect: one("continue", "cancel"),
      ...guards(workers > 0),
      pools: poolTo && { p: { to: poolTo, size: one(2, 1, 5), min_idle: maybe(2, () => one(0, 1)), timeout: short() } },
      max_connections: maybe(4, () => one(4, 1)),
      contention: maybe(6, () => ({ alpha: 0.1, beta: 0.001 })),
      autoscale: maybe(4, () => ({
        min: one(1, 2),
        max: 8,
        ...one({}, { cpu: "30%" }, workers ? { busy: "40%" } : {}, memory ? { memory: "20%" } : {}),
        sync_period: "3s",
        metric_resolution: "2s",
        behavior: maybe(2, () => ({ scale_down: { stabilization_window_seconds: one(0, 5) } })),
      })),
      kubernetes: maybe(3, () => ({
        readiness: maybe(2, probe),
        liveness: maybe(2, probe),
        node_grace: long(),
        evict_after: long(),
        termination_grace: one("3s", 0),
      })),
      cost: maybe(3, () => 1),
      proxy: this.below(3) === 0 ? {} : this.proxy(path),
    };
    if (service.startup === "steps") service.startup = this.steps(`${path}.startup`, own, 1);
    this.services[name] = service;
    this.settable.push([`${path}.error_rate`, 0.5], [`${path}.workers`, one(1, 8)]);
    if (memory) this.settable.push([`${path}.memory.limit`, one("30Mi", "1Gi")]);
    if (service.autoscale) this.settable.push([`${path}.autoscale.min`, 5]);
    this.alerts.push(`${name}.cpu > 30% for 3s`, `${name}.queue_max > 2`);
    const calls = [name, ...(service.endpoints ? [`${name}/e`] : [])];
    const queues = workers ? some(2, (index) => this.addQueue(`${name}q${index}`, one(...calls))) : [];
    if (queues.length > 0 && service.autoscale) service.autoscale.backlog = maybe(2, () => 5);
    this.targets.push(...queues, ...calls);
  }

  addQueue(name, consumer) {
    const { one, maybe, long, short } = this;
    this.queues[name] = {
      consumer,
      ttl: maybe(2, long),
      limit: maybe(3, () => 10),
      order: one("fifo", "lifo", "priority"),
      ack_timeout: maybe(2, short),
      ...one({ max_deliveries: 3 }, { max_deliveries: 1 }, { backoff: "2s" }, { max_deliveries: 2, backoff: short() }),
    };
    this.alerts.push(`${name}.oldest_age > 1s`);
    return name;
  }

  proxy(path) {
    const { one, maybe, long, short } = this;
    const balance = one("round_robin", "least_conn", "least_time", "random", "random_two", "hash");
    const proxy = {
      preset: maybe(2, () => "nginx"),
      count: one(1, 1, 2, "per_caller"),
      balance,
      inflight: balance === "least_time" && one(false, true),
      consistent: balance === "hash" && one(false, true),
      prefer_zone: one(false, false, true),
      connect_timeout: maybe(4, short),
      timeout: maybe(2, short),
      next_upstream: maybe(2, () =>
        one({ on: ["error", "timeout", 500, 503, 404] }, false, {
          tries: 2,
          within: "1s",
          on: ["timeout", "non_idempotent"],
        }),
      ),
      max_fails: maybe(3, () => one(2, 0)),
      fail_timeout: maybe(3, long),
      health_check: maybe(2, () => ({
        interval: long(),
        timeout: maybe(2, short),
        fails: one(1, 2),
        passes: one(1, 2),
        jitter: maybe(3, short),
        mandatory: one(false, true),
      })),
      slow_start: maybe(2, long),
      outlier: maybe(4, () => ({
        interval: "2s",
        base_ejection_time: long(),
        max_ejection_percent: 50,
        consecutive_5xx: 2,
        success_rate_minimum_hosts: 2,
        success_rate_request_volume: 3,
      })),
      panic_below: maybe(4, this.share),
      max_conns: maybe(3, () => one(2, 1)),
      queue: maybe(3, () => ({ limit: 4, timeout: short() })),
      rate_limit: maybe(4, this.rateLimit),
      cache: maybe(4, () => this.cache()),
      fallback: maybe(4, () => ({
        on: [500, 502, 503, 504],
        call: one(undefined, ...this.targets),
        intercept_errors: one(false, true),
      })),
    };
    if (proxy.rate_limit) this.settable.push([`${path}.proxy.rate_limit.rate`, "1/s"]);
    return proxy;
  }

  event(hasAlert) {
    const { one, maybe, long } = this;
    const service = one(...Object.keys(this.services));
    const start =
      hasAlert && this.below(3) === 2
        ? { when: "page", after: one(0, long()) }
        : { at: `${one(10, 0, 5, 15, 20, 30)}s` };
    const span = { ...start, for: one(long(), long(), "1ms", undefined) };
    const target = one(
      { zone: one(...ZONES) },
      { service },
      { service, share: "50%" },
      { service, zone: ["a", "b"] },
      {},
    );
    const fault = (kind, more = {}) => ({ do: kind, ...span, ...target, ...more });
    const [path, value] = one(...this.settable);
    return one(
      ...["crash", "blackhole", "hang", "pause", "unhealthy"].map((kind) => fault(kind)),
      fault("slow", { factor: one(5, 0.5, { uniform: [1, 10] }) }),
      fault("latency", { delay: this.time() }),
      fault("errors", { error_rate: this.share(), status: maybe(2, () => 503) }),
      { do: "partition", ...span, between: one(["a", "b"], ["b", "c"]) },
      { do: "scale", ...span, service, to: one(5, 0, 1) },
      { do: "flush", ...start },
      {
        do: "deploy",
        ...start,
        service,
        max_surge: one("25%", 0, 2),
        max_unavailable: one("25%", 0, 1),
        min_ready: one(0, "2s"),
        values: one({}, { error_rate: 0.2, startup: "3s" }),
      },
      { do: "set", ...span, values: { [path]: value } },
      { do: "set", ...span, values: { [path]: value } },
    );
  }
}

/** So many random scenarios, rounded up, with no leaning to small values. */
export function sampleScenarios(count, seed) {
  return fc.sample(randomScenario, { numRuns: Math.ceil(count), seed, plugins: [fc.unbiased()] });
}
