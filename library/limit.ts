import { findLimits, planLimit } from "../analysis/limit/limit.js";
import type { LimitSummary } from "../analysis/limit/summary.js";
import { parseRange } from "../analysis/range.js";
import { load, type ScenarioSource } from "./load.js";
import { withSession } from "./session.js";
import { type Explored, type ExploreOptions, familyOf, overrideNotes, readVaried, takesWholeNumbers } from "./vary.js";

export interface LimitOptions extends ExploreOptions {
  /** A dotted path to a number, time, rate, size or share; `load` by default. */
  path?: string;
  /** `LO..HI`, or `LO..HI:STEP` to try only those steps; `0.1..10` by default. */
  range?: string;
}

/** Finds where each variant's objectives stop holding. Rejects with a `UserError` for bad input, before any run. */
export async function limit(source: ScenarioSource, options: LimitOptions = {}): Promise<Explored<LimitSummary>> {
  const { path = "load", range: text = path === "load" ? "0.1..10" : "" } = options;
  const loaded = await load(source, options);
  const family = familyOf(loaded, options);
  const range = await readVaried(path, () => parseRange(text));
  if (await takesWholeNumbers(family, path, range)) range.step ??= 1;
  const plan = await planLimit(family, path, range);
  plan.notes.push(...overrideNotes(loaded, family, [path]));
  return { summary: await withSession(options, (session) => findLimits(plan, session)), document: loaded.document };
}
