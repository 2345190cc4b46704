import { allSteps, configsOf, type PlacedStep, targetOf, workOf } from "../graph.js";
import { type Path, suggest } from "../problems.js";
import type { Scenario } from "../scenario.js";
import { CALL_POLICY_KEYS } from "../schema/call-policy.js";
import type { Endpoint, ServiceConfig } from "../schema/service.js";
import { STEP_KINDS } from "../schema/step.js";
import { checkCallPolicy, checkProxy, checkRateLimit } from "./policies.js";
import type { Report } from "./report.js";

export function checkService(scenario: Scenario, name: string, report: Report): void {
  const service = scenario.services[name];
  const at = ["services", name];
  checkProxy(service, at, report);
  for (const config of configsOf(scenario, name)) {
    checkWork(config, config, at, report);
    for (const [endpoint, work] of Object.entries(config.endpoints ?? {}))
      checkWork(work, config, [...at, "endpoints", endpoint], report);
    for (const placed of allSteps(config, at)) checkStep(scenario, placed, config, report);
    checkWorkerQueue(config, at, report);
    checkMemory(config, at, report);
    if (config.kubernetes?.liveness && config.kubernetes.liveness.passes !== 1) {
      report([...at, "kubernetes", "liveness", "passes"], "Kubernetes allows only 1 here.");
    }
    if (Object.keys(config.endpoints ?? {}).join("\n") !== Object.keys(service.endpoints ?? {}).join("\n")) {
      report([...at, "endpoints"], "Every group and version of a service must have the same endpoints.");
    }
  }
  checkAutoscale(scenario, name, report);
}

function checkWork(work: Endpoint, config: ServiceConfig, at: Path, report: Report): void {
  if (work.time && work.steps)
    report([...at, "time"], "`time` is short for one `wait` step. Use it or `steps`, not both.");
  if (work.shed && work.workers === undefined && config.workers === undefined) {
    report([...at, "shed"], "`shed` acts on the share of workers in use, so it needs `workers`.");
  }
  checkRateLimit(work.rate_limit, [...at, "rate_limit"], report);
}

function checkStep(scenario: Scenario, { step, path }: PlacedStep, config: ServiceConfig, report: Report): void {
  if (STEP_KINDS.filter((kind) => step[kind] !== undefined).length !== 1) {
    report(path, `A step has exactly one of ${STEP_KINDS.join(", ")}. Begin each step with its own "-".`);
    return;
  }
  const policyKey = CALL_POLICY_KEYS.find((key) => key in step);
  if ((step.cpu || step.wait) && policyKey) {
    report([...path, policyKey], `\`${policyKey}\` belongs on a call or a group. Put this step inside \`steps\`.`);
  }
  checkCallPolicy(step, path, report);
  if (step.pool === undefined) return;
  const pools = config.pools ?? {};
  if (!Object.hasOwn(pools, step.pool)) {
    report([...path, "pool"], `This service has no pool "${step.pool}".${suggest(step.pool, Object.keys(pools))}`);
  } else if (step.call !== undefined && targetOf(scenario, step.call).name !== pools[step.pool].to) {
    report(
      [...path, "pool"],
      `The pool "${step.pool}" connects to "${pools[step.pool].to}", but this step calls "${step.call}".`,
    );
  }
}

function checkWorkerQueue(config: ServiceConfig, at: Path, report: Report): void {
  const { queue } = config;
  const hasWorkers = [config, ...Object.values(config.endpoints ?? {})].some((work) => work.workers !== undefined);
  if (queue && !hasWorkers)
    report([...at, "queue"], "Without `workers` no request ever waits, so `queue` would do nothing.");
  if (config.health?.queue_above !== undefined && !hasWorkers) {
    report([...at, "health", "queue_above"], "Without `workers` no request ever waits.");
  }
  for (const key of ["target", "interval"] as const) {
    if (queue?.[key] !== undefined && queue.order !== "codel")
      report([...at, "queue", key], `\`${key}\` needs \`order: codel\`.`);
  }
}

function checkMemory({ memory, health }: ServiceConfig, at: Path, report: Report): void {
  if (memory?.limit !== undefined) {
    if (memory.base > memory.limit || memory.limit === 0)
      report([...at, "memory", "limit"], "The limit must leave room for `base`, or the process could never start.");
    return;
  }
  if (memory?.pressure) report([...at, "memory", "pressure"], "This is a share of `memory.limit`, which is not set.");
  if (health?.memory_above !== undefined)
    report([...at, "health", "memory_above"], "This is a share of `memory.limit`, which is not set.");
}

function checkAutoscale(scenario: Scenario, name: string, report: Report): void {
  const { autoscale } = scenario.services[name];
  if (!autoscale) return;
  const at = ["services", name, "autoscale"];
  const configs = configsOf(scenario, name);
  if (autoscale.min > autoscale.max)
    report([...at, "min"], `\`min\` (${autoscale.min}) is above \`max\` (${autoscale.max}).`);
  if (autoscale.memory && configs.some(({ memory }) => !(memory?.request ?? memory?.limit))) {
    report([...at, "memory"], "A memory target needs `memory.request` or `memory.limit`.");
  }
  if (autoscale.busy && configs.some(({ workers }) => workers === undefined))
    report([...at, "busy"], "A `busy` target needs `workers`.");
  if (
    autoscale.backlog &&
    !Object.values(scenario.queues).some(({ consumer }) => targetOf(scenario, consumer).name === name)
  ) {
    report([...at, "backlog"], `A \`backlog\` target needs a queue whose \`consumer\` is "${name}".`);
  }
  for (const [direction, rules] of Object.entries(autoscale.behavior ?? {})) {
    const twice =
      (rules.stabilization_window !== undefined && rules.stabilization_window_seconds !== undefined) ||
      rules.policies?.some((policy) => policy.period !== undefined && policy.period_seconds !== undefined);
    if (twice) report([...at, "behavior", direction], "A time is given twice, with and without `_seconds`. Keep one.");
  }
}

export function checkConsumer(scenario: Scenario, queue: string, report: Report): void {
  const at = ["queues", queue, "consumer"];
  const target = targetOf(scenario, scenario.queues[queue].consumer);
  if (target.kind === "queue") report(at, "A consumer is a service, not another queue.");
  else if (
    configsOf(scenario, target.name).some(
      (config) => (workOf(config, target.endpoint).workers ?? config.workers) === undefined,
    )
  ) {
    report(at, `A consumer pulls when it has a free worker, so "${target.name}" needs \`workers\`.`);
  }
}
