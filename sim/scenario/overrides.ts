import { type Document, isMap, locate, startsWith, type Values, valueAt, withValueAt } from "./paths.js";
import { type Path, type Problem, suggest } from "./problems.js";
import { checkKeysOn } from "./schema/walk.js";
import { ValueError } from "./units.js";

/** A document with values applied, and where each of them came from. */
export interface Overridden {
  document: Document;
  sources: { path: Path; from: Path }[];
}

/** Maps of users' own names: a path may add a whole entry to one, but a longer path through a missing name is a slip. */
const NAMED = ["clients", "services", "queues", "endpoints", "pools"];

function checkNamesOn(document: Document, path: Path, dotted: string, removes: boolean): void {
  for (let depth = 1; depth < path.length; depth++) {
    const isNameMap = NAMED.includes(String(path[depth - 1])) && (depth === 1 || depth === 3);
    if (!isNameMap || (depth === path.length - 1 && !removes)) continue;
    const siblings = valueAt(document, path.slice(0, depth));
    const names = isMap(siblings) ? Object.keys(siblings) : [];
    const name = String(path[depth]);
    if (!names.includes(name))
      throw new ValueError(
        `Unknown path "${dotted}": "${name}" is not among the ${path[depth - 1]}.${suggest(name, names)}`,
      );
  }
}

/** Applies `values`, which stand at `from` in the file, to the part of the document at `under`. */
export function applyValues(
  start: Overridden,
  values: Values,
  from: Path,
  problems: Problem[],
  under: Path = [],
): Overridden {
  let { document } = start;
  const sources = [...start.sources];
  for (const [dotted, value] of Object.entries(values)) {
    try {
      const path = [...under, ...locate(valueAt(document, under), dotted)];
      checkNamesOn(document, path, dotted, value === null);
      if (value === null && valueAt(document, path) === undefined) checkKeysOn(path, dotted);
      document = withValueAt(document, path, value);
      sources.push({ path, from: [...from, dotted] });
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      problems.push({ path: [...from, dotted], message: error.message, atKey: true });
    }
  }
  return { document, sources };
}

/** Moves a problem from where a value ended up to where the user wrote it. Null if no override is behind it. */
export function traceProblem(problem: Problem, { sources }: Overridden): Problem | null {
  const within = sources.findLast(({ path }) => startsWith(problem.path, path));
  if (within) return { ...problem, path: [...within.from, ...problem.path.slice(within.path.length)] };
  // An unknown key in the middle of a dotted path, or a section that the path called into being.
  const parent = problem.atKey ? problem.path : problem.path.slice(0, -1);
  const through = sources.findLast(({ path }) => parent.length > (problem.atKey ? 0 : 2) && startsWith(path, parent));
  return through ? { ...problem, path: through.from, atKey: true } : null;
}
