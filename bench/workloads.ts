import seedrandom from "seedrandom";

type Keys = Record<string, unknown>;

/** What a workload adds to one client, `load`, that calls one service, `web`. */
export interface Parts {
  client?: Keys;
  service?: Keys;
  services?: Keys;
  top?: Keys;
}

/** The size of a workload. Its rate keeps `instances` of four workers about two thirds busy. */
export interface Scale {
  instances: number;
  perS: number;
  serviceMs: number;
  durationS: number;
}

/** Each invocation draws its own sizes and seeds, so that nothing can be tuned to them. `SEED` repeats one. */
export const SEED: number = Number(process.env.SEED ?? Date.now() % 100_000);
const random = seedrandom(String(SEED));

export function scaleOf(instances: number, requests: number): Scale {
  const durationS = Math.round(400 + 200 * random());
  const perS = requests / durationS;
  return { instances, perS, durationS, serviceMs: ((0.6 + 0.1 * random()) * 4000 * instances) / perS };
}

/** A multiple of the service time. */
function times(factor: number, { serviceMs }: Scale): string {
  return `${(factor * serviceMs).toFixed(4)}ms`;
}

export function scenarioOf(scale: Scale, { client, service, services, top }: Parts): Keys {
  const work = service?.steps ? {} : { time: { exponential: times(1, scale) } };
  const load = client?.users ? {} : { rate: `${scale.perS.toFixed(1)}/s` };
  return {
    name: "workload",
    duration: `${scale.durationS}s`,
    runs: 1,
    seed: SEED,
    zones: ["a", "b", "c"],
    clients: { load: { call: "web", ...load, timeout: times(70, scale), ...client } },
    services: { web: { instances: scale.instances, workers: 4, ...work, ...service }, ...services },
    ...top,
  };
}

/** One zone is struck for a tenth of the run. */
function fault(keys: Keys): Keys {
  return { events: [{ at: "2m", for: "50s", zone: "b", ...keys }] };
}

function retry(scale: Scale): Keys {
  return { attempts: 3, backoff: times(5, scale), jitter: "full" };
}

const KEYS = { count: 500_000, zipf: 0.9 };

export const BALANCERS = ["round_robin", "least_conn", "least_time", "random", "random_two", "hash"] as const;

export function balanced(balance: string): Parts {
  return {
    client: balance === "hash" ? { keys: { count: 500_000 } } : {},
    service: { proxy: { balance, health_check: { interval: "3s", timeout: "1s" }, slow_start: "30s" } },
    top: fault({ do: "crash" }),
  };
}

/** A balancer with no checks, slow start or fault. */
export function alone(balance: string, proxy: Keys = {}): Parts {
  return { client: balanced(balance).client, service: { proxy: { balance, ...proxy } } };
}

function guarded(breaker: Keys): (scale: Scale) => Parts {
  return (scale) => ({
    client: { breaker, retry: retry(scale) },
    top: fault({ do: "errors", error_rate: "90%" }),
  });
}

export const FEATURES: Record<string, (scale: Scale) => Parts> = {
  ...Object.fromEntries(BALANCERS.map((balance) => [`${balance}, checks, slow start`, (): Parts => balanced(balance)])),
  // After a crash, `hash` overloads some of the survivors, and the figure above is as much their backlog's.
  "hash, no fault": () => alone("hash"),
  "consistent hash, no fault": () => alone("hash", { consistent: true }),
  "passive checks, next upstream, backups": ({ instances }) => ({
    service: { instances: [{ count: instances }, { count: 2, backup: true }], proxy: { preset: "nginx" } },
    top: fault({ do: "crash" }),
  }),
  "outlier ejection, prefer_zone": () => ({
    client: { count: 3 },
    service: { proxy: { count: "per_caller", outlier: {}, panic_below: "50%", prefer_zone: true } },
    top: fault({ do: "errors", error_rate: "90%" }),
  }),
  "max_conns with a queue": () => ({ service: { proxy: { max_conns: 4, queue: { limit: 1000 } } } }),
  "rate limit with a fallback": ({ perS }) => ({
    service: { proxy: { rate_limit: { rate: `${Math.round(0.95 * perS)}/s`, burst: 100 }, fallback: { on: [503] } } },
  }),
  "shared cores, memory": (scale) => ({
    client: { size: { p50: 0.8, p99: 3 } },
    service: {
      workers: 50,
      cores: 4,
      steps: [{ cpu: times(1, scale) }],
      memory: { limit: "2Gi", base: "300Mi", per_request: "20Mi" },
    },
  }),
  "consecutive breaker, retries": guarded({ type: "consecutive", failures: 5, open_for: "1s" }),
  "rate breaker, retries": guarded({ type: "rate", threshold: "25%", window: 100, open_for: "1s" }),
  "adaptive breaker, retries": guarded({ type: "adaptive", k: 1.1 }),
  "retry budget, black hole": (scale) => ({
    client: { retry: { ...retry(scale), budget: { ratio: 0.1, burst: 10 } } },
    top: fault({ do: "blackhole" }),
  }),
  hedging: (scale) => ({
    client: { hedge: { after: times(3, scale), attempts: 2 } },
    service: { on_disconnect: "cancel" },
  }),
  "proxy cache, 500,000 Zipf keys": () => ({
    client: { keys: KEYS },
    service: { proxy: { cache: { valid: "1m", max_entries: 200_000, lock: true, use_stale: ["error"] } } },
  }),
  "closed loop": (scale) => ({
    client: { users: Math.round((scale.perS * scale.serviceMs * 11) / 1000), think: { exponential: times(10, scale) } },
  }),
  "codel, shedding, contention": () => ({
    service: {
      queue: { order: "codel" },
      shed: [{ priority_below: 1, when_busy_above: "100%" }],
      contention: { alpha: 0.02, beta: 0.001 },
    },
  }),
  "two tiers with a pool": (scale) => ({
    service: {
      steps: [{ wait: times(0.3, scale) }, { call: "db", pool: "main" }],
      pools: { main: { to: "db", size: 3 } },
    },
    services: { db: { zone: "none", max_connections: 10_000, time: { exponential: times(0.6, scale) } } },
  }),
  "queue with acknowledgements": (scale) => ({
    client: { call: "jobs" },
    service: { error_rate: "1%" },
    top: { queues: { jobs: { consumer: "web", ttl: "1m", ack_timeout: times(50, scale) } }, ...fault({ do: "crash" }) },
  }),
  "autoscaled pods": (scale) => ({
    service: {
      workers: 50,
      cores: 4,
      steps: [{ cpu: { exponential: times(1, scale) } }],
      startup: "20s",
      kubernetes: { readiness: { period: "5s" } },
      autoscale: { min: 2, max: 3 * scale.instances, cpu: "50%" },
    },
  }),
  // The lines are long enough for callers to time out in them.
  "overload throughout": (scale) => ({
    service: { time: { exponential: times(1.75, scale) }, queue: { limit: 300 } },
  }),
  "mixed, with a zone outage": (scale) => ({
    client: { keys: KEYS, retry: retry(scale), breaker: { type: "rate", window: 100, open_for: "1s" } },
    service: {
      workers: 50,
      cores: 4,
      steps: [{ cpu: { exponential: times(0.8, scale) } }, { call: "db", timeout: times(20, scale) }],
      proxy: { preset: "nginx", connect_timeout: times(10, scale), health_check: { interval: "3s", timeout: "1s" } },
    },
    services: { db: { zone: "none", time: { p50: times(0.3, scale), p99: times(2, scale) } } },
    top: { network: { cross_zone: times(0.05, scale) }, ...fault({ do: "blackhole" }) },
  }),
};
