import { type Simulated, simulated } from "../measure.js";
import { figure, heading } from "../print.js";
import { alone, BALANCERS, balanced, type Parts, type Scale, scaleOf, scenarioOf } from "../workloads.js";

const REQUESTS = 5_000_000;

function costOf(scale: Scale, parts: Parts, through: "command" | "library" = "command"): number {
  const { cpuS, attempts } = simulated(scenarioOf(scale, parts), through);
  return cpuS / attempts;
}

/** `web` and the services below it, each calling the next. */
function chainOf(length: number): Parts {
  const tierOf = (depth: number): Record<string, unknown> => ({
    instances: 3,
    workers: 1000,
    steps: [{ wait: { exponential: "1ms" } }, ...(depth + 1 < length ? [{ call: `tier${depth + 1}` }] : [])],
  });
  const below = Array.from({ length: length - 1 }, (_, index) => [`tier${index + 1}`, tierOf(index + 1)]);
  return { client: { timeout: "1s" }, service: tierOf(0), services: Object.fromEntries(below) };
}

function large(label: string, { cpuS, peakMb }: Simulated, secondsMax?: number, megabytesMax?: number): void {
  figure(`${label}: time`, cpuS, "CPU-s", secondsMax ? { atMost: secondsMax } : undefined);
  figure(`${label}: memory`, peakMb, "MB", megabytesMax ? { atMost: megabytesMax } : undefined);
}

/** `grown` is what changes with the instances, by `factor`, to keep them as busy. */
function fleets(partsOf: (balance: string) => Parts, grown: (few: Scale, factor: number) => Partial<Scale>): void {
  for (const balance of BALANCERS) {
    const few = scaleOf(30, REQUESTS);
    const many = { ...few, instances: 1000, ...grown(few, 1000 / 30) };
    figure(balance, costOf(many, partsOf(balance)) / costOf(few, partsOf(balance)), "x", { atMost: 3 });
  }
}

export function growth(): void {
  heading("The cost of an attempt with 1,000 instances against 30: more traffic for a shorter time, and no fault");
  fleets(alone, ({ perS, durationS }, factor) => ({ perS: perS * factor, durationS: durationS / factor }));
  heading("The same with slower requests in place of more, and with checks, slow start and a zone that crashes");
  fleets(balanced, ({ serviceMs }, factor) => ({ serviceMs: serviceMs * factor }));

  heading("The cost of a call in a chain");
  const scale = scaleOf(3, 2 * REQUESTS);
  // The command also prints every series of every service.
  for (const through of ["command", "library"] as const) {
    const [two, fifty] = [2, 50].map((length) =>
      costOf({ ...scale, perS: scale.perS / length }, chainOf(length), through),
    );
    figure(`50 services against 2, through the ${through}`, fifty / two, "x", { atMost: 2 });
  }

  heading("Large scenarios");
  const run = (parts: Parts): Simulated => simulated(scenarioOf(scaleOf(30, REQUESTS), parts), "command");
  const slow = { workers: 1_000_000, time: "110s" };
  large("a million requests in flight", run({ client: { rate: "10000/s", timeout: "5m" }, service: slow }));
  large("100,000 users", run({ client: { users: 100_000, think: { exponential: "10s" } } }));
  const sidecar = { count: "per_caller", balance: "least_conn", max_fails: 1 };
  large("1,000 sidecars", run({ client: { count: 1000 }, service: { proxy: sidecar } }));
  const cached = { proxy: { cache: { valid: "1h", inactive: "1h" } } };
  large("a million cache keys", run({ client: { keys: { count: 1_000_000 } }, service: cached }), undefined, 300);
  large("a backlog of 1,800,000 messages", simulated("backlog-drain", "report"), 10, 300);
}
