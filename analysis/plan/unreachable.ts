import { CAUSES } from "../../sim/metrics/outcomes.js";
import type { RunResult } from "../../sim/metrics/run-result.js";
import type { Scenario, Service } from "../../sim/scenario/scenario.js";
import { formatTime } from "../../sim/scenario/units.js";
import { greatest } from "../capacity/arithmetic.js";
import { connectionLimitOf, connectionsOf, poolsOf } from "../capacity/connections.js";
import { listedBriefly, listOf } from "../lists.js";
import { formatNumber, formatShare } from "../report/format.js";
import { instancesIn } from "./ample.js";
import { disturbancesOf, readingOf, survivorsOf } from "./difference.js";
import type { Loss } from "./loss.js";
import type { Counts } from "./pinned.js";
import type { Sizing } from "./sizing.js";
import type { Plan } from "./summary.js";

/** A queue this long on one instance of an ample fleet is no accident. */
const CROWD = 10;

/** `12 of "api" and 3 of "db"`. */
export function fleetText(counts: Counts): string {
  return listedBriefly([...counts].map(([name, count]) => `${formatNumber(count)} of "${name}"`));
}

/** Which objectives no count meets, and why. `byFormula` has the services that the formula has a count for. */
export function unreachableOf(scenario: Scenario, sizing: Sizing, byFormula: Counts): Plan["unreachable"] {
  if (!sizing.unmet) return [];
  const { counts, breach } = sizing.unmet;
  let lastReason = "";
  return breach.broken.map((index) => {
    const { text, subject } = scenario.slo[index];
    const reading = readingOf(scenario, breach.trial, index);
    if (sizing.fewest) {
      const message = `\`${text}\` conflicts with the other objectives. They need ${fleetText(counts)}, and then ${reading}. Relax one of them, or make requests cheaper.`;
      return { rule: text, message };
    }
    const { loss } = breach.check;
    const reason =
      strandedText(scenario, counts, loss) ??
      (sizing.afterFailover ? failoverText(scenario, counts, loss) : null) ??
      connectionsText(scenario, byFormula) ??
      inherentText(scenario, breach.trial, subject, loss);
    const why = reason === lastReason ? "The cause is the same." : reason;
    lastReason = reason;
    return { rule: text, message: `\`${text}\` breaks even with ${fleetText(counts)}: ${reading}. ${why}` };
  });
}

function strandedText(scenario: Scenario, counts: Counts, loss: Loss): string | null {
  const plenty = (count: number): number => Math.max(count, scenario.zones.length);
  const stranded = [...counts].flatMap(([name, count]) =>
    survivorsOf(scenario, name, plenty(count), [loss]) === 0 ? [name] : [],
  );
  if (stranded.length === 0) return null;
  return `Every instance of ${listOf(stranded)} is in ${listOf(loss.zones)}, which is lost. Spread them over the zones, or set \`zone: none\` for a managed service that fails over by itself.`;
}

function connectionsText(scenario: Scenario, byFormula: Counts): string | null {
  const all = poolsOf(scenario);
  for (const to of new Set(all.map((pool) => pool.to))) {
    const pools = all.filter((pool) => pool.to === to);
    const wanted = connectionsOf(pools, (name) => instancesIn(scenario, byFormula, name));
    const limit = connectionLimitOf(scenario, to);
    if (wanted <= limit) continue;
    return `More instances do not help, because their pools run out of connections: the formula's count wants ${formatNumber(wanted)} from "${to}", which allows ${formatNumber(limit)}. Shrink the pools, or raise \`max_connections\`.`;
  }
  return null;
}

/** How long a service's lost instances go on getting requests, and what ends that. Null if nothing does. */
function detectionOf({ proxy, groups, kubernetes }: Service, loss: Loss): { ms: number; by: string } | null {
  const waitMs = loss.do === "crash" ? 0 : (proxy.connect_timeout ?? proxy.timeout ?? Infinity);
  const check = proxy.health_check;
  const probeMs =
    check &&
    Math.min(check.timeout ?? (waitMs === Infinity ? check.interval : waitMs), loss.do === "crash" ? 0 : Infinity);
  const ways = [
    { ms: check ? check.fails * (check.interval + (probeMs as number)) : Infinity, by: "its health check notices" },
    { ms: groups.some((group) => group.max_fails ?? proxy.max_fails) ? waitMs : Infinity, by: "an attempt fails" },
    { ms: proxy.outlier ? waitMs : Infinity, by: "outlier detection ejects as many as its cap allows" },
    {
      ms: kubernetes && loss.do === "blackhole" ? kubernetes.node_grace : Infinity,
      by: "Kubernetes gives their nodes up",
    },
    { ms: kubernetes && loss.do === "crash" ? 0 : Infinity, by: "Kubernetes takes them out" },
  ];
  const [first] = ways.sort((a, b) => a.ms - b.ms || 0);
  return first.ms === Infinity ? null : first;
}

function failoverText(scenario: Scenario, counts: Counts, loss: Loss): string {
  const struck = [...counts].flatMap(([name, count]) => {
    const lost = 1 - survivorsOf(scenario, name, count, [loss]) / count;
    return lost > 0 ? [{ name, lost, detection: detectionOf(scenario.services[name], loss) }] : [];
  });
  if (struck.length === 0) return "The failover itself breaks it.";
  const { name, lost, detection } = greatest(struck, (service) => service.detection?.ms ?? Number.MAX_VALUE);
  const resend = "`next_upstream` and a short `connect_timeout`";
  if (!detection)
    return `Nothing takes the lost instances of "${name}" out of rotation, so they keep ${formatShare(lost)} of its requests however many there are. Add a \`health_check\` to its proxy, with ${resend}.`;
  const time = detection.ms > 0 ? ` for up to ${formatTime(detection.ms)},` : "";
  return `The failover itself breaks it: the lost instances of "${name}" drop the requests that they hold, and get ${formatShare(lost)} of new ones${time} until ${detection.by}. Notice them sooner, resend what they lose with ${resend}, or allow for the failover in the objective.`;
}

function inherentText(scenario: Scenario, { metrics }: RunResult, subject: string, loss: Loss): string {
  const failuresBy = (cause: string): number => metrics[`${subject}.failed.${cause}`] ?? 0;
  const cause = greatest([...CAUSES], failuresBy);
  const crowded = greatest(Object.keys(scenario.services), (name) => metrics[`${name}.queue_max`] ?? 0);
  const waiting = metrics[`${crowded}.queue_max`] ?? 0;
  if (waiting >= CROWD)
    return `Up to ${formatNumber(waiting)} requests still wait on one instance of "${crowded}", so a yet larger fleet may help. Look first for a burst, a slow-down, or a balancer that favours a few instances.`;
  const events = disturbancesOf(scenario).map(({ label }) => label);
  const evidence =
    failuresBy(cause) > 0
      ? `Its most common failure is \`${cause}\`, ${formatNumber(failuresBy(cause))} times.`
      : "Even an idle instance does not do better.";
  const suspects = `the work's own time and errors, timeouts and rate limits${events.length > 0 ? `, and ${listOf(events)}` : ""}`;
  return `${loss.zones.length > 0 ? "It is neither capacity nor the failover" : "It is not capacity"}. ${evidence} Look at ${suspects}, or relax the objective.`;
}
