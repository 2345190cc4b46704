import { shellWord } from "../analysis/report/shell.js";
import type { Result } from "../analysis/summary.js";
import type { LoadedScenario } from "../input/scenario-file.js";
import { filesOf } from "../library/results.js";
import { namesFor, type Outcome } from "../library/run.js";
import type { RunOptions } from "../library/session.js";
import { BASE } from "../sim/scenario/cells.js";
import type { RunFlags } from "./flags.js";
import { perform } from "./perform.js";

/** What `run` and `compare` share. */
export function performComparison(
  sources: string[],
  flags: RunFlags,
  work: (scenarios: LoadedScenario[], options: RunOptions) => Promise<Outcome>,
): Promise<Outcome> {
  /** The command that runs the result's cell alone, or with `seed` one run of it. */
  function replayOf({ summary, origins }: Outcome, result: Result, seed?: number): string[] {
    const { scenario, variant } = origins[summary.results.indexOf(result)];
    const [ownSeed, runs] = seed === undefined ? [flags.seed, flags.runs] : [seed, 1];
    const given = (flag: string, value?: string | number): string[] =>
      value === undefined ? [] : [flag, String(value)];
    return [
      ...["brownout", "run", sources[scenario]],
      ...given("--variant", variant === BASE ? undefined : variant),
      ...given("--case", result.case === BASE ? undefined : result.case),
      ...(flags.set ?? []).flatMap((assignment) => ["--set", assignment]),
      ...given("--policies", flags.policies),
      ...given("--seed", ownSeed),
      ...given("--runs", runs),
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
    files: filesOf,
  });
}
