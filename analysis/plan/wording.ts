import type { Scenario } from "../../sim/scenario/scenario.js";
import { formatTime } from "../../sim/scenario/units.js";
import type { Demand } from "../capacity/demand.js";
import { listOf } from "../lists.js";
import { formatNumber, plural } from "../report/format.js";
import { proofOf } from "../verdict.js";
import { disturbancesOf } from "./difference.js";
import { countsBy } from "./figures.js";
import { isZoneLoss, type Loss } from "./loss.js";
import type { Sizing } from "./sizing.js";
import type { Plan } from "./summary.js";
import { cannotBeJudged } from "./trials.js";
import { fleetText } from "./unreachable.js";

const EFFECTS = {
  blackhole: "hosts vanish, and nothing sent to them is answered or refused",
  crash: "work is reset and connections are refused",
};

function lossText({ do: kind, zones, fromMs, toMs }: Loss): string {
  const span = `from ${formatTime(fromMs)} ${toMs === Infinity ? "to the end" : `to ${formatTime(toMs)}`}`;
  return `a \`${kind}\` of ${zones.length > 1 ? "zones" : "zone"} ${listOf(zones)} ${span}`;
}

/** Exactly what was simulated. */
export function methodOf(scenario: Scenario, demand: Demand, losses: Loss[], sizing: Sizing): string[] {
  const labels = (events: Scenario["events"]): string => listOf(events.map(({ label }) => label));
  const [own, others] = [scenario.events.filter(isZoneLoss), disturbancesOf(scenario)];
  const scaled = [...demand.services.keys()].filter(
    (name) =>
      scenario.services[name].autoscale ||
      scenario.events.some((event) => event.do === "scale" && event.service === name),
  );
  const unsized = Object.keys(scenario.services).filter((name) => !demand.services.has(name));
  const unjudged = scenario.slo.filter((rule) => cannotBeJudged(rule, scenario, losses[0])).map(({ text }) => text);
  const [{ zones, do: kind }] = losses;
  const faults =
    losses.length > 1
      ? `The faults, each in runs of its own: ${losses.map(lossText).join("; ")}.`
      : `The fault is ${lossText(losses[0])}.`;
  const { runs } = scenario;
  return [
    zones.length > 0 ? `${faults} In a lost zone, ${EFFECTS[kind]}.` : "No zone is lost.",
    own.length > 0 &&
      `${zones.length > 0 ? "That takes the place of" : "That leaves out"} the scenario's ${labels(own)}.`,
    others.length > 0 && `The scenario's other events still happen: ${labels(others)}.`,
    scaled.length > 0 &&
      `The counts are there from the start and stay fixed: ${listOf(scaled)} ${scaled.length > 1 ? "are" : "is"} not scaled by an autoscaler or an event.`,
    unsized.length > 0 && `Kept as written, since nothing reaches them while all is well: ${listOf(unsized)}.`,
    unjudged.length > 0 && `Not judged, since no fault ends: ${listOf(unjudged)}.`,
    (sizing.fewest ?? sizing.afterFailover) !== null &&
      `A count holds if the objectives do in every run; ${proofOf(runs)}. More \`--runs\` narrow that.`,
    sizing.unmet !== null &&
      sizing.fewest === null &&
      "Fleets of 16 times what the peak keeps busy, and more, were tried.",
  ].filter((sentence) => sentence !== false);
}

/** `tooMany` says what breaks with the formula's larger fleet, if anything does. */
export function verdictOf(plan: Omit<Plan, "verdict">, tooMany: string | null): string {
  const fleetBy = (key: Parameters<typeof countsBy>[1]): string => fleetText(countsBy(plan.services, key));
  const setting =
    plan.lose_zones === 0
      ? "at the peak"
      : `at the peak with ${plan.lose_zones} of ${plural(plan.zones.length, "zone")} lost`;
  const [planned, formula, simulated] = [
    fleetBy("instances"),
    fleetBy("instances_by_formula"),
    fleetBy("instances_by_simulation"),
  ];
  const formulaText = formula ? `The formula gives ${formula}` : "The formula has no answer";
  const crowded = Object.entries(plan.connections).flatMap(([name, { demand_at_plan: wanted, limit }]) =>
    limit !== null &&
    wanted > limit &&
    (plan.services[name]?.instances ?? 0) <= (plan.services[name]?.instances_as_written ?? 0)
      ? [
          ` Full pools would then want ${formatNumber(wanted)} connections from "${name}", which allows ${formatNumber(limit)}.`,
        ]
      : [],
  );
  if (plan.unreachable.length > 0) {
    const after = fleetBy("instances_after_failover");
    const rules = listOf(plan.unreachable.map(({ rule }) => rule));
    return `No fleet that was tried meets ${rules} ${setting}. ${formulaText}${after && `; once the failover is over, ${after} meet the objectives`}.${crowded.join("")}`;
  }
  if (simulated === "")
    return `${formulaText} ${setting}, each 100% busy. Add objectives under "slo" to get the count by simulation.${crowded.join("")}`;
  if (tooMany)
    return `Plan for ${planned} ${setting}. Those meet the objectives in simulation, and the formula's larger fleet does not. ${tooMany.replaceAll("`", '"')}${crowded.join("")}`;
  const sources =
    planned !== simulated
      ? `That is the formula's count where it is higher: in simulation ${simulated} meet the objectives.`
      : `Those are the fewest that meet the objectives in simulation. ${formula === planned ? "The formula agrees" : formulaText}.`;
  return `Plan for ${planned} ${setting}. ${sources}${crowded.join("")}`;
}
