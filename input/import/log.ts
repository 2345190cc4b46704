import { type Diagnostic, formatDiagnostic, InputError, type Position } from "../source.js";

const ERRORS_MAX = 50;

export function placeText({ file, line }: Position): string {
  return `${file}:${line}`;
}

export function startOf(file: string): Position {
  return { file, line: 1, column: 1 };
}

export function refuse(at: Position, message: string): never {
  throw new InputError([{ ...at, message }]);
}

/**
 * What an import has to say of its files. Any value in them may be a secret, and a slip of punctuation can put one
 * anywhere, so messages name settings and never repeat what is written after them.
 */
export class Log {
  private readonly omissions = new Map<string, Diagnostic>();
  private readonly errors = new Map<string, Diagnostic>();

  /** Something that affects behaviour and that the scenario does not have. */
  leaveOut(at: Position, message: string): void {
    this.omissions.set(formatDiagnostic({ ...at, message }), { ...at, message });
  }

  error(at: Position, message: string): undefined {
    this.errors.set(formatDiagnostic({ ...at, message }), { ...at, message });
    if (this.errors.size >= ERRORS_MAX) this.throwErrors();
  }

  throwErrors(): void {
    if (this.errors.size > 0) throw new InputError(inOrder(this.errors));
  }

  leftOut(): Diagnostic[] {
    return inOrder(this.omissions);
  }
}

function inOrder(diagnostics: Map<string, Diagnostic>): Diagnostic[] {
  return [...diagnostics.values()].sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
}

export const TEMPLATE = "This is an unrendered template. Render it first, and import the result";
