import { distance } from "fastest-levenshtein";
import { UserError } from "../kernel/errors.js";

/** Keys and list indexes, from the top of a scenario document. */
export type Path = readonly (string | number)[];

export interface Problem {
  path: Path;
  message: string;
  /** The fault is the last key of `path` itself, not its value. */
  atKey?: boolean;
}

/** Everything that is wrong with a scenario. Whoever read the file turns the paths into lines and columns. */
export class ScenarioError extends UserError {
  override name = "ScenarioError";
  constructor(readonly problems: Problem[]) {
    super(
      problems.map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message)).join("\n"),
    );
  }
}

/** Enough for the keys of any section. */
const LISTED_MAX = 32;

/** What other tools call a thing, and our words for it. No count of typing slips leads from one to the other. */
const OUR_WORDS = new Map(
  Object.entries({
    replicas: ["instances"],
    threads: ["workers"],
    concurrency: ["workers"],
    retries: ["retry", "attempts"],
    median: ["p50"],
    latency: ["time", "p99"],
    duration: ["for"],
    target: ["service", "call"],
    publish: ["call"],
    calls: ["steps"],
    ttl: ["valid"],
    size: ["max_entries", "limit"],
    availability: ["success_rate"],
    throughput: ["goodput"],
    lag: ["oldest_age_max"],
  }),
);

/** The end of a message about an unknown word: the nearest valid one, or else the choices. Starts with a space. */
export function suggest(word: string, choices: readonly string[]): string {
  const typed = word.slice(0, 200).toLowerCase();
  const meant = [typed.split(".").at(-1), ...(OUR_WORDS.get(typed) ?? [])].find(
    (ours) => ours !== typed && choices.includes(ours ?? ""),
  );
  if (meant) return ` Did you mean "${meant}"?`;
  let best = "";
  let bestDistance = Infinity;
  for (const choice of choices) {
    const candidate = choice.toLowerCase();
    const isPart =
      Math.min(typed.length, candidate.length) > 3 && (typed.includes(candidate) || candidate.includes(typed));
    const gap = Math.min(distance(typed, candidate), isPart ? 1.5 : Infinity);
    if (gap < bestDistance) [best, bestDistance] = [choice, gap];
  }
  if (typed.length > 2 && bestDistance <= Math.max(2, typed.length / 3)) return ` Did you mean "${best}"?`;
  if (choices.length === 0) return " The scenario has none.";
  return ` Choose from: ${choices.slice(0, LISTED_MAX).join(", ")}${choices.length > LISTED_MAX ? ", ..." : "."}`;
}

/** A user's value as a message shows it. */
export function quote(value: unknown): string {
  if (value === null) return "an empty value";
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object") return "a map";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
}
