import { allSteps, configsOf } from "../../sim/scenario/graph.js";
import { instanceCountOf, instancesMaxOf, victimsAmong } from "../../sim/scenario/placement.js";
import { isInstanceFault, type Scenario } from "../../sim/scenario/scenario.js";
import { placesWith, primariesMaxOf } from "../capacity/fleet.js";
import { formatNumber } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";
import { faultsOn } from "./services.js";

function hasCache(scenario: Scenario): boolean {
  const steps = Object.keys(scenario.services).flatMap((name) =>
    configsOf(scenario, name).flatMap((config) => allSteps(config)),
  );
  const proxies = Object.values(scenario.services).map(({ proxy }) => proxy);
  return [...Object.values(scenario.clients), ...proxies, ...steps.map(({ step }) => step)].some(({ cache }) => cache);
}

export function* eventStrikesNobody({ scenario }: Subject): Iterable<Warning> {
  const names = Object.keys(scenario.services);
  const striking = new Set(names.flatMap((name) => faultsOn(scenario, name)));
  const growing = names.filter((name) => instancesMaxOf(scenario, name) > instanceCountOf(scenario.services[name]));
  // A rolling update gives its instances new numbers.
  const isDeployed = scenario.events.some((event) => event.do === "deploy");
  for (const [index, event] of scenario.events.entries()) {
    if (event.do === "flush" && !hasCache(scenario)) {
      yield {
        path: ["events", index],
        message: `"${event.label}" empties 0 caches: no proxy, client or step has a \`cache\`. Add one, or remove the event.`,
      };
    }
    if (!isInstanceFault(event) || striking.has(event) || (isDeployed && event.instance)) continue;
    const strikesLater = (name: string): boolean =>
      victimsAmong(scenario, event, name, placesWith(scenario, name, primariesMaxOf(scenario, name))).length > 0;
    if (growing.some(strikesLater)) continue;
    const looked = event.service === undefined ? names : [event.service];
    const instances = looked.reduce((total, name) => total + instancesMaxOf(scenario, name), 0);
    yield {
      path: ["events", index],
      message:
        `"${event.label}" strikes 0 of ${formatNumber(instances)} instances, so the run shows a fault that never ` +
        "happened. Instances are dealt round the zones from the first, and `zone: none` is outside them all. Change " +
        "the event's target, or where the instances are.",
    };
  }
}
