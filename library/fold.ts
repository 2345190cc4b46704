import { isDeepStrictEqual } from "node:util";
import { BASE, namesOf } from "../sim/scenario/cells.js";
import { applyValues } from "../sim/scenario/overrides.js";
import { type Document, isMap, locate, startsWith, type Values, valueAt, withValueAt } from "../sim/scenario/paths.js";
import type { Path, Problem } from "../sim/scenario/problems.js";
import { ValueError } from "../sim/scenario/units.js";

/** A document with one more value in it. */
export interface Folded {
  document: Document;
  /** Everywhere that the value was put. */
  paths: Path[];
  /** Why it could not be put anywhere. */
  refusal?: string;
  warning?: string;
}

/** What belongs to the whole comparison, and so cannot differ between its cells. */
const WHOLE = /^(seed|runs|variants|cases)(\.|$)/;

function applied(document: Document, values: unknown): { document: Document; path?: Path; refusal?: string } {
  const problems: Problem[] = [];
  const after = applyValues({ document, sources: [] }, isMap(values) ? values : {}, [], problems);
  return { document: after.document, path: after.sources[0]?.path, refusal: problems[0]?.message };
}

function pathIn(document: Document, dotted: string): Path | undefined {
  try {
    return locate(document, dotted);
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

/**
 * Puts `value` at `dotted` as if after every case and variant, by changing the scenario and each entry that would undo
 * it. The outcome is an ordinary document, which gives the same cells wherever it is read. Where a case or a variant
 * has removed what the path leads through, it stays removed.
 */
export function foldValue(written: Document, dotted: string, value: unknown): Folded {
  if (WHOLE.test(dotted)) return foldIntoWhole(written, dotted, value);
  const base = applied(written, { [dotted]: value });
  const folded: Folded = { document: base.document, paths: base.path ? [base.path] : [] };
  const cases = namesOf(written, "cases").map((name) => applied(written, valueAt(written, ["cases", name])).document);
  for (const name of namesOf(written, "cases")) foldIntoLayer(folded, ["cases", name], [written], dotted, value);
  for (const name of namesOf(written, "variants")) foldIntoLayer(folded, ["variants", name], cases, dotted, value);
  return folded.paths.length === 0 ? { ...folded, refusal: base.refusal } : reviewed(written, folded, dotted, value);
}

/** `starts` are the documents that this case or variant is applied to. */
function foldIntoLayer(folded: Folded, layer: Path, starts: Document[], dotted: string, value: unknown): void {
  const values = valueAt(folded.document, layer);
  let states = starts;
  for (const [key, entry] of Object.entries(isMap(values) ? values : {})) {
    const steps = states.map((state) => ({ before: state, ...applied(state, { [key]: entry }) }));
    states = steps.map((step) => step.document);
    const step = steps.find(({ path }) => path !== undefined);
    if (!step?.path) continue;
    const target = pathIn(step.before, dotted);
    const inner = applied(step.document, { [dotted]: value });
    if (target && startsWith(step.path, target) && !applied(step.before, { [dotted]: value }).refusal) {
      folded.document = withValueAt(folded.document, [...layer, key], null);
    } else if (entry !== null && inner.path && startsWith(inner.path, step.path)) {
      const changed = valueAt(inner.document, step.path) ?? null;
      folded.document = withValueAt(folded.document, [...layer, key], changed);
      folded.paths.push([...layer, key, ...inner.path.slice(step.path.length)]);
    }
  }
}

/** In `variants.NAME.a.b`, `a.b` is one of that variant's paths: as nested maps it would replace all of `a`. */
function foldIntoWhole(written: Document, dotted: string, value: unknown): Folded {
  const path = pathIn(written, dotted) ?? [];
  if (path.length > 3 && valueAt(written, path.slice(0, 3)) === undefined) {
    const [layer, key] = [path.slice(0, 2), path.slice(2).join(".")];
    const values = { ...(valueAt(written, layer) as Values), [key]: value };
    return { document: withValueAt(written, layer, values), paths: [[...layer, key]] };
  }
  const { document, path: changed, refusal } = applied(written, { [dotted]: value });
  return { document, paths: changed ? [changed] : [], refusal };
}

function cellOf(document: Document, variant: string, inCase: string): Document {
  const afterCase = applied(document, valueAt(document, ["cases", inCase])).document;
  const cell = applied(afterCase, valueAt(document, ["variants", variant])).document;
  return { ...cell, variants: undefined, cases: undefined };
}

/**
 * Checks each cell against the plain meaning. They can differ where a value moves the entries of a list that a case or
 * a variant reaches by index, and no single document can say what was meant.
 */
function reviewed(written: Document, folded: Folded, dotted: string, value: unknown): Folded {
  const [having, lacking] = [new Set<string>(), new Set<string>()];
  let section = "";
  for (const inCase of namesOf(written, "cases")) {
    for (const variant of namesOf(written, "variants")) {
      const [before, after] = [written, folded.document].map((document) => cellOf(document, variant, inCase));
      const meant = applied(before, { [dotted]: value });
      const parent = meant.path?.slice(0, -1);
      const hasParent = parent !== undefined && valueAt(before, parent) !== undefined;
      if (!hasParent && isDeepStrictEqual(after, before)) continue;
      if (!isDeepStrictEqual(after, meant.document)) {
        const refusal = `This clashes with what variant "${variant}" in case "${inCase}" changes. Edit the file instead.`;
        return { ...folded, refusal };
      }
      (hasParent ? having : lacking).add(variant);
      section = String(parent?.at(-1));
    }
  }
  const switched = [...lacking].filter((variant) => !having.has(variant));
  // An empty proxy is the same as none.
  if (having.size === 0 || switched.length === 0 || section === "proxy") return folded;
  return {
    ...folded,
    warning: `This also switches \`${section}\` on in variants that had none: ${switched.join(", ")}.`,
  };
}

/** One cell as a whole scenario. It keeps its variant and case as empty ones, so it runs with or without their names. */
export function narrowedTo(cell: { variant: string; case: string; document: Document }): Document {
  const only = (kind: string, name: string): Values => (name === BASE ? {} : { [kind]: { [name]: {} } });
  return { ...cell.document, ...only("variants", cell.variant), ...only("cases", cell.case) };
}
