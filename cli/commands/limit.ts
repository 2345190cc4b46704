import type { Command } from "commander";
import { UserError } from "../../sim/kernel/errors.js";
import { addExploreFlags, type ExploreFlags, runCommandOf, splitVary } from "../explore-flags.js";
import { addExamples, collect, SCENARIO_HELP } from "../flags.js";

export function register(program: Command): void {
  const command = program
    .command("limit")
    .summary("find where the objectives stop holding")
    .description(
      "Finds, for each variant, the value at which its objectives stop holding in every run of every case. " +
        "Whether more is worse (load) or better (instances) is found by itself.",
    )
    .argument("<scenario>", SCENARIO_HELP)
    .option("--vary <path=lo..hi>", "the path and the range to search, with units; by default load=0.1..10", collect)
    .action(async (source: string, flags: ExploreFlags) => {
      const own = { ...searchOf(flags.vary ?? []), variant: flags.variant, case: flags.case };
      const [{ limit }, { limitText }, { perform }] = await Promise.all([
        import("../../library/limit.js"),
        import("../../analysis/report/exploration/limit-text.js"),
        import("../perform.js"),
      ]);
      await perform([source], flags, {
        work: ([loaded], options) => limit(loaded, { ...options, ...own }),
        json: ({ summary }) => summary,
        answer: ({ summary }) => summary.verdict,
        text: ({ summary }) => limitText(summary, (words) => runCommandOf(source, flags, words)),
        files: async (result, line) => (await import("../../library/exploration-files.js")).limitFilesOf(result, line),
      });
    });
  addExamples(addExploreFlags(command), [
    ["brownout limit resizer-zone-outage --vary load=0.5..2", "How much load can each policy take?"],
    ["brownout limit my.yaml --vary services.api.instances=1..40", "How few instances will do?"],
    ["brownout limit my.yaml --vary clients.web.rate=100/s..900/s", "A range keeps its unit"],
  ]);
}

/** A range alone is one of `load`. */
function searchOf(vary: string[]): { path?: string; range?: string } {
  if (vary.length > 1) throw new UserError("`limit` searches along one path. Use `sweep` for several.");
  if (vary.length === 0 || vary[0] === "load") return {};
  if (/^[\d.][^=]*$/.test(vary[0])) return { range: vary[0] };
  const [path, range] = splitVary(vary[0], "load=0.5..3");
  return { path, range };
}
