import type { Position } from "../../source.js";
import { refuse, TEMPLATE } from "../log.js";

export interface Directive {
  name: string;
  args: string[];
  at: Position;
  /** The line of its `;` or `{`. */
  lastLine: number;
  block?: Directive[];
}

export const NESTING_MAX = 100;
export const TOO_DEEP = `Blocks and includes are nested more than ${NESTING_MAX} deep.`;
const NGINX_TEMPLATE = `${TEMPLATE} or the output of \`nginx -T\`.`;

/** NGINX reads through a buffer of this size, and a word or a comment has to fit. */
const WORD_BYTES_MAX = 4095;
const ESCAPES: Record<string, string> = { t: "\t", r: "\r", n: "\n" };

const isSpace = (char: string): boolean => char === " " || char === "\n" || char === "\t" || char === "\r";

/** One file's directives, split by NGINX's own rules. Includes are not followed. */
export function parseNginx(text: string, file: string): Directive[] {
  return new Parser(text, file).block(0);
}

class Parser {
  private offset = 0;
  private line = 1;
  private lineStart = 0;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  block(depth: number, opened?: Position): Directive[] {
    const directives: Directive[] = [];
    for (let char = this.peek(); char !== undefined; char = this.peek()) {
      if (char !== "}") {
        directives.push(this.directive(depth));
        continue;
      }
      if (!opened) refuse(this.here(), 'Unexpected "}": no block is open.');
      this.offset++;
      return directives;
    }
    if (opened) refuse(this.here(), `Unexpected end of file: the block on line ${opened.line} has no "}".`);
    return directives;
  }

  private directive(depth: number): Directive {
    const at = this.here();
    const words: string[] = [];
    let char = this.peek();
    for (; char !== ";" && char !== "{"; char = this.peek()) {
      if (char === undefined || char === "}") {
        const found = char ? '"}"' : "end of file";
        refuse(this.here(), `Unexpected ${found}: the directive on line ${at.line} has no ";".`);
      }
      words.push(char === '"' || char === "'" ? this.quotedWord(char) : this.bareWord());
    }
    if (/^\{(\{|%[-+\s])/.test(this.text.slice(this.offset, this.offset + 3))) refuse(this.here(), NGINX_TEMPLATE);
    if (/^\{\d+(,\d*)?\}/.test(this.text.slice(this.offset, this.offset + 12))) {
      refuse(this.here(), 'NGINX takes this "{" for the start of a block. Put the pattern in quotes.');
    }
    if (words.length === 0) refuse(at, `Unexpected "${char}": there is no directive before it.`);
    this.offset++;
    const directive: Directive = { name: words[0], args: words.slice(1), at, lastLine: this.line };
    if (char === ";") return directive;
    if (depth >= NESTING_MAX) refuse(at, TOO_DEEP);
    directive.block = directive.name.endsWith("_by_lua_block") ? this.skipLua(at) : this.block(depth + 1, at);
    return directive;
  }

  /** The next character that is neither white space nor in a comment. */
  private peek(): string | undefined {
    for (;;) {
      const char = this.text[this.offset];
      if (char === "#") this.take(this.endOf("\n", this.offset), "comment");
      else if (isSpace(char)) this.moveTo(this.offset + 1);
      else return char;
    }
  }

  private bareWord(): string {
    const { text } = this;
    let end = this.offset;
    for (let afterDollar = false; end < text.length; end++) {
      const char = text[end];
      if (char === "{" && afterDollar) continue;
      if (isSpace(char) || char === ";" || char === "{") break;
      if (char === "<" && text[end + 1] === "%") refuse(this.here(), NGINX_TEMPLATE);
      afterDollar = char === "$";
      if (char === "\\") end++;
    }
    return unescaped(this.take(Math.min(end, text.length), "word"));
  }

  private quotedWord(quote: string): string {
    const at = this.here();
    const end = this.closingQuote(quote, this.offset + 1);
    if (end >= this.text.length) refuse(at, "Unexpected end of file: this quote is never closed.");
    this.offset++;
    const word = this.take(end, "quoted text");
    const next = this.text[++this.offset];
    if (next !== undefined && !isSpace(next) && !";{)".includes(next)) {
      refuse(this.here(), `Unexpected text straight after the quote that opens on line ${at.line}.`);
    }
    return unescaped(word);
  }

  private closingQuote(quote: string, from: number): number {
    let end = from;
    while (end < this.text.length && this.text[end] !== quote) end += this.text[end] === "\\" ? 2 : 1;
    return end;
  }

  /** Lua has strings and comments of its own, in which a brace does not count. */
  private skipLua(opened: Position): Directive[] {
    const marks = /(?:--)?\[(=*)\[|--|["'{}]/g;
    marks.lastIndex = this.offset;
    let depth = 1;
    for (let mark = marks.exec(this.text); mark; mark = marks.exec(this.text)) {
      const [found, level] = mark;
      if (level !== undefined) marks.lastIndex = this.endOf(`]${level}]`, marks.lastIndex);
      else if (found === "--") marks.lastIndex = this.endOf("\n", marks.lastIndex);
      else if (found === "{" || found === "}") depth += found === "{" ? 1 : -1;
      else marks.lastIndex = this.closingQuote(found, marks.lastIndex) + 1;
      if (depth > 0) continue;
      this.moveTo(marks.lastIndex);
      return [];
    }
    return refuse(opened, 'Unexpected end of file: this Lua block has no "}".');
  }

  private endOf(mark: string, from: number): number {
    const found = this.text.indexOf(mark, from);
    return found < 0 ? this.text.length : found;
  }

  private take(end: number, what: string): string {
    const raw = this.text.slice(this.offset, end);
    if (raw.length * 3 > WORD_BYTES_MAX && Buffer.byteLength(raw) > WORD_BYTES_MAX) {
      refuse(this.here(), `This ${what} is longer than the 4 kB that NGINX reads. Is a closing quote missing?`);
    }
    this.moveTo(end);
    return raw;
  }

  private moveTo(end: number): void {
    for (; this.offset < end; this.offset++) {
      if (this.text[this.offset] !== "\n") continue;
      this.line++;
      this.lineStart = this.offset + 1;
    }
  }

  private here(): Position {
    return { file: this.file, line: this.line, column: this.offset - this.lineStart + 1 };
  }
}

function unescaped(raw: string): string {
  return raw.includes("\\") ? raw.replace(/\\(["'\\trn])/g, (_, char: string) => ESCAPES[char] ?? char) : raw;
}
