import { metricOf } from "../../sim/metrics/catalog.js";
import type { RunResult } from "../../sim/metrics/run-result.js";
import { timelyShareOf } from "../../sim/scenario/objectives.js";
import { isFault, type Scenario, type ScenarioEvent } from "../../sim/scenario/scenario.js";
import { exceeds } from "../capacity/arithmetic.js";
import type { ServiceDemand } from "../capacity/demand.js";
import { placesWith } from "../capacity/fleet.js";
import { listOf } from "../lists.js";
import { formatAgainst, formatNumber, formatShare, plural } from "../report/format.js";
import { isZoneLoss, type Loss } from "./loss.js";
import type { Fewest } from "./sizing.js";
import type { Breach } from "./trials.js";
import type { Worksheet } from "./worksheet.js";

/** What a run made of one objective. */
export function readingOf(scenario: Scenario, { objectives }: RunResult, index: number): string {
  const objective = scenario.slo[index];
  const { value } = objectives[index];
  if (value === null) return timelyShareOf(objective) === null ? "it has no value" : "too many requests fail";
  return `it is ${formatAgainst(value, objective.value, metricOf(objective.of, objective.metric)?.unit ?? "ratio")}`;
}

/** The primary instances that the worst of `losses` leaves. */
export function survivorsOf(scenario: Scenario, name: string, count: number, losses: Pick<Loss, "zones">[]): number {
  const places = placesWith(scenario, name, count).filter(({ group }) => !scenario.services[name].groups[group].backup);
  return Math.min(
    ...losses.map(({ zones }) => places.filter(({ zone }) => !zones.includes(scenario.zones[zone])).length),
  );
}

/** The events that the simulation plays beside the plan's own fault, and that the formula knows nothing of. */
export function disturbancesOf(scenario: Scenario): ScenarioEvent[] {
  return scenario.events.filter((event) => (isFault(event) && !isZoneLoss(event)) || event.do === "deploy");
}

export function breachText(scenario: Scenario, fleet: string, { trial, broken, check }: Breach): string {
  if (trial instanceof Error) return `With ${fleet} the scenario cannot run: ${trial.message.split("\n")[0]}`;
  const [index] = broken;
  return `With ${fleet}, \`${scenario.slo[index].text}\` breaks: in run ${check.run + 1} ${readingOf(scenario, trial, index)}.`;
}

/** Why the simulated count is not the formula's. */
export function differenceOf(
  scenario: Scenario,
  name: string,
  demand: ServiceDemand,
  sheet: Worksheet,
  fewest: Fewest,
  losses: Loss[],
): string {
  const count = fewest.counts.get(name) as number;
  const breach = fewest.oneFewer.get(name);
  const survivors = survivorsOf(scenario, name, count, losses);
  const use = demand.peak.need / survivors;
  const who = survivors < count ? `the ${plural(survivors, "survivor")}` : plural(count, "instance");
  const sentences = [
    count > sheet.instances ? whyMore(scenario, name, demand, sheet, breach) : "",
    count < sheet.instances ? whyFewer(demand, sheet, use) : "",
    count === sheet.instances ? "The two agree." : "",
    use > 0 && survivors > 0 ? `Before retries, the peak takes ${formatShare(use)} of what ${who} can carry.` : "",
    breach ? breachText(scenario, formatNumber(count - 1), breach) : "",
  ];
  return sentences.filter(Boolean).join(" ");
}

function whyMore(scenario: Scenario, name: string, { peak }: ServiceDemand, sheet: Worksheet, breach?: Breach): string {
  const events = disturbancesOf(scenario).filter((event) => !("service" in event) || (event.service ?? name) === name);
  const speeds = peak.groups.map(({ group, limits }) => (limits[0]?.perS ?? Infinity) / group.weight);
  const { proxy } = scenario.services[name];
  const isClosed = Object.values(scenario.clients).some(({ users }) => users !== undefined);
  const omitted = [
    events.length > 0 &&
      `${events.length > 1 ? "the events" : "the event"} ${listOf(events.map(({ label }) => label))}`,
    proxy.cache && !proxy.cache.warm && "the misses of a cache that starts empty",
    exceeds(Math.max(...speeds), Math.min(...speeds)) && "that its groups differ in speed",
    proxy.balance === "hash" && "that hashing loads some instances more than others",
    sheet.survivingShare < 1 && proxy.prefer_zone && "that zones get unequal traffic",
  ].filter(Boolean);
  const isRandom = isClosed || Object.values(scenario.clients).some(({ arrivals }) => arrivals !== "even");
  const queues = `The formula keeps every instance 100% busy, but ${isRandom ? "requests come in bursts" : "work is uneven"}, so queues build well before that.`;
  if (breach?.trial instanceof Error && breach.trial.name === "ScenarioError")
    return "The scenario names instances by number.";
  const first = peak.need > 0 ? queues : "The formula finds nothing that limits an instance.";
  return omitted.length === 0 ? first : `${first} It also leaves out ${omitted.join(", and ")}.`;
}

function whyFewer({ peak, yields }: ServiceDemand, sheet: Worksheet, use: number): string {
  if (use === Infinity)
    return "The objectives hold without it, so the simulation does not mind that none of it survives.";
  if (exceeds(use, 1)) {
    const cause = yields
      ? "a queue holds the excess or users slow down"
      : "the peak is short, the objectives allow the failures, or none of them depends on this service";
    return `The objectives hold although it cannot keep up with the peak: ${cause}. The formula keeps up with it.`;
  }
  if (exceeds(sheet.plannedPerS, peak.perS) && exceeds((use * sheet.plannedPerS) / peak.perS, 1)) {
    return sheet.survivingShare < 1
      ? "The formula adds every retry to the survivors' load, but an attempt that went to a lost instance cost them nothing."
      : "The formula makes room for every retry, and the objectives hold without that.";
  }
  return sheet.zones > 1
    ? "The formula rounds up in every zone, and the simulation needs no equal zones."
    : "The formula takes each request at its mean cost, and some are answered sooner.";
}
