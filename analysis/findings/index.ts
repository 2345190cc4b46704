import type { Cell } from "../../sim/scenario/cells.js";
import type { Finding, Result } from "../summary.js";
import { Evidence, type Rule } from "./evidence.js";
import { allEjected } from "./rules/all-ejected.js";
import { backlogPastTtl } from "./rules/backlog-past-ttl.js";
import { faultyInRotation } from "./rules/faulty-in-rotation.js";
import { flappingChecks } from "./rules/flapping-checks.js";
import { lastingCollapse } from "./rules/lasting-collapse.js";
import { lateAutoscaler } from "./rules/late-autoscaler.js";
import { memoryKills } from "./rules/memory-kills.js";
import { poolExhausted } from "./rules/pool-exhausted.js";
import { retryStorm } from "./rules/retry-storm.js";
import { saturation } from "./rules/saturation.js";
import { stuckAutoscaler } from "./rules/stuck-autoscaler.js";
import { tooFewRuns } from "./rules/too-few-runs.js";
import { unevenLoad } from "./rules/uneven-load.js";
import { wastedWork } from "./rules/wasted-work.js";
import { worseThanBase } from "./rules/worse-than-base.js";

/** The most important first: what bears on the decision, then mechanisms, then their symptoms, then doubts. */
export const RULES: Record<string, Rule> = {
  "worse-than-base": worseThanBase,
  "lasting-collapse": lastingCollapse,
  "memory-kills": memoryKills,
  "pool-exhausted": poolExhausted,
  "stuck-autoscaler": stuckAutoscaler,
  "late-autoscaler": lateAutoscaler,
  "all-ejected": allEjected,
  "retry-storm": retryStorm,
  "faulty-in-rotation": faultyInRotation,
  "flapping-checks": flappingChecks,
  "backlog-past-ttl": backlogPastTtl,
  saturation,
  "uneven-load": unevenLoad,
  "wasted-work": wastedWork,
  "too-few-runs": tooFewRuns,
};

/** When fifty services fail in the same way, the worst two say it. */
const PER_RULE_MAX = 2;

/** What a result's own evidence shows, the most important first. `others` are all the results of the comparison. */
export function findingsOf(cell: Cell, result: Result, others: Result[]): Finding[] {
  const rivals = others.filter((other) => other.case === result.case && other.variant !== result.variant);
  const evidence = new Evidence(cell.scenario, result, rivals);
  return Object.entries(RULES).flatMap(([rule, find]) =>
    find(evidence)
      .sort((a, b) => b.weight - a.weight)
      .slice(0, PER_RULE_MAX)
      .map(({ message }) => ({ rule, message })),
  );
}
