import { callerChain } from "../caller.js";
import { linkTo } from "../link.js";
import { endingIn } from "../stage.js";
import { keyCountAt } from "../stages/cache-keys.js";
import { Group } from "./group.js";
import type { Process } from "./process.js";
import type { Program } from "./program.js";

/** Gives a process its own chain, and so its own breakers, budgets and caches, for each call and group. */
export function buildChains(process: Process, program: Program): void {
  const { scope, executor, pools, instance } = process;
  for (const { step, meter, branches } of program.delegates) {
    const pool = step.pool === undefined ? null : (pools.get(step.pool) ?? null);
    const keyCount = (): number => keyCountAt(scope.run.scenario, instance.service.calls);
    const bottom = step.call === undefined ? endingIn(new Group(process, branches)) : linkTo(scope, step.call);
    executor.chains.push(callerChain({ scope, policy: step, meter, pool, keyCount }, executor, bottom));
  }
}
