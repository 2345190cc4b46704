import { applyValues, type Overridden, traceProblem } from "./overrides.js";
import { parseScenario } from "./parse.js";
import { type Document, isMap, type Values } from "./paths.js";
import { type Problem, ScenarioError, suggest } from "./problems.js";
import type { Scenario } from "./scenario.js";

/** The scenario as written is the variant `base` in the case `base`. */
export const BASE = "base";

/** One variant in one case. */
export interface Cell {
  variant: string;
  case: string;
  /** With the case, the variant and any further values applied, and no variants or cases of its own. */
  document: Document;
  scenario: Scenario;
}

/** Problems with the `values` given to `resolveCell` have paths that begin with this, then the dotted path. */
export const GIVEN = "(given)";

export function namesOf(document: Document, kind: "variants" | "cases"): string[] {
  const written = document[kind];
  return [...new Set([BASE, ...Object.keys(isMap(written) ? written : {})])];
}

/** Applies the case, then the variant, then `values`, and checks the outcome. Throws `ScenarioError`. */
export function resolveCell(
  document: Document,
  variant: string = BASE,
  inCase: string = BASE,
  values: Values = {},
): Cell {
  const problems: Problem[] = [];
  let overridden: Overridden = { document, sources: [] };
  for (const [kind, name] of [
    ["cases", inCase],
    ["variants", variant],
  ] as const) {
    const names = namesOf(document, kind);
    if (!names.includes(name))
      problems.push({ path: [], message: `Unknown ${kind.slice(0, -1)} "${name}".${suggest(name, names)}` });
    const written = isMap(document[kind]) ? document[kind][name] : undefined;
    if (!isMap(written)) continue;
    if (name === BASE && Object.keys(written).length > 0) {
      problems.push({
        path: [kind, name],
        message: `"${BASE}" is the scenario as written. Choose another name.`,
        atKey: true,
      });
    }
    const before = overridden.sources.length;
    overridden = applyValues(overridden, written, [kind, name], problems);
    for (const { path, from } of overridden.sources.slice(before)) {
      if (!SHARED_KEYS.includes(String(path[0]))) continue;
      problems.push({
        path: from,
        message: `All variants and cases share one \`${path[0]}\`, so that their runs pair up.`,
        atKey: true,
      });
    }
  }
  overridden = applyValues(overridden, values, [GIVEN], problems);
  const changed = withoutRemovedWindows(document, overridden.document);
  try {
    const scenario = parseScenario(changed);
    const { variants: _variants, cases: _cases, ...own } = changed;
    if (problems.length === 0) return { variant, case: inCase, document: own, scenario };
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    problems.push(...error.problems.map((problem) => traceProblem(problem, overridden) ?? problem));
  }
  throw new ScenarioError(problems);
}

const SHARED_KEYS = ["seed", "runs", "variants", "cases"];

/** A case that takes an event away takes with it the objectives that only hold `during` it. */
function withoutRemovedWindows(written: Document, changed: Document): Document {
  const eventNames = ({ events }: Document): unknown[] =>
    Array.isArray(events) ? events.map((event) => event?.name) : [];
  const removed = eventNames(written).filter((name) => name !== undefined && !eventNames(changed).includes(name));
  if (removed.length === 0 || !Array.isArray(changed.slo)) return changed;
  return {
    ...changed,
    slo: changed.slo.filter((rule) => !removed.some((name) => String(rule).trim().endsWith(` during ${name}`))),
  };
}

/** Every variant in every case, case by case, `base` first. Throws `ScenarioError` with the problems of them all. */
export function resolveCells(document: Document): Cell[] {
  const cells: Cell[] = [];
  const problems: Problem[] = [];
  const places = new Set<string>();
  const [variants, cases] = [namesOf(document, "variants"), namesOf(document, "cases")];
  if (variants.length * cases.length > CELLS_MAX) {
    throw new ScenarioError([
      { path: ["variants"], message: `Variants times cases may be at most ${CELLS_MAX}. Use \`sweep\` for a grid.` },
    ]);
  }
  for (const inCase of cases) {
    for (const variant of variants) {
      try {
        cells.push(resolveCell(document, variant, inCase));
      } catch (error) {
        if (!(error instanceof ScenarioError)) throw error;
        // One mistake shows in many cells, perhaps with other figures: the first cell that has it speaks for all.
        const fresh = error.problems.filter(({ path }) => !places.has(path.join("\n")));
        for (const { path } of fresh) places.add(path.join("\n"));
        problems.push(...fresh.map((problem) => withContext(problem, variant, inCase)));
      }
    }
  }
  if (problems.length > 0) throw new ScenarioError(problems);
  return cells;
}

export const CELLS_MAX = 1000;

/** Says which variant or case brings a problem about, where its place does not. */
function withContext(problem: Problem, variant: string, inCase: string): Problem {
  const context = [
    variant !== BASE && problem.path[0] !== "variants" ? `variant "${variant}"` : "",
    inCase !== BASE && problem.path[0] !== "cases" ? `case "${inCase}"` : "",
  ].filter(Boolean);
  return context.length === 0 ? problem : { ...problem, message: `In ${context.join(", ")}: ${problem.message}` };
}
