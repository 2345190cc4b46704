import { parse } from "yaml";
import { planOf } from "../../analysis/plan/index.js";
import { resolveCell } from "../../sim/scenario/cells.js";
import { runner } from "../support/runner.js";

/** The plan of a scenario from YAML text or a plain document, with `values` applied by path. */
export function planned(written, values = {}, options = {}) {
  const cell = resolveCell(typeof written === "string" ? parse(written) : written, "base", "base", values);
  return planOf(cell, options, { runner });
}
