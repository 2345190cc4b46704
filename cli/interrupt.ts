import { EXIT } from "./exit.js";
import { note } from "./print.js";

/** The reason that an interrupted signal gives. */
export class Interrupted extends Error {}

let watching: AbortController | undefined;

export function exitInterrupted(): never {
  note(`${process.stderr.isTTY ? "\n" : ""}Interrupted.`);
  process.exit(EXIT.interrupt.code);
}

/** Ctrl-C ends the command at once, unless work is under way that wants to clear up first. A second one always does. */
export function handleInterrupts(): void {
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => {
      if (watching && !watching.signal.aborted) watching.abort(new Interrupted());
      else exitInterrupted();
    });
  }
}

/** Runs `work` with a signal that the first Ctrl-C aborts. It has `graceMs` to end. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>, graceMs: number = 2000): Promise<T> {
  watching = new AbortController();
  const { signal } = watching;
  signal.addEventListener("abort", () => setTimeout(exitInterrupted, graceMs).unref());
  try {
    const result = await work(signal);
    signal.throwIfAborted();
    return result;
  } finally {
    watching = undefined;
  }
}
