import { instancesMaxOf } from "../../sim/scenario/placement.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { greatest } from "../capacity/arithmetic.js";
import { connectionLimitOf, connectionsOf, poolsOf } from "../capacity/connections.js";
import { formatNumber } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

function surgeOf(scenario: Scenario, name: string): number {
  const surges = scenario.events.map((event) => {
    if (event.do !== "deploy" || event.service !== name) return 0;
    const surge = event.max_surge;
    return "count" in surge ? surge.count : Math.ceil(surge.share * instancesMaxOf(scenario, name));
  });
  return Math.max(0, ...surges);
}

export function* poolsExceedConnections({ scenario }: Subject): Iterable<Warning> {
  const all = poolsOf(scenario);
  const mostOf = (name: string): number => instancesMaxOf(scenario, name) + surgeOf(scenario, name);
  for (const to of new Set(all.map((pool) => pool.to))) {
    const pools = all.filter((pool) => pool.to === to);
    const [wanted, limit] = [connectionsOf(pools, mostOf), connectionLimitOf(scenario, to)];
    if (wanted <= limit) continue;
    const terms = pools.map(({ service, size }) => {
      const when = [
        scenario.services[service].autoscale ? " at the autoscaler's maximum" : "",
        surgeOf(scenario, service) > 0 ? " during its rolling update" : "",
      ];
      return `${formatNumber(mostOf(service))} × ${formatNumber(size)} from "${service}"${when.join("")}`;
    });
    const largest = greatest(pools, (pool) => connectionsOf([pool], mostOf));
    const fitting = Math.floor((limit - wanted) / mostOf(largest.service) + largest.size + 1e-9);
    const smaller = fitting > 0 ? `Lower this \`size\` to ${formatNumber(fitting)}` : "Shrink the pools";
    const idle =
      largest.idle === largest.size ? " An idle instance holds its whole pool, so this needs no traffic." : "";
    yield {
      path: ["services", largest.service, "pools", largest.pool],
      message:
        `Pools can open ${formatNumber(wanted)} connections to "${to}" (${terms.join(", ")}), and its ` +
        `\`max_connections\` allow ${formatNumber(limit)}. The instances that come last get few or none, and their ` +
        `requests wait or fail.${idle} ${smaller}, run fewer instances, or raise \`max_connections\`.`,
    };
  }
}
