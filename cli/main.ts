#!/usr/bin/env node
import { CommanderError } from "commander";
import { UserError } from "../sim/kernel/errors.js";
import { EXIT } from "./exit.js";
import { holdYoungHeap } from "./heap.js";
import { exitInterrupted, handleInterrupts, Interrupted } from "./interrupt.js";
import { note, surviveClosedPipes } from "./print.js";
import { createProgram } from "./program.js";

/** One slip in a generated file can repeat thousands of times. */
const ERROR_LINES_MAX = 100;
/** npm only warns of a Node that is older than `engines` asks for. */
const NODE_MIN = 26;

function exitCodeAfter(error: unknown): number {
  if (error instanceof Interrupted) exitInterrupted();
  // Commander has printed its message, or the help or the version that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok.code : EXIT.input.code;
  if (error instanceof UserError) {
    const lines = error.message.split("\n");
    const rest = lines.splice(ERROR_LINES_MAX);
    note([...lines, ...(rest.length > 0 ? [`... and ${rest.length} more.`] : [])].join("\n"));
    return EXIT.input.code;
  }
  // A shell that was inside an output folder is left there when the next result takes its place.
  if ((error as NodeJS.ErrnoException)?.syscall === "uv_cwd") {
    note("The working folder has been removed or replaced. Change into it again.");
    return EXIT.input.code;
  }
  note(`This is a bug in Brownout. Please report it with the scenario.\n${(error as Error)?.stack ?? error}`);
  return EXIT.bug.code;
}

holdYoungHeap();
surviveClosedPipes();
handleInterrupts();
try {
  if (Number.parseInt(process.versions.node, 10) < NODE_MIN)
    throw new UserError(`Brownout needs Node ${NODE_MIN} or later, and this is Node ${process.versions.node}.`);
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeAfter(error);
}
