import { homedir } from "node:os";
import { join } from "node:path";
import { isRange } from "../analysis/range.js";
import { sweepText } from "../analysis/report/exploration/sweep-text.js";
import { sweep } from "../library/sweep.js";
import { UserError } from "../sim/kernel/errors.js";
import { type ExploreFlags, runCommandOf, splitVary } from "./explore-flags.js";
import { readFlagValue } from "./overrides.js";
import { perform } from "./perform.js";

export interface SweepFlags extends ExploreFlags {
  minimize?: string;
  maximize?: string;
}

/** Values are the entries of a YAML list, so a comma inside braces or quotes does not part them. */
function valuesOf(path: string, text: string): unknown[] {
  if (isRange(text) && !text.includes(",")) return [text];
  if (/\d,0\d\d(?!\d)/.test(text)) {
    throw new UserError(`--vary ${path}: A comma parts values, so write a thousand as 1000.`);
  }
  return readFlagValue(`[${text}]`, `--vary ${path}`) as unknown[];
}

export async function performSweep(source: string, flags: SweepFlags): Promise<void> {
  const vary = new Map<string, unknown[]>();
  for (const [path, text] of (flags.vary ?? []).map((assignment) => splitVary(assignment, "load=1,2,3"))) {
    if (vary.has(path))
      throw new UserError(`--vary ${path}: This path is given twice. List all its values in one flag.`);
    vary.set(path, valuesOf(path, text));
  }
  const { minimize, maximize, variant, case: inCase } = flags;
  const journal = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "brownout", "sweeps");
  const own = { vary: Object.fromEntries(vary), minimize, maximize, variant, case: inCase, journal };
  const outcome = await perform([source], flags, {
    work: ([loaded], options) => sweep(loaded, { ...options, ...own }),
    json: ({ summary }) => summary,
    answer: ({ summary }) => summary.verdict,
    text: ({ summary }) => sweepText(summary, (words) => runCommandOf(source, flags, words)),
    files: async (result, command) => (await import("../library/exploration-files.js")).sweepFilesOf(result, command),
  });
  outcome.discardJournal();
}
