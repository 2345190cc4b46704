import type { Records } from "../../kernel/records.js";
import type { Executor } from "./executor.js";
import type { Process } from "./process.js";
import { NOT_RUNNING, type Task } from "./task.js";

/** The tasks that each executor runs, and some that it has finished with. */
type Index = Map<Executor, Set<Task>>;

/** The index is dropped after this many starts for each record, by when building it again costs little for each. */
const STARTS_PER_RECORD = 4;

/**
 * Finds the tasks that a process is running, which only a kill or its first change of speed asks. A list for each process
 * would cost every request a twentieth of its time. So the first question sorts all the run's records by process, and
 * that index is kept up only for a while, in case more follow.
 */
export class Running {
  private turns = NOT_RUNNING;
  private index: Index | null = null;
  private lastIndexedTurn = 0;

  constructor(private readonly tasks: Records<Task>) {}

  noteStart(task: Task): void {
    task.turn = ++this.turns;
    if (this.index === null) return;
    if (task.turn > this.lastIndexedTurn) this.index = null;
    else enter(this.index, task);
  }

  /** The oldest first. One that ends meanwhile is left out. */
  *in(executor: Executor): Generator<Task> {
    const isRunning = (task: Task): boolean => task.turn !== NOT_RUNNING && task.process?.executor === executor;
    const tasks = [...(this.indexed().get(executor) ?? [])].filter(isRunning).sort((a, b) => a.turn - b.turn);
    for (const task of tasks) if (isRunning(task)) yield task;
  }

  private indexed(): Index {
    if (this.index !== null) return this.index;
    const { all } = this.tasks;
    this.index = new Map();
    this.lastIndexedTurn = this.turns + STARTS_PER_RECORD * all.length;
    for (const task of all) if (task.turn !== NOT_RUNNING) enter(this.index, task);
    return this.index;
  }
}

function enter(index: Index, task: Task): void {
  const { executor } = task.process as Process;
  index.getOrInsertComputed(executor, () => new Set()).add(task);
}
