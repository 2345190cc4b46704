import { type Command, InvalidArgumentError } from "commander";
import { addCellFlags, addExamples, addRunFlags, type RunFlags, SCENARIO_HELP, wholeNumber } from "../flags.js";

interface PlanFlags extends RunFlags {
  variant?: string;
  case?: string;
  retryFactor?: number;
  loseZones?: number;
}

function factor(text: string): number {
  if (/^\d+(\.\d+)?[x×]?$/.test(text)) return Number.parseFloat(text);
  throw new InvalidArgumentError("Expected the attempts for each request, such as 1.4.");
}

export function register(program: Command): void {
  const command = program
    .command("plan")
    .summary("work out the instances needed for the peak with a zone lost")
    .description(
      "Shows the capacity worksheet for each service beside the fewest instances that meet the objectives in " +
        "simulation, with zones lost at the peak. Also connections against their limit, and each queue's backlog.",
    )
    .argument("<scenario>", SCENARIO_HELP)
    .option("--retry-factor <x>", "attempts for each request, such as 1.4; by default measured under the fault", factor)
    .option("--lose-zones <n>", "zones lost at the peak; by default 1 if there are several", wholeNumber)
    .action(async (source: string, flags: PlanFlags) => {
      const [{ plan, planFiles }, { planAnswer, planText }, { perform }] = await Promise.all([
        import("../../library/plan.js"),
        import("../../analysis/plan/report/terminal.js"),
        import("../perform.js"),
      ]);
      const { variant, retryFactor, loseZones } = flags;
      await perform([source], flags, {
        name: ([{ document }]) => `${document.name}-plan`,
        work: ([scenario], options) =>
          plan(scenario, { ...options, variant, case: flags.case, retryFactor, loseZones }),
        json: ({ summary }) => summary,
        answer: ({ summary }) => planAnswer(summary),
        text: ({ summary }) => planText(summary),
        files: planFiles,
      });
    });
  addExamples(addRunFlags(addCellFlags(command)), [
    ["brownout plan campaign-peak", "How many instances for the peak, with one zone lost?"],
    ["brownout plan campaign-peak --retry-factor 1.4", "The worksheet with a retry factor of your own"],
    ["brownout plan pool-exhaustion --lose-zones 0", "With every zone up; does scaling out drown the database?"],
  ]);
}
