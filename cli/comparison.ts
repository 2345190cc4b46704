import { shellWord } from "../analysis/report/shell.js";
import type { Result } from "../analysis/summary.js";
import type { LoadedScenario } from "../input/scenario-file.js";
import { filesOf, loadWriters } from "../library/results.js";
import { cellFlagsOf, namesFor, type Outcome } from "../library/run.js";
import type { RunOptions } from "../library/session.js";
import type { RunFlags } from "./flags.js";
import { perform } from "./perform.js";

/** What `run` and `compare` share. */
export function performComparison(
  sources: string[],
  flags: RunFlags,
  work: (scenarios: LoadedScenario[], options: RunOptions) => Promise<Outcome>,
): Promise<Outcome> {
  /** The command that runs the result's cell alone, or with `seed` one run of it. */
  function replayOf(outcome: Outcome, result: Result, seed?: number): string[] {
    const { scenario } = outcome.origins[outcome.summary.results.indexOf(result)];
    // Several files all ran with the first one's seed and runs.
    const shared = sources.length > 1 ? outcome.summary : flags;
    const sampling = (["seed", "runs"] as const).flatMap((key) =>
      shared[key] === undefined ? [] : [`--${key}`, String(shared[key])],
    );
    return [
      ...["brownout", "run", sources[scenario], ...cellFlagsOf(outcome, result, seed)],
      ...(seed === undefined ? sampling : []),
      ...(flags.set ?? []).flatMap((assignment) => ["--set", assignment]),
      ...outcome.flags,
    ].map(shellWord);
  }

  return perform(sources, flags, {
    name: (scenarios) => namesFor(scenarios).join("-vs-"),
    work,
    json: ({ summary }) => summary,
    answer: ({ summary }) => summary.verdict,
    async text(outcome) {
      const { comparisonText } = await import("../analysis/report/terminal/comparison.js");
      return comparisonText(outcome, (result, seed) => replayOf(outcome, result, seed));
    },
    preload: loadWriters,
    files: filesOf,
  });
}
