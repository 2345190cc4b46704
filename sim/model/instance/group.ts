import { OK, PLAIN } from "../../metrics/outcomes.js";
import type { Call } from "../call.js";
import { NO_AGE, setSuccess } from "../calls.js";
import { Stage } from "../stage.js";
import type { Process } from "./process.js";
import type { Ops } from "./program.js";
import type { Task, TaskOwner } from "./task.js";

/**
 * The end of a group's chain: runs each branch as a task of its own in the same process. `steps` is one branch, and
 * `parallel` is several, of which the first to fail cancels the rest.
 */
export class Group extends Stage implements TaskOwner {
  constructor(
    private readonly process: Process,
    private readonly branches: Ops[],
  ) {
    super(process.scope.run);
  }

  take(call: Call): void {
    setSuccess(call, PLAIN, NO_AGE);
    if (this.branches.length === 0) this.answerSoon(call);
    for (const ops of this.branches) {
      const branch = this.run.calls.fork(call, call.id);
      this.process.executor.start(this.process.newTask(branch, branch), ops, this);
    }
  }

  onTaskEnd(task: Task): void {
    const branch = task.caller as Call;
    const call = branch.parent as Call;
    if (task.cause === OK) {
      call.degraded = Math.max(call.degraded, task.degraded);
      call.ageMs = Math.max(call.ageMs, task.ageMs);
    } else {
      setSuccess(call, PLAIN, NO_AGE);
      call.cause = task.cause;
      call.rootCause = task.rootCause;
      call.status = task.status;
    }
    this.drop(branch);
    if (call.cause !== OK) this.abandon(call);
    if (call.child === null) this.answer(call);
  }

  answer(call: Call): void {
    this.above.answer(call);
  }

  protected abandon(call: Call): void {
    for (let branch = call.child; branch !== null; branch = call.child) {
      if (branch.task !== null) this.process.executor.cancel(branch.task);
      this.drop(branch);
    }
  }

  /** A kill may have taken the branch's task already. */
  private drop(branch: Call): void {
    if (branch.task !== null) this.process.freeTask(branch.task);
    this.run.calls.drop(branch);
  }
}
