import type { Path } from "../../sim/scenario/problems.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { Demand } from "../capacity/demand.js";
import type { Caller } from "./callers.js";

/** A scenario with what several rules need to know of it. */
export interface Subject {
  scenario: Scenario;
  callers: Caller[];
  demand: Demand;
}

/** Says what will happen, with figures, and what to change. `path` is the key to change. */
export interface Warning {
  path: Path;
  message: string;
}

export type Rule = (subject: Subject) => Iterable<Warning>;
