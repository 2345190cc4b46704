import { isMap, valueAt } from "./paths.js";
import type { Path } from "./problems.js";
import type { Change, Scenario } from "./scenario.js";

const POLICY = [
  "timeout",
  "deadline",
  ...["attempts", "backoff", "multiplier", "max_backoff", "jitter"].map((key) => `retry.${key}`),
  "hedge.after",
  "hedge.attempts",
];
const RATE_LIMIT = ["rate", "burst", "delay", "nodelay"].map((key) => `rate_limit.${key}`);
const WORK = ["workers", "shed", ...RATE_LIMIT];

/** The keys that the model reads afresh after a `set` event, by what they belong to. */
const SETTABLE = {
  scenario: ["load"],
  client: ["rate", "users", "think", ...POLICY],
  step: ["chance", "repeat", ...POLICY],
  service: [...WORK, "error_rate", "max_connections", "queue.limit", "memory.limit", "autoscale.min", "autoscale.max"],
  endpoint: WORK,
  proxy: ["queue.limit", ...RATE_LIMIT],
  queue: ["limit"],
};
type Owner = keyof typeof SETTABLE;

/** Settings that can be changed but not switched on or off, because they decide which stages are built. */
const ALWAYS_THERE = ["timeout", "deadline", "rate", "users"];

/** What `path` leads into, and how many of its keys name that. It goes by place, since a name may also be a setting's. */
function ownerOf(path: Path): [Owner, number] {
  if (path[0] === "clients") return ["client", 2];
  if (path[0] === "queues") return ["queue", 2];
  if (path[0] !== "services") return ["scenario", 0];
  const step = path.findLastIndex(
    (key, index) => typeof key === "number" && ["steps", "parallel", "startup"].includes(String(path[index - 1])),
  );
  if (step >= 0 && path[2] !== "instances") return ["step", step + 1];
  if (path[2] === "endpoints") return ["endpoint", 4];
  return path[2] === "proxy" ? ["proxy", 3] : ["service", 2];
}

function isSettable(path: Path): boolean {
  const [owner, length] = ownerOf(path);
  return SETTABLE[owner].includes(path.slice(length).join("."));
}

/** Why a `set` of `path` is refused, and what to do instead. */
export function whyFixed(path: Path): string {
  const [owner] = ownerOf(path);
  return (
    "This cannot change during a run. To switch a feature on, give it a harmless value from the start; for a new " +
    `version of a service, use \`deploy\`. \`set\` can change these keys of the ${owner}: ${SETTABLE[owner].join(", ")}.`
  );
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
  if (!["load", "clients", "services", "queues"].includes(String(path[0]))) return null;
  // `startup: { steps }` is kept as the bare list.
  if (path[2] === "startup" && path[3] === "steps") return changesAt(before, after, path.toSpliced(3, 1));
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
