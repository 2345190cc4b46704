import { Composer, type CST, isScalar, Lexer, LineCounter, type ParsedNode, Parser, type YAMLError } from "yaml";
import { InputError, type Position } from "./source.js";

export const NESTING_MAX = 100;
export const TOO_DEEP = `This is nested more than ${NESTING_MAX} levels deep, which is the limit.`;

/** The one YAML document of a file, and the way from an offset in it to the place that an editor shows. */
export interface Syntax {
  root: ParsedNode | null;
  positionAt(offset: number): Position;
}

const ADVICE: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "This file is indented with both tabs and spaces, so its nesting is unclear. Use spaces.",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation here and on the next line. A value that holds ": " needs quotes.',
  MULTILINE_IMPLICIT_KEY: 'Expected "key: value". Check for a missing colon, or a missing space after it.',
};

/** Mends what word processors, chat tools and web pages do to pasted text. */
function withPlainSpaces(text: string): string {
  return text
    .replace(/[\ufeff\u200b]/g, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[\u00a0\u2000-\u200a\u202f]/g, " ");
}

/**
 * YAML forbids indenting with tabs, since it cannot know their width. In a file where no line begins with a space the
 * width does not matter, so they are expanded. Spaces after tabs line up with a list's dash, and are less than a tab.
 */
function tabWidthOf(text: string): number {
  if (/^ +[^\s#]/m.test(text)) return 1;
  return /^\t+ +[^\s#]/m.test(text) ? 8 : 2;
}

/** Watches the depth while parsing, so that a megabyte of brackets is refused after its first hundred. */
function* tokensOf(text: string, lines: LineCounter, onTooDeep: (offset: number) => never): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > NESTING_MAX + 2) onTooDeep(parser.offset - 1);
  }
  yield* parser.end();
}

/** Reads YAML, and so also JSON. Throws `InputError`. */
export function parseSyntax(saved: string, file: string): Syntax {
  const typed = withPlainSpaces(saved);
  const tabWidth = tabWidthOf(typed);
  const text = tabWidth === 1 ? typed : typed.replace(/^\t+/gm, (tabs) => " ".repeat(tabs.length * tabWidth));
  const lines = new LineCounter();
  let typedLines: string[] | undefined;

  function positionAt(offset: number): Position {
    const { line, col } = lines.linePos(offset);
    typedLines ??= typed.split("\n");
    const tabs = /^\t*/.exec(typedLines[line - 1] ?? "")?.[0].length ?? 0;
    return { file, line, column: Math.max(1, col - tabs * (tabWidth - 1)) };
  }

  function refuse(offset: number, message: string): never {
    throw new InputError([{ ...positionAt(offset), message }]);
  }

  const composer = new Composer({ schema: "core", uniqueKeys: false, merge: false, resolveKnownTags: false });
  let root: ParsedNode | null = null;
  for (const document of composer.compose(tokensOf(text, lines, (offset) => refuse(offset, TOO_DEEP)))) {
    const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
    // What a parser says after its first error mostly follows from it.
    if (error) refuse(error.pos[0], explain(error, text));
    const { contents } = document;
    if (contents === null || (isScalar(contents) && contents.value === null)) continue;
    if (root) refuse(document.range[0], "A second document starts here, and a scenario file holds one.");
    root = contents;
  }
  return { root, positionAt };
}

function explain({ code, message, pos: [offset] }: YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0];
  if (/[“”]/.test(line)) return 'Curly quotes do not quote anything in YAML. Use straight ones: "...".';
  if (line.startsWith("```")) return "This line is a Markdown fence. Remove it, and the one that closes it.";
  if (/^\s*\/[/*]/.test(line)) return 'A comment begins with "#" here, in JSON too.';
  return ADVICE[code] ?? `This is not valid YAML or JSON: ${message.replace(/\.$/, "")}.`;
}
