import type { Problem } from "../problems.js";
import type { Scenario } from "../scenario.js";
import { checkCycles, checkEndpointCalls, checkNames } from "./calls.js";
import { checkClient, checkKeys } from "./clients.js";
import { checkEvents, checkRules } from "./events.js";
import type { Report } from "./report.js";
import { checkConsumer, checkService } from "./services.js";
import { checkInstanceCount, checkSize } from "./size.js";

/** What is wrong with a scenario whose every value is right on its own. */
export function checkScenario(scenario: Scenario): Problem[] {
  const problems = new Map<string, Problem>();
  const report: Report = (path, message) => problems.set(`${path.join("\n")}\n${message}`, { path, message });

  // The checks below list instances, so an absurd number of them ends the search.
  checkInstanceCount(scenario, report);
  if (problems.size > 0) return [...problems.values()];

  if (scenario.warmup >= scenario.duration)
    report(["warmup"], "`warmup` is part of `duration`, so it must be shorter.");
  if (Object.keys(scenario.clients).length === 0) report(["clients"], "A scenario needs at least one client.");
  checkNames(scenario, report);
  for (const [name, client] of Object.entries(scenario.clients)) checkClient(client, ["clients", name], report);
  for (const name of Object.keys(scenario.services)) checkService(scenario, name, report);
  for (const name of Object.keys(scenario.queues)) checkConsumer(scenario, name, report);
  checkCycles(scenario, report);
  checkEndpointCalls(scenario, report);
  checkKeys(scenario, report);
  checkEvents(scenario, report);
  checkRules(scenario, report);
  if (problems.size === 0) checkSize(scenario, report);
  return [...problems.values()];
}
