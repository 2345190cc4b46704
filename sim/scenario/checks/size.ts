import { allSteps, callsOfStep, fallbackCallOf, targetOf } from "../graph.js";
import { expectedStepsOf } from "../load.js";
import { instancesMaxOf } from "../placement.js";
import type { Path } from "../problems.js";
import type { Scenario } from "../scenario.js";
import type { Report } from "./report.js";

export const BUCKETS_MAX = 10_000;

interface Part {
  path: Path;
  amount: number;
}

/** Blames the largest part when the parts together pass one of the `limits`. */
function checkTotal(
  scenario: Scenario,
  limit: keyof Scenario["limits"],
  what: string,
  parts: Part[],
  report: Report,
): void {
  const total = parts.reduce((sum, part) => sum + part.amount, 0);
  if (total <= scenario.limits[limit]) return;
  const largest = parts.reduce((most, part) => (part.amount > most.amount ? part : most));
  const count = (amount: number): string =>
    amount < 1e15 ? Math.round(amount).toLocaleString("en-US") : amount.toPrecision(2);
  report(
    largest.path,
    `With "${largest.path[1]}" the scenario has ${count(total)} ${what}, and the limit is ${count(scenario.limits[limit])}. If you mean it, raise \`limits.${limit}\`.`,
  );
}

export function checkInstanceCount(scenario: Scenario, report: Report): void {
  const parts = Object.keys(scenario.services).map((name) => ({
    path: ["services", name, "instances"],
    amount: instancesMaxOf(scenario, name),
  }));
  checkTotal(scenario, "instances", "instances", parts, report);
}

export function checkSize(scenario: Scenario, report: Report): void {
  if (scenario.duration / scenario.interval > BUCKETS_MAX) {
    report(["interval"], `This gives more than ${BUCKETS_MAX} series buckets. Widen it, or leave it out.`);
  }
  const services = Object.entries(scenario.services).map(([name, service]) => ({
    name,
    service,
    peers: proxyCountOf(scenario, name) * instancesMaxOf(scenario, name),
  }));
  const peers = services.map(({ name, peers }) => ({ path: ["services", name, "proxy", "count"], amount: peers }));
  checkTotal(scenario, "proxy_peers", "pairs of a proxy and an instance", peers, report);

  const clients = Object.entries(scenario.clients);
  const users = clients.map(([name, client]) => ({
    path: ["clients", name, "users"],
    amount: (client.users ?? 0) * scenario.load,
  }));
  checkTotal(scenario, "records", "users", users, report);

  const traffic = [...expectedStepsOf(scenario)].map(([name, amount]) => ({
    path: ["clients", name, scenario.clients[name].rate ? "rate" : "users"],
    amount,
  }));
  const probes = services.map(({ name, service, peers }): Part => {
    const { proxy, kubernetes, autoscale } = service;
    const perPodMs = [
      kubernetes?.readiness?.period,
      kubernetes?.liveness?.period,
      autoscale?.sync_period,
      autoscale?.metric_resolution,
    ];
    const perMs = (periodsMs: (number | undefined)[]): number =>
      periodsMs.reduce<number>((sum, ms) => sum + (ms ? 1 / ms : 0), 0);
    const amount =
      peers * perMs([proxy.health_check?.interval, proxy.outlier?.interval]) +
      instancesMaxOf(scenario, name) * perMs(perPodMs);
    return { path: ["services", name], amount: amount * scenario.duration };
  });
  checkTotal(scenario, "requests", "calls, steps and probes expected in one run", [...traffic, ...probes], report);
}

function proxyCountOf(scenario: Scenario, name: string): number {
  const { count } = scenario.services[name].proxy;
  if (count !== "per_caller") return count;
  const reaches = (call: string | undefined): boolean => call !== undefined && targetOf(scenario, call).name === name;
  const clients = Object.values(scenario.clients).filter(
    (client) => reaches(client.call) || reaches(fallbackCallOf(client)),
  );
  const services = Object.keys(scenario.services).filter((caller) =>
    allSteps(scenario.services[caller])
      .flatMap(callsOfStep)
      .some(({ call }) => reaches(call)),
  );
  return (
    clients.reduce((sum, client) => sum + client.count, 0) +
    services.reduce((sum, caller) => sum + instancesMaxOf(scenario, caller), 0)
  );
}
