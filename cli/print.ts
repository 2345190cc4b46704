import { stripVTControlCharacters } from "node:util";
import { jsonChunks } from "../analysis/report/json.js";
import { EXIT } from "./exit.js";

function write(stream: NodeJS.WriteStream, text: string): void {
  const shown = stream.isTTY && stream.hasColors() ? text : stripVTControlCharacters(text);
  stream.write(shown.endsWith("\n") ? shown : `${shown}\n`);
}

/** Results go to stdout. */
export function print(text: string): void {
  write(process.stdout, text);
}

export function printJson(value: unknown): void {
  for (const chunk of jsonChunks(value)) process.stdout.write(chunk);
}

/** Everything else goes to stderr. Messages quote users' files, which must not get to steer the terminal. */
export function note(text: string): void {
  write(process.stderr, text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd"));
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}

/** When a reader such as `head` has had enough, the output folder and the exit code are still due. */
export function surviveClosedPipes(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    note(`Cannot write to standard output: ${error.message}`);
    process.once("exit", () => process.exit(EXIT.input.code));
  });
}
