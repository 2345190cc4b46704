import { BASE } from "../../../sim/scenario/cells.js";
import { plural } from "../../report/format.js";
import type { Plan } from "../summary.js";

export function subtitleOf(plan: Plan): string {
  return [
    "Capacity plan",
    plan.variant !== BASE && `variant ${plan.variant}`,
    plan.case !== BASE && `case ${plan.case}`,
    `${plural(plan.runs, "run")} for each count`,
    `seed ${plan.seed}`,
  ]
    .filter(Boolean)
    .join(", ");
}
