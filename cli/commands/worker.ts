import type { Command } from "commander";
import { addExamples, type RunFlags, wholeNumber } from "../flags.js";

const GRACE_MS = 3000;

export function register(program: Command): void {
  const command = program
    .command("worker")
    .summary("do the runs of commands on other machines")
    .description(
      "Takes runs from a Redis server until it is stopped. Any command that is given the same --redis has its runs " +
        "done by the workers, and gives the same result. Needs the packages bullmq and ioredis.",
    )
    .requiredOption("--redis <url>", "the server; its password may be given in BROWNOUT_REDIS_PASSWORD")
    .option("--jobs <n>", "runs to do at once; by default one for each core", wholeNumber)
    .option("--policies <module>", "also serve commands that are given this same module")
    .option("-q, --quiet", "print nothing but errors")
    .action(async ({ redis, jobs, policies, quiet }: RunFlags & { redis: string }) => {
      const [{ worker }, { interruptible }, { note }] = await Promise.all([
        import("../../library/worker.js"),
        import("../interrupt.js"),
        import("../print.js"),
      ]);
      const onLog = quiet ? undefined : note;
      await interruptible((signal) => worker({ redis, jobs, policies, onLog, signal }), GRACE_MS);
    });
  addExamples(command, [
    ["brownout worker --redis redis://queue.internal:6379", "On each machine that is to do runs"],
    ["brownout sweep my.yaml --vary load=1..3:0.1 --redis redis://queue.internal:6379", "Then, on your own"],
  ]);
}
