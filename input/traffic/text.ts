import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { whyUnreadable } from "../text-file.js";
import { lineStart, type Reading } from "./traffic.js";

const HEAD_LENGTH = 32_768;
const WHOLE_LENGTH_MAX = 32 * 2 ** 20;
export const LINE_LENGTH_MAX = 2 ** 20;
export const LINE_END = /\r\n?|\n/;

/** The file's text in pieces, unpacked if its name ends in `.gz`. */
export async function* piecesOf(reading: Reading): AsyncGenerator<string> {
  const { file } = reading;
  try {
    if (!(await stat(file)).isFile()) reading.refuse("This is not a regular file, so it cannot be replayed.");
    const stored = createReadStream(file);
    // `pipeline` passes a failure on to the last stream, where the loop below meets it.
    const bytes = /\.gz$/i.test(file) ? pipeline(stored, createGunzip(), () => {}) : stored;
    let isFirst = true;
    for await (const piece of bytes.setEncoding("utf8")) {
      yield isFirst ? piece.replace(/^\uFEFF/, "") : piece;
      isFirst = false;
    }
  } catch (error) {
    reading.refuse(whyUnreadable(error));
  }
}

async function textUpTo(reading: Reading, length: number): Promise<string> {
  let text = "";
  for await (const piece of piecesOf(reading)) {
    text += piece;
    if (text.length > length) break;
  }
  return text;
}

/** Enough of the start to tell the format. */
export async function headOf(reading: Reading): Promise<string> {
  return (await textUpTo(reading, HEAD_LENGTH)).slice(0, HEAD_LENGTH);
}

export async function wholeTextOf(reading: Reading): Promise<string> {
  const text = await textUpTo(reading, WHOLE_LENGTH_MAX);
  if (text.length <= WHOLE_LENGTH_MAX) return text;
  return reading.refuse("A file of rates may hold 32 MiB. Export a shorter span, a longer step or fewer series.");
}

/** Unlike `readline`, this refuses an endless line before it has filled the memory. */
export async function forEachLine(reading: Reading, take: (text: string, line: number) => void): Promise<void> {
  let line = 0;
  let rest = "";
  for await (const piece of piecesOf(reading)) {
    const text = rest + piece;
    // A last CR may be half of a CRLF, so it waits for the next piece.
    const lines = text.includes("\r") ? text.split(/\r\n|\r(?!$)|\n/) : text.split("\n");
    rest = lines.pop() ?? "";
    for (const each of lines) take(each, ++line);
    if (rest.length > LINE_LENGTH_MAX) reading.refuse("This line is longer than 1 MiB.", lineStart(line + 1));
  }
  take(rest, line + 1);
}

/** Folds the forms that keyboards and spreadsheets give to one character: full-width digits, narrow spaces, minus. */
export function plainText(cell: string): string {
  return /^[ -~]*$/.test(cell) ? cell.trim() : cell.normalize("NFKC").replaceAll("−", "-").trim();
}
