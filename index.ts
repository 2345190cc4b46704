export type { Edge, LimitResult, LimitSummary, Probe } from "./analysis/limit/summary.js";
export type { PlanOptions } from "./analysis/plan/index.js";
export type { ConnectionPlan, Headroom, Plan, PlanFault, QueuePlan, ServicePlan } from "./analysis/plan/summary.js";
export type {
  Comparison,
  Estimate,
  Finding,
  Interval,
  ObjectiveResult,
  Rank,
  Result,
  Series,
  Summary,
} from "./analysis/summary.js";
export type { Axis, Goal, SweepResult, SweepSummary } from "./analysis/sweep/summary.js";
export {
  type LoadedScenario,
  loadScenario,
  scenarioFromObject,
  scenarioFromText,
  type TextOptions,
} from "./input/scenario-file.js";
export { shippedNames } from "./input/scenario-names.js";
export { type Diagnostic, InputError, type Position } from "./input/source.js";
export { type Checked, check, type Warning } from "./library/check.js";
export { type Imported, type ImportOptions, importFiles } from "./library/import.js";
export { type LimitOptions, limit } from "./library/limit.js";
export { cellOf, cellsOf, type Overrides, type ScenarioSource } from "./library/load.js";
export { type PlanOutcome, plan, writePlan } from "./library/plan.js";
export { writeResults } from "./library/results.js";
export { type CellOptions, compare, type Outcome, run } from "./library/run.js";
export type { RunOptions } from "./library/session.js";
export { type SweepOptions, type SweepOutcome, sweep } from "./library/sweep.js";
export { type WorkerOptions, worker } from "./library/worker.js";
export { LimitError, UserError } from "./sim/kernel/errors.js";
export { METRICS, type Metric } from "./sim/metrics/catalog.js";
export type { RunResult } from "./sim/metrics/run-result.js";
export { type Policies, type SimulateOptions, simulate } from "./sim/model/simulate.js";
export type { Balancer, BalancerFactory, Pool } from "./sim/policies/balancers/balancer.js";
export type { Breaker, BreakerFactory } from "./sim/policies/breakers/breaker.js";
export {
  ANSWERED,
  type Attempt,
  FAILED,
  type Host,
  NEUTRAL,
  type Peer,
  type Verdict,
} from "./sim/policies/upstream/types.js";
export type { Cell } from "./sim/scenario/cells.js";
export type { Document, Values } from "./sim/scenario/paths.js";
export type { Scenario } from "./sim/scenario/scenario.js";
