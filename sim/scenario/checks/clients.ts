import { allSteps, configsOf, flatten, reachedBy, targetOf, workOf } from "../graph.js";
import type { Path } from "../problems.js";
import type { Scenario } from "../scenario.js";
import type { Client } from "../schema/client.js";
import { checkCallPolicy } from "./policies.js";
import type { Report } from "./report.js";

export function checkClient(client: Client, at: Path, report: Report): void {
  checkCallPolicy(client, at, report);
  if ((client.rate === undefined) === (client.users === undefined)) {
    report(at, "A client has either `rate` (open load) or `users` (closed load).");
  }
  if (client.think && client.users === undefined) report([...at, "think"], "`think` needs `users`.");
  if (client.arrivals && !client.rate) report([...at, "arrivals"], "`arrivals` needs `rate`.");
  for (const [index, stage] of (client.rate ?? []).entries()) {
    const stageAt = [...at, "rate", index];
    if ((stage.rate === undefined) === (stage.ramp_to === undefined))
      report(stageAt, "A stage has either `rate` or `ramp_to`.");
    else if (stage.for === undefined && stage.ramp_to !== undefined) report(stageAt, "A ramp needs `for`.");
    else if (stage.for === undefined && index + 1 < (client.rate?.length ?? 0))
      report(stageAt, "Every stage but the last needs `for`.");
  }
}

/** What on the way of a request to `call` tells requests apart by key, if anything does. */
function keyedFeatureOf(scenario: Scenario, call: string, idempotent: boolean): string | undefined {
  const target = targetOf(scenario, call);
  if (target.kind === "queue") return undefined;
  const { proxy } = scenario.services[target.name];
  const configs = configsOf(scenario, target.name);
  const works = configs.map((config) => workOf(config, target.endpoint));
  if (proxy.balance === "hash") return `\`balance: hash\` of "${target.name}"`;
  if ([proxy, ...configs, ...works].some((owner) => owner.rate_limit?.per === "key"))
    return `per-key rate limit of "${target.name}"`;
  const cached = proxy.cache || works.some((work) => flatten(work.steps).some(({ step }) => step.cache));
  return cached && idempotent ? `cache of "${target.name}"` : undefined;
}

export function checkKeys(scenario: Scenario, report: Report): void {
  for (const [name, client] of Object.entries(scenario.clients)) {
    if (client.cache && !client.idempotent)
      report(["clients", name, "cache"], "Requests that are not idempotent bypass every cache.");
    if (client.keys) continue;
    const features = [...reachedBy(scenario, name)].map((call) => keyedFeatureOf(scenario, call, client.idempotent));
    const feature = client.cache ? "cache on its call" : features.find((found) => found !== undefined);
    if (feature)
      report(["clients", name], `"${name}" has no \`keys\`, which the ${feature} needs. Add \`keys: { count: N }\`.`);
  }
  for (const [name, service] of Object.entries(scenario.services)) {
    for (const { step, path, serves } of allSteps(service, ["services", name])) {
      if (step.cache && !serves)
        report([...path, "cache"], "Probes and start-ups have no keys, so they cannot use a cache.");
    }
  }
}
