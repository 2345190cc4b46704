import { isMap, valueAt } from "./paths.js";
import type { Path } from "./problems.js";
import type { Change, Scenario } from "./scenario.js";

/** The ends of the paths that the model reads afresh after a `set` event. */
const SETTABLE = [
  ...["load", "rate", "users", "think", "timeout", "deadline", "chance", "repeat"],
  ...[
    "retry.attempts",
    "retry.backoff",
    "retry.multiplier",
    "retry.max_backoff",
    "retry.jitter",
    "hedge.after",
    "hedge.attempts",
  ],
  ...["workers", "error_rate", "max_connections", "queue.limit", "memory.limit", "shed"],
  ...[
    "rate_limit.rate",
    "rate_limit.burst",
    "rate_limit.delay",
    "rate_limit.nodelay",
    "autoscale.min",
    "autoscale.max",
  ],
];

/** Settings that can be changed but not switched on or off, because they decide which stages are built. */
const ALWAYS_THERE = ["timeout", "deadline", "rate", "users"];

export const SETTABLE_HELP = `A running system can change: ${SETTABLE.join(", ")}, and a queue's limit.`;

function isSettable(path: Path): boolean {
  if (path[0] === "queues") return path.length === 3 && path[2] === "limit";
  if (
    path.length === 2 ||
    (path[0] === "services" && path[2] === "proxy" && path[3] !== "rate_limit" && path[3] !== "queue")
  )
    return false;
  // A `timeout` elsewhere (a pool's, a probe's, a queue's) is fixed.
  if (path.at(-1) === "timeout") return (path[0] === "clients" && path.length === 3) || typeof path.at(-2) === "number";
  return SETTABLE.some((ending) => `.${path.join(".")}`.endsWith(`.${ending}`));
}

/** Every copy of the setting at `path`: each group and each deployed version has its own of a service's keys. */
function copiesOf(scenario: Scenario, path: Path): Path[] {
  if (path[0] !== "services" || path.length < 3) return [path];
  const [, name, ...rest] = path;
  const groups = scenario.services[name].groups.map((_, group) => [
    "services",
    name,
    "groups",
    group,
    "config",
    ...rest,
  ]);
  const versions = scenario.events.flatMap((event, index) =>
    event.do === "deploy" && event.service === name
      ? event.configs.map((_, group) => ["events", index, "configs", group, ...rest])
      : [],
  );
  return [path, ...groups, ...versions];
}

/** What must change at or below `path` to turn `before` into `after`, or null if a running system cannot do that. */
export function changesAt(before: Scenario, after: Scenario, path: Path): Change[] | null {
  const [was, is] = [valueAt(before, path), valueAt(after, path)];
  const depth = path.findIndex((_, index) => isSettable(path.slice(0, index + 1)));
  if (depth >= 0 && depth < path.length - 1) return changesAt(before, after, path.slice(0, depth + 1));
  if (depth >= 0) {
    if (valueAt(before, path.slice(0, -1)) === undefined) return null;
    if ((was === undefined) !== (is === undefined) && ALWAYS_THERE.includes(String(path.at(-1)))) return null;
    const copies = copiesOf(before, path).filter((copy) => valueAt(before, copy.slice(0, -1)) !== undefined);
    return copies.map((copy) => ({ path: copy, value: valueAt(after, copy) }));
  }
  const keys = keysInBoth(was, is);
  if (keys === null) return JSON.stringify(was) === JSON.stringify(is) ? [] : null;
  const changes = keys.filter((key) => key !== "groups").map((key) => changesAt(before, after, [...path, key]));
  return changes.includes(null) ? null : (changes as Change[][]).flat();
}

function keysInBoth(was: unknown, is: unknown): Path | null {
  if (isMap(was) && isMap(is)) return Object.keys({ ...was, ...is });
  return Array.isArray(was) && Array.isArray(is) && was.length === is.length ? [...was.keys()] : null;
}
