import type { Path } from "../../sim/scenario/problems.js";
import { readLocated } from "../scenario-text.js";
import { InputError, type Position } from "../source.js";
import { refuse, TEMPLATE } from "./log.js";
import type { Source } from "./text.js";

export interface YamlDocument {
  value: unknown;
  positionOf(path: Path): Position;
}

/** A manifest can be larger than a scenario, but the YAML library needs about a second for each megabyte. */
const DOCUMENT_CHARS_MAX = 4 * 2 ** 20;

/** The documents of a YAML or JSON file that are not empty. */
export function documentsOf({ text, file }: Source): YamlDocument[] {
  let linesBefore = 0;
  // YAML reserves this marker at the start of a line, even inside a text.
  return text.split(/^(?=---(?:\s|$))/m).flatMap((part) => {
    const offset = linesBefore;
    linesBefore += part.split("\n").length - 1;
    const shifted = (position: Position): Position => ({ ...position, line: position.line + offset });
    if (!/^(?!---\s*$)[ \t]*[^\s#%]/m.test(part)) return [];
    if (part.length > DOCUMENT_CHARS_MAX)
      refuse({ file, line: offset + 1, column: 1 }, "A YAML document may be at most 4 MiB.");
    try {
      const { value, positionOf } = readLocated(part, file);
      return value === null ? [] : { value, positionOf: (path: Path) => shifted(positionOf(path, true)) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const template = part.split("\n").findIndex((line) => /^[^#"']*(?:\{\{|\{%)/.test(line));
      if (template >= 0)
        refuse({ file, line: offset + template + 1, column: 1 }, `${TEMPLATE}, as of \`helm template\`.`);
      throw new InputError(error.diagnostics.map((it) => ({ ...shifted(it), message: withoutQuotes(it.message) })));
    }
  });
}

/** The reader's messages that repeat nothing of the file. */
const IMPERSONAL =
  /^(?:This is nested|This file is indented|Check the indentation|Expected "key|Aliases stand|This text is not|This line is a|A comment begins|Curly quotes)/;

/** A manifest may hold secrets, which a scenario does not, so a message may not quote it. */
function withoutQuotes(message: string): string {
  if (IMPERSONAL.test(message)) return message;
  if (message.includes("is given twice")) return "This key is given twice.";
  if (message.startsWith("The alias")) return 'This alias has no anchor. A value that begins with "*" needs quotes.';
  return "This is not valid YAML or JSON. Check the indentation, quotes and brackets here.";
}
