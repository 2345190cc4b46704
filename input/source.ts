import { UserError } from "../sim/kernel/errors.js";

/** A place in a user's file. Lines and columns count from 1; line 0 is for what has no lines, such as a flag. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends Position {
  message: string;
}

export function formatDiagnostic({ file, line, column, message }: Diagnostic): string {
  return line === 0 ? `${file}: ${message}` : `${file}:${line}:${column}: ${message}`;
}

/** Everything that is wrong with the files that were read. */
export class InputError extends UserError {
  override name = "InputError";
  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
  }
}
