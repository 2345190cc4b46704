/** For our own mistakes only: bad input gets a message that names its place. */
export function assert(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`Internal error: ${message}`);
}

/** Something that the user can mend. The command prints the message with no stack trace and exits with 104. */
export class UserError extends Error {
  override name = "UserError";
}

/** A run outgrew one of the scenario's `limits`. The message names the component and how to raise the limit. */
export class LimitError extends UserError {
  override name = "LimitError";
}
