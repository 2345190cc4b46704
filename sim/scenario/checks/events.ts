import { stepSubjectsOf } from "../graph.js";
import { errorBudgetOf } from "../objectives.js";
import { instancesMaxOf, placesOf, victimsAmong } from "../placement.js";
import { type Path, suggest } from "../problems.js";
import { type InstanceFault, isInstanceFault, type Scenario } from "../scenario.js";
import type { Comparison } from "../schema/rule.js";
import { formatTime } from "../units.js";
import type { Report } from "./report.js";

export function checkEvents(scenario: Scenario, report: Report): void {
  for (const [index, event] of scenario.events.entries()) {
    const at = ["events", index];
    if ((event.at === undefined) === (event.when === undefined))
      report(at, "An event has either `at` (a time) or `when` (an alert).");
    if (event.after !== undefined && event.when === undefined) report([...at, "after"], "`after` needs `when`.");
    if (event.name !== undefined && scenario.events.findIndex(({ name }) => name === event.name) < index) {
      report([...at, "name"], `Two events are named "${event.name}".`);
    }
    if (event.do === "partition" && event.between[0] === event.between[1])
      report([...at, "between"], "A partition is between two different zones.");
    if (event.do === "slow" && event.factor.kind === "constant" && event.factor.value === 0) {
      report([...at, "factor"], "The factor must be more than 0.");
    }
    if (isInstanceFault(event)) checkVictims(scenario, event, at, report);
  }
}

function checkVictims(scenario: Scenario, fault: InstanceFault, at: Path, report: Report): void {
  const names = fault.service === undefined ? Object.keys(scenario.services) : [fault.service];
  const groups = names.flatMap((name) => scenario.services[name].groups.flatMap((group) => group.name ?? []));
  if (fault.group !== undefined && !groups.includes(fault.group)) {
    report([...at, "group"], `Unknown group "${fault.group}".${suggest(fault.group, groups)}`);
    return;
  }
  if (!fault.instance) return;
  const most = Math.max(...names.map((name) => instancesMaxOf(scenario, name)));
  const isDeployed = scenario.events.some((event) => event.do === "deploy");
  const missing = fault.instance.find((index) => index >= most);
  if (missing !== undefined && !isDeployed) {
    report([...at, "instance"], `There is no instance ${missing}: they are numbered from 0 to ${most - 1}.`);
  } else if (
    fault.zone &&
    !isDeployed &&
    names.every(
      (name) =>
        victimsAmong(scenario, fault, name, placesOf(scenario, name)).length === 0 &&
        instancesMaxOf(scenario, name) === placesOf(scenario, name).length,
    )
  ) {
    report(
      [...at, "instance"],
      "No such instance is in that zone. `instance` counts across the whole service; `check` lists who is where.",
    );
  }
}

export function checkRules(scenario: Scenario, report: Report): void {
  for (const [index, objective] of scenario.slo.entries()) {
    checkSubject(scenario, objective, ["slo", index], report);
    const { fromMs, toMs } = objective.window;
    if (fromMs >= toMs && scenario.warmup < scenario.duration) {
      const counted = `${formatTime(scenario.warmup)}..${formatTime(scenario.duration)}`;
      report(["slo", index], `This window holds none of the counted time, ${counted}.`);
    }
  }
  for (const [name, rule] of Object.entries(scenario.alerts)) {
    checkSubject(scenario, rule, ["alerts", name], report);
    if (rule.operator === "==" && /(^|_)p\d|^max_ms/.test(rule.metric)) {
      report(["alerts", name], "An alert on a percentile compares with <, <=, > or >=.");
    }
    if (rule.metric === "burn_rate" && errorBudgetOf(scenario, rule.subject) === 0) {
      report(
        ["alerts", name],
        `A burn rate needs an error budget: add an objective such as "${rule.subject}.success_rate >= 99.9%".`,
      );
    }
  }
}

function checkSubject(scenario: Scenario, { subject, of }: Comparison, at: Path, report: Report): void {
  if (of === "caller" && !Object.hasOwn(scenario.clients, subject)) {
    const steps = Object.keys(scenario.services).flatMap((service) => stepSubjectsOf(scenario, service));
    if (!steps.includes(subject)) report(at, `Unknown step "${subject}".${suggest(subject, steps)}`);
  }
  if (of === "instance") {
    const [, service, index] = /^(.*)\[(\d+)\]$/.exec(subject) ?? [];
    if (Number(index) >= instancesMaxOf(scenario, service)) report(at, `"${service}" has no instance ${index}.`);
  }
}
